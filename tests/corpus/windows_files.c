/* Visual Studio's sessions, a circular ETL, and the files of Windows and .NET that are refused by
 * name. */
#include "tests/support/compound_builder.h"
#include "tests/support/symbol_files.h"

START_TEST(a_session_of_2019_gives_its_samples)
{
    yajl_val top = STACKDIVE_JSON("top", corpus_path("readers/compound-a.diagsession"));
    ck_assert_double_eq(json_number(top, "total"), 6);
    ck_assert_str_eq(json_text(top, "rows/0/name"), "shop!?");
    ck_assert_double_eq(json_number(top, "rows/0/self"), 6);
    assert_contains(STACKDIVE("top", corpus_path("readers/compound-a.diagsession")).out,
                    "shop (1000)");
}
END_TEST

START_TEST(a_real_trace_gives_the_same_events_from_both_kinds_of_session)
{
    const char *path = corpus_path("etl/ShutdownPerfDiagLogger.etl");
    struct bytes etl = read_whole_file(path);
    struct compound_options options = { .version = 4 };
    const char *sessions[] = {
        scratch_file("old.diagsession",
                     built(diagsession_build(options, etl, (struct bytes){ 0 }))),
        SCRATCH_ZIP("new.diagsession",
                    { "metadata.xml", bytes_of_text("<Package xmlns='urn:diagnosticshub'/>") },
                    { "A1/sc.user_aux.etl", etl }),
    };
    struct run plain = STACKDIVE("events", path, "--format", "csv");
    ck_assert_uint_gt(plain.out_size, 1000);
    for (size_t i = 0; i < COUNT_OF(sessions); i++)
        ck_assert(strcmp(STACKDIVE("events", sessions[i], "--format", "csv").out, plain.out) == 0);
}
END_TEST

START_TEST(a_wrapped_circular_file_does_not_pass_as_whole)
{
    const char *path = corpus_path("etl/made/wrapped.etl");
    struct run info = STACKDIVE("info", path);
    assert_contains(info.out, "this circular file filled up");
    assert_lacks(info.out, "no lost events");
}
END_TEST

START_TEST(a_gcdump_is_no_netperf)
{
    struct run run = STACKDIVE("top", corpus_path("incidents/head.gcdump"));
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, "head.gcdump: a .gcdump");
    assert_lacks(run.err, "netperf");
}
END_TEST

Suite *windows_files_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("windows_files", &tests);
    tcase_add_test(tests, a_session_of_2019_gives_its_samples);
    tcase_add_test(tests, a_real_trace_gives_the_same_events_from_both_kinds_of_session);
    tcase_add_test(tests, a_wrapped_circular_file_does_not_pass_as_whole);
    tcase_add_test(tests, a_gcdump_is_no_netperf);
    return suite;
}
