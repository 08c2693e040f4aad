#include "tests/support/reading.h"

/* A profile of each unit, with the given weights for as many samples. */
static const char *speedscope_of(const char *samples, const char *weights)
{
    const char *text = test_format("{'shared':{'frames':[{'name':'main'}]},'profiles':["
                                   "{'unit':'seconds','samples':[%s],'weights':[%s]},"
                                   "{'unit':'bytes','samples':[[0]],'weights':[64]}]}",
                                   samples, weights);
    return scratch_text("two.json", with_double_quotes(text));
}

START_TEST(a_source_without_weight_is_not_the_default)
{
    const char *file = speedscope_of("[0]", "0");
    yajl_val top = STACKDIVE_JSON("top", file);
    ck_assert_str_eq(json_text(top, "unit"), "bytes");
    ck_assert_str_eq(json_text(top, "notes/0"), "the file's default source, 'stacks', is empty");
    ck_assert_str_eq(json_text(STACKDIVE_JSON("top", file, "--source", "stacks"), "unit"), "ms");
}
END_TEST

START_TEST(a_report_says_when_much_lies_in_other_sources)
{
    struct run run = STACKDIVE("top", speedscope_of("[0],[0],[0]", "1,1,1"), "--strict");
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "'stacks' has 75% of the file's samples; --source picks bytes (25%)");
    run = STACKDIVE("top", speedscope_of("[0],[0],[0],[0],[0]", "1,1,1,1,1"));
    ck_assert_str_eq(run.err, "");
}
END_TEST

START_TEST(the_events_of_perf_are_sources_too)
{
    const char *file = scratch_text("perf.txt", "app 7 1.0: 1 cycles:\n\t10 main (/app)\n\n"
                                                "app 7 2.0: 1 page-faults:\n\t10 main (/app)\n\n");
    assert_contains(STACKDIVE("tree", file).err, "--source picks page-faults (50%)");
}
END_TEST

Suite *default_source_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("default_source", &tests);
    tcase_add_test(tests, a_source_without_weight_is_not_the_default);
    tcase_add_test(tests, a_report_says_when_much_lies_in_other_sources);
    tcase_add_test(tests, the_events_of_perf_are_sources_too);
    return suite;
}
