/* perf's text and folded stacks, against the figures of `perf report` and of their programs. */
#include "tests/support/support.h"

static const struct {
    const char *file, *row, *unit;
    double self, total; /* of that row, and of the whole source */
} figures[] = {
    { "readers/period-a.perf.txt", "price_basket", "cycles", 9000000, 9000007 },
    { "readers/period.perf.txt", "burst", "page-faults", 100082, 110131 },
    { "readers/period.perf.txt", "trickle", "page-faults", 10001, 110131 },
    { "gates/perf-page-faults.txt.gz", "few", "page-faults", 502, 51834 },
    { "readers/hybrid-a.perf.txt", "compress", "cycles", 4000000, 10000000 },
    { "readers/perfcollect-a.trace.zip", "render", "ms", 6, 10 },
    { "readers/rust-names-a.perf.txt", "Blur::apply", "ms", 0.75, 1 },
    { "readers/rust-names-a.perf.txt", "Sharpen::apply", "ms", 0.25, 1 },
    { "readers/unindented-a.perf.txt", "price_basket", "samples", 3, 3 },
    { "readers/padded-folded-a.folded", "serve+40", "samples", 3, 4 },
    { "readers/two-column-a.folded", "parse", "samples", 60, 80 },
};

START_TEST(a_row_has_its_right_weight)
{
    yajl_val top = STACKDIVE_JSON("top", corpus_path(figures[_i].file), "--rows", figures[_i].row);
    ck_assert_str_eq(json_text(top, "unit"), figures[_i].unit);
    ck_assert_double_eq(json_number(top, "total"), figures[_i].total);
    ck_assert_uint_eq(json_length(top, "rows"), 1);
    ck_assert_double_eq(json_number(top, "rows/0/self"), figures[_i].self);
}
END_TEST

START_TEST(a_differential_file_keeps_its_first_column)
{
    const char *path = corpus_path("readers/two-column-a.folded");
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", path, "--source", "before"), "total"),
                        60);
}
END_TEST

START_TEST(more_work_at_a_lower_rate_fails_a_gate)
{
    ck_assert_int_eq(STACKDIVE("diff", corpus_path("gates/perf-999hz.txt.gz"),
                               corpus_path("gates/perf-99hz-4x-work.txt.gz"), "--fail-if",
                               "delta > 10%")
                         .status,
                     1);
}
END_TEST

START_TEST(time_is_not_compared_with_page_faults)
{
    ck_assert_int_eq(STACKDIVE("diff", corpus_path("gates/perf-999hz.txt.gz"),
                               corpus_path("gates/perf-page-faults.txt.gz"))
                         .status,
                     2);
}
END_TEST

START_TEST(a_zeroed_block_is_damage)
{
    struct run run = STACKDIVE("top", corpus_path("gates/zeroed-block.folded"), "--strict");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "line 456 holds 4,096 NUL bytes");
    assert_contains(run.out, "7,720 samples");
}
END_TEST

START_TEST(a_service_is_one_process_whose_own_methods_are_hottest)
{
    const char *path = corpus_path("incidents/perf-nowx.txt.gz");
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("info", path), "processes"), 1);
    yajl_val top = STACKDIVE_JSON("top", path, "--my-code", "--rows", "Archive.Export", "--rows",
                                  "Pricing.Compute");
    ck_assert_uint_eq(json_length(top, "rows"), 2);
    ck_assert_double_gt(json_number(top, "rows/0/self"), 500);
    ck_assert_double_gt(json_number(top, "rows/1/self"), 250);
    assert_lacks(STACKDIVE("top", path).err, "DOTNET_EnableWriteXorExecute");
}
END_TEST

START_TEST(unnamed_jitted_frames_come_with_their_cure)
{
    assert_contains(STACKDIVE("top", corpus_path("incidents/perf-wx.txt.gz")).err,
                    "DOTNET_PerfMapEnabled=1 and DOTNET_EnableWriteXorExecute=0");
}
END_TEST

Suite *perf_files_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("perf_files", &tests);
    tcase_add_loop_test(tests, a_row_has_its_right_weight, 0, (int)COUNT_OF(figures));
    tcase_add_test(tests, a_differential_file_keeps_its_first_column);
    tcase_add_test(tests, more_work_at_a_lower_rate_fails_a_gate);
    tcase_add_test(tests, time_is_not_compared_with_page_faults);
    tcase_add_test(tests, a_zeroed_block_is_damage);
    tcase_add_test(tests, a_service_is_one_process_whose_own_methods_are_hottest);
    tcase_add_test(tests, unnamed_jitted_frames_come_with_their_cure);
    return suite;
}
