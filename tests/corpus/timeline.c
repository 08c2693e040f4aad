/* The timeline of real recordings, held against the tables that sum the same stacks up. */
#include "tests/support/support.h"

static const struct {
    const char *file, *frame;
    double slack; /* as a share; periodic samples are stretched over the sampler's jitter */
} sums[] = {
    { "recorded/truth.nettrace.gz", "Work.Hot", 1e-6 },
    { "recorded/truth.nettrace.gz", "Locks.WaitForGate", 1e-6 },
    { "etl/net.4.5.2.x64.etl.zip", "Program.Main", 0.02 },
    { "other/perf-system.txt", "*!main", 0.02 },
};

START_TEST(the_stretches_of_a_frame_add_up_to_its_total)
{
    const char *path = corpus_path(sums[_i].file);
    yajl_val rows = STACKDIVE_JSON("timeline", path, "--rows", sums[_i].frame);
    double total =
        json_number(STACKDIVE_JSON("top", path, "--rows", sums[_i].frame), "rows/0/total");
    double sum_ms = 0, last_ms = 0;

    for (size_t i = 0; i < json_length(rows, "rows"); i++) {
        yajl_val row = json_at(rows, test_format("rows/%zu", i));
        ck_assert_double_ge(json_number(row, "start_ms"), last_ms);
        last_ms = json_number(row, "start_ms");
        sum_ms += json_number(row, "duration_ms");
    }
    ck_assert_double_eq_tol(sum_ms, total, total * sums[_i].slack);
}
END_TEST

START_TEST(each_call_of_the_profilers_etl_is_a_stretch)
{
    const char *path = corpus_path("etl/made/debugtools.etl");
    yajl_val calls = STACKDIVE_JSON("frames", path);
    yajl_val rows = STACKDIVE_JSON("timeline", path);

    ck_assert_uint_eq(json_length(rows, "rows"), json_length(calls, "rows"));
    for (size_t i = 0; i < json_length(calls, "rows"); i++) {
        yajl_val call = json_at(calls, test_format("rows/%zu", i));
        size_t twins = 0;
        for (size_t k = 0; k < json_length(rows, "rows"); k++) {
            yajl_val row = json_at(rows, test_format("rows/%zu", k));
            twins += json_number(row, "thread") == json_number(call, "thread") &&
                     json_number(row, "start_ms") == json_number(call, "time_ms") &&
                     strcmp(json_text(row, "name"), json_text(call, "name")) == 0 &&
                     (!YAJL_IS_NUMBER(json_at(call, "duration_ms")) ||
                      json_number(row, "duration_ms") == json_number(call, "duration_ms"));
        }
        ck_assert_uint_eq(twins, 1);
    }
}
END_TEST

START_TEST(a_region_cuts_the_stretches_to_its_instances)
{
    const char *path = corpus_path("recorded/truth.nettrace.gz");
    yajl_val rows = STACKDIVE_JSON("timeline", path, "--region", "JIT", "--rows", "Program.Main",
                                   "--depth", "0");
    yajl_val top = STACKDIVE_JSON("top", path, "--region", "JIT", "--rows", "Program.Main");
    double sum_ms = 0;

    for (size_t i = 0; i < json_length(rows, "rows"); i++)
        sum_ms += json_number(rows, test_format("rows/%zu/duration_ms", i));
    ck_assert_double_eq_tol(sum_ms, json_number(top, "rows/0/total"), 0.001);
}
END_TEST

Suite *timeline_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("timeline", &tests);

    tcase_add_loop_test(tests, the_stretches_of_a_frame_add_up_to_its_total, 0, COUNT_OF(sums));
    tcase_add_test(tests, each_call_of_the_profilers_etl_is_a_stretch);
    tcase_add_test(tests, a_region_cuts_the_stretches_to_its_instances);
    return suite;
}
