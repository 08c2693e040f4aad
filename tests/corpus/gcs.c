/* Collections and counters of real recordings, against TraceEvent's lists and the runtime's own. */
#include "tests/support/support.h"

#include <math.h>

static const struct {
    const char *recording, *list;
    bool has_totals;
} lists[] = {
    { "gc/churn-workstation.nettrace.gz", "churn-workstation", true },
    { "gc/churn-server.nettrace.gz", "churn-server.corrected", true },
    { "gc/churn-datas.nettrace.gz", "churn-datas.corrected", true },
    { "recorded/truth.nettrace.gz", "truth", false },
    { "recorded/pwsh-startup.nettrace.gz", "pwsh-startup", false },
    { "nettrace/filtrace-alloc.nettrace", "filtrace-alloc", false },
    { "nettrace/shop-async.nettrace", "shop-async", false },
};

static yajl_val expected(const char *name)
{
    const char *path = corpus_path(test_format("gc/expected/%s.json", name));

    return json_parse((const char *)read_whole_file(path).data);
}

static void assert_same_collection(yajl_val row, yajl_val wanted)
{
    static const char *const numbers[] = { "number",        "generation",        "start_ms",
                                           "pause_ms",      "heap_before_bytes", "heap_after_bytes",
                                           "promoted_bytes" };

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        ck_assert_msg(fabs(json_number(row, numbers[i]) - json_number(wanted, numbers[i])) < 0.0015,
                      "%s of collection %g", numbers[i], json_number(wanted, "number"));
    ck_assert_str_eq(json_text(row, "reason"), json_text(wanted, "reason"));
    ck_assert_str_eq(json_text(row, "kind"), json_text(wanted, "kind"));
}

START_TEST(each_collection_is_as_expected)
{
    yajl_val report = STACKDIVE_JSON("gcs", corpus_path(lists[_i].recording));
    yajl_val wanted = expected(lists[_i].list), ticks = NULL;
    const char *name = lists[_i].list;

    if (lists[_i].has_totals)
        ticks = json_at(expected("totals"),
                        test_format("%.*s/tick_allocated_bytes", (int)strcspn(name, "."), name));
    ck_assert_uint_eq(json_length(report, "rows"), wanted->u.array.len);
    for (size_t i = 0; i < json_length(report, "rows"); i++) {
        yajl_val row = json_at(report, test_format("rows/%zu", i));
        assert_same_collection(row, wanted->u.array.values[i]);
        if (YAJL_IS_ARRAY(ticks))
            ck_assert_double_eq(json_number(row, "allocated_bytes"),
                                json_number(ticks, test_format("%zu", i)));
        else if (ticks)
            ck_assert(YAJL_IS_NULL(json_at(row, "allocated_bytes")));
    }
}
END_TEST

static const struct {
    const char *recording;
    size_t collections;
} agreeing[] = {
    { "gc/churn-workstation.nettrace.gz", 73 }, { "gc/churn-server.nettrace.gz", 17 },
    { "gc/churn-datas.nettrace.gz", 26 },       { "etl/gcevents.etl.zip", 2 },
    { "etl/GCAnalysisExamples.etl.zip", 742 },  { "etl/net.4.5.2.x64.etl.zip", 264 },
};

/* A few pauses belong to no collection, or lie between two that share them. */
START_TEST(the_table_and_the_regions_have_the_same_pauses)
{
    const char *path = corpus_path(agreeing[_i].recording);
    yajl_val report = STACKDIVE_JSON("gcs", path);
    double total_ms = json_number(STACKDIVE_JSON("regions", path, "GC pauses"), "rows/0/sum_ms");
    double sum_ms = 0;

    ck_assert_uint_eq(json_length(report, "rows"), agreeing[_i].collections);
    ck_assert_double_eq_tol(json_number(report, "total"), total_ms, 0.001);
    for (size_t i = 0; i < agreeing[_i].collections; i++) {
        yajl_val row = json_at(report, test_format("rows/%zu", i));
        sum_ms += json_number(row, "pause_ms");
        ck_assert_double_gt(json_number(row, "heap_before_bytes"), 0);
    }
    ck_assert_double_eq_tol(sum_ms, total_ms, total_ms / 200);
}
END_TEST

START_TEST(counters_have_what_the_service_measured)
{
    const char *path = corpus_path("incidents/req.nettrace.gz");
    yajl_val threads = STACKDIVE_JSON("counters", path, "threadpool-thread-count");

    ck_assert_uint_eq(json_length(STACKDIVE_JSON("counters", path), "rows"), 27);
    ck_assert_double_eq(json_number(threads, "rows/0/min"), 4);
    ck_assert_double_eq(json_number(threads, "rows/0/last"), 8);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("counters", path, "alloc-rate"), "rows/0/max"),
                        645192);
}
END_TEST

START_TEST(a_throw_by_a_helper_names_the_users_method)
{
    yajl_val report =
        STACKDIVE_JSON("exceptions", corpus_path("incidents/mix.nettrace.gz"), "--count");

    assert_contains(json_text(report, "rows/0/thrown_frame"), "Number.ThrowFormatException");
    assert_contains(json_text(report, "rows/0/user_frame"), "Importer.ParseRow");
}
END_TEST

static const struct {
    const char *recording, *gc, *growth; /* what each finding must say; NULL if there is none */
} incidents[] = {
    { "incidents/gcv.nettrace.gz",
      "Reports.Render allocates 122 MB of large Byte[]: 6 generation 2",
      "3.84 MB/s. Meanwhile Sessions.Login" },
    { "incidents/gcc.nettrace.gz", "3 generation 2 collections (AllocLarge)", "from 37 to 42 MB" },
    { "incidents/healthy-light.nettrace.gz", NULL, NULL },
    { "incidents/bdn.nettrace.gz", NULL, NULL },
    { "nettrace/filtrace-alloc.nettrace", NULL, NULL },
    { "etl/net.4.5.x86.etl.zip", NULL, NULL },
};

static void assert_finding(yajl_val summary, const char *kind, const char *wanted)
{
    const char *text = "";

    for (size_t i = 0; i < json_length(summary, "findings"); i++)
        if (strcmp(json_text(summary, test_format("findings/%zu/kind", i)), kind) == 0)
            text = json_text(summary, test_format("findings/%zu/text", i));
    if (wanted)
        assert_contains(text, wanted);
    else
        ck_assert_str_eq(text, "");
}

START_TEST(the_planted_faults_of_the_heap_are_found_and_no_others)
{
    yajl_val summary = STACKDIVE_JSON("summary", corpus_path(incidents[_i].recording));

    assert_finding(summary, "gc", incidents[_i].gc);
    assert_finding(summary, "heap-growth", incidents[_i].growth);
}
END_TEST

Suite *gcs_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("gcs", &tests);

    tcase_add_loop_test(tests, each_collection_is_as_expected, 0, COUNT_OF(lists));
    tcase_add_loop_test(tests, the_table_and_the_regions_have_the_same_pauses, 0,
                        COUNT_OF(agreeing));
    tcase_add_test(tests, counters_have_what_the_service_measured);
    tcase_add_test(tests, a_throw_by_a_helper_names_the_users_method);
    tcase_add_loop_test(tests, the_planted_faults_of_the_heap_are_found_and_no_others, 0,
                        COUNT_OF(incidents));
    return suite;
}
