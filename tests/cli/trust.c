/* What `info` and `summary` say of how far a trace can be trusted. */
#include "tests/support/source_text.h"

/* Thread 11 has three whole stacks; process 20 has one broken, and later one without a stack. */
static const char *write_trace(struct etl_options options)
{
    struct etl_builder *etl = etl_begin(options);

    etl_as(etl, 10, 11);
    etl_process(etl, ETL_RUNDOWN_START, 10, "app.exe", "");
    etl_process(etl, ETL_RUNDOWN_START, 20, "other.exe", "");
    etl_thread(etl, ETL_RUNDOWN_START, 10, 11);
    etl_thread(etl, ETL_RUNDOWN_START, 20, 21);
    etl_image(etl, ETL_RUNDOWN_START, 10, IN_NTDLL - 1, 2, "C:\\ntdll.dll");
    for (int ms = 1; ms <= 3; ms++) {
        etl_at(etl, ms);
        etl_sample_with_stack(etl, STACK(IN_APP, IN_NTDLL));
    }
    etl_as(etl, 20, 21);
    etl_at(etl, 10);
    etl_sample_with_stack(etl, STACK(IN_APP, IN_APP));
    etl_at(etl, 20);
    etl_sample(etl, 21, IN_APP);

    struct buffer file = etl_finish(etl);
    const char *path = scratch_file("a.etl", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

static const struct {
    const char *option;
    double missing, broken;
} selections[] = {
    { "--process=*", 0.2, 0.2 }, { "--process=app", 0, 0 }, { "--thread=21", 0.5, 0.5 },
    { "--start=15", 1, 0 },      { "--end=15", 0, 0.25 },
};

START_TEST(the_shares_follow_the_selection)
{
    static const char *const reports[] = { "info", "summary" };
    const char *path = write_trace((struct etl_options){ 0 });

    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        yajl_val trust = json_at(STACKDIVE_JSON(reports[i], path, selections[_i].option), "trust");
        ck_assert_double_eq_tol(json_number(trust, "missing_stacks/share"), selections[_i].missing,
                                1e-9);
        ck_assert_double_eq_tol(json_number(trust, "broken_stacks/share"), selections[_i].broken,
                                1e-9);
    }
}
END_TEST

START_TEST(a_sample_without_a_stack_is_no_broken_walk)
{
    const char *path = write_trace((struct etl_options){ 0 });
    const char *info = STACKDIVE("info", path, "--start=15").out;

    assert_contains(info, "100.0% without a stack");
    assert_lacks(info, "frame pointers");
    assert_contains(STACKDIVE("tree", path, "--start=15").out, "NO_STACK");
    assert_contains(STACKDIVE("tree", path, "--start=15", "--verbatim").out, "BROKEN");
}
END_TEST

START_TEST(nothing_is_called_complete_beside_a_warning_of_loss)
{
    const char *path = write_trace((struct etl_options){ 0 });

    assert_contains(STACKDIVE("info", path).out, "no lost events");
    path = write_trace((struct etl_options){ .buffers_lost = 2 });
    assert_lacks(STACKDIVE("info", path).out, "no lost events");
    assert_contains(STACKDIVE("summary", path).out, "an unknown share of the data is missing");
}
END_TEST

START_TEST(frames_count_by_weight_and_self_by_the_innermost)
{
    yajl_val info = STACKDIVE_JSON("info", scratch_text("a", "m!?;m!f 9\nm!f;m!?;CPU_TIME 1\n"));

    ck_assert_double_eq_tol(json_number(info, "trust/unnamed_frames/share"), 0.5, 1e-9);
    ck_assert_double_eq_tol(json_number(info, "trust/unnamed_frames/self_share"), 0.1, 1e-9);
}
END_TEST

Suite *trust_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("trust", &tests);

    tcase_add_loop_test(tests, the_shares_follow_the_selection, 0, COUNT_OF(selections));
    tcase_add_test(tests, a_sample_without_a_stack_is_no_broken_walk);
    tcase_add_test(tests, nothing_is_called_complete_beside_a_warning_of_loss);
    tcase_add_test(tests, frames_count_by_weight_and_self_by_the_innermost);
    return suite;
}
