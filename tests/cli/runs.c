/* A diff of folders of runs. */
#include "tests/support/support.h"

/* Makes a folder with one file for each weight of `work`. The list ends with 0. */
static const char *runs(const char *name, const int *work, const int *rest)
{
    ck_assert_int_eq(run_shell("mkdir -p %s", name).status, 0);
    for (size_t i = 0; work[i]; i++)
        scratch_text(test_format("%s/%zu.folded", name, i),
                     test_format("main;work %d\nmain;rest %d\n", work[i], rest ? rest[i] : 100));
    return scratch_path(name);
}

#define WEIGHTS(...) ((const int[]){ __VA_ARGS__, 0 })

static const struct {
    int before[5], after[5];
    int status;
} gate_cases[] = {
    { { 100, 160, 90, 120 }, { 150, 95, 170, 135 }, 0 },
    { { 100, 110, 90, 105 }, { 150, 165, 135, 158 }, 1 },
    /* One mishap hides no growth, and makes none. */
    { { 100, 101, 99, 1000 }, { 150, 151, 149, 150 }, 1 },
    { { 100, 101, 99, 102 }, { 100, 101, 99, 1000 }, 0 },
    { { 100, 100, 100, 100 }, { 130, 130, 130, 130 }, 1 },
    /* One run is held against the noise of the other side, or against none. */
    { { 100, 160, 90, 120 }, { 150 }, 0 },
    { { 100, 110, 90, 105 }, { 150 }, 1 },
    { { 100 }, { 130 }, 1 },
};

START_TEST(only_a_change_beyond_the_noise_fails_a_gate)
{
    const char *before = runs("a", gate_cases[_i].before, NULL);
    const char *after = runs("b", gate_cases[_i].after, NULL);

    ck_assert_int_eq(STACKDIVE("diff", before, after, "--fail-if", "delta > 10%").status,
                     gate_cases[_i].status);
    ck_assert_int_eq(STACKDIVE("diff", before, after, "--tree", "--fail-if", "delta > 10%").status,
                     gate_cases[_i].status);
}
END_TEST

START_TEST(rows_have_medians_a_spread_and_a_mark)
{
    const char *before = runs("a", WEIGHTS(100, 160, 90, 120), WEIGHTS(50, 51, 49, 50));
    const char *after = runs("b", WEIGHTS(150, 95, 170, 135), WEIGHTS(60, 61, 59, 60));
    yajl_val json = STACKDIVE_JSON("diff", before, after);

    ck_assert_str_eq(json_text(json, "rows/0/name"), "rest");
    ck_assert(YAJL_IS_FALSE(json_at(json, "rows/0/noise")));
    ck_assert(YAJL_IS_TRUE(json_at(json, "rows/1/noise")));
    ck_assert(json_number(json, "rows/1/before") == 110);
    ck_assert(json_number(json, "rows/1/after") == 142.5);
    ck_assert(json_number(json, "rows/1/delta") == 32.5);
    ck_assert(json_number(json, "rows/1/spread") == 75);
    assert_contains(STACKDIVE("diff", before, after).out, "noise   work");
    /* A budget is no question of noise. */
    ck_assert_int_eq(STACKDIVE("diff", before, after, "--fail-if", "after > 140").status, 1);
}
END_TEST

START_TEST(a_machine_of_changing_speed_hides_no_growth)
{
    const int *speeds = WEIGHTS(100, 210, 70, 160);
    const char *before = runs("a", speeds, speeds);

    ck_assert_int_eq(STACKDIVE("diff", before, runs("b", WEIGHTS(150, 310, 107, 240), speeds),
                               "--fail-if", "delta > 10%")
                         .status,
                     1);
    /* Nor does a faster rest make a row's noise count. */
    ck_assert_int_eq(STACKDIVE("diff", before,
                               runs("c", WEIGHTS(130, 273, 91, 208), WEIGHTS(13, 27, 12, 23)),
                               "--fail-if", "delta > 10%")
                         .status,
                     0);
}
END_TEST

START_TEST(a_folder_may_hold_other_files_but_no_failed_run)
{
    const char *before = runs("a", WEIGHTS(100, 110), NULL), *after = runs("b", WEIGHTS(100), NULL);

    scratch_text("b/build.log", "Build succeeded.\n");
    scratch_text("b/.hidden", "main;work 9999\n");
    struct run run = STACKDIVE("diff", before, after, "-o", scratch_path("b/diff.txt"));
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "left out: build.log");
    assert_contains((const char *)read_whole_file(scratch_path("b/diff.txt")).data,
                    "2 runs before and 1 after");
    run = STACKDIVE("diff", before, after, "--force", "-o", scratch_path("a/1.folded"));
    assert_contains(run.err, "is an input");

    scratch_text("b/crashed.nettrace", "");
    run = STACKDIVE("diff", before, after);
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "crashed.nettrace");
    assert_contains(run_shell("mkdir c && $STACKDIVE diff a c").err, "c: this folder holds no");
    assert_contains(
        run_shell("for i in $(seq 101); do echo 'a 1' >c/$i; done; $STACKDIVE diff a c").err,
        "the limit is 100 runs");
}
END_TEST

START_TEST(a_damaged_run_lets_no_gate_pass)
{
    const char *before = runs("a", WEIGHTS(100, 110), NULL);
    const char *after = runs("b", WEIGHTS(100, 110, 105), NULL);

    scratch_text("b/1.folded", "main;work 100\nmain;rest 100\nmain;work 5\nmain;cut");
    struct run run = STACKDIVE("diff", before, after, "--fail-if", "delta > 10%");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "b/1.folded");
}
END_TEST

/* Each open document holds its file, so a limit on files shows how many are open at once. */
START_TEST(the_runs_of_a_folder_are_open_one_at_a_time)
{
    static const char *const options[] = { "", "--tree", "--by exceptions", "--by regions",
                                           "--rows work --fail-if 'delta > 10%'" };
    struct run run =
        run_shell("mkdir a b; for i in $(seq 20); do echo 'main;work 5' | tee a/$i >b/$i; done; "
                  "ulimit -n 24; $STACKDIVE diff a b %s",
                  options[_i]);
    ck_assert_msg(run.status == 0, "%s", run.err);
    assert_contains(test_format("%s%s", run.out, run.err), "20 runs before and 20 after");
}
END_TEST

START_TEST(a_gate_looks_for_hidden_names_in_every_run)
{
    const char *before = runs("a", WEIGHTS(100, 100), NULL);
    const char *after = runs("b", WEIGHTS(100, 100, 100), NULL);

    scratch_text("b/0.folded", "main;work 100\nmain;app!? 100\n");
    struct run run =
        STACKDIVE("diff", before, after, "--rows", "*Parse*", "--fail-if", "delta > 5%");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "b/0.folded: '*Parse*' may be among the frames without names");
    /* What a run before may have hidden cannot be growth. */
    run = STACKDIVE("diff", after, before, "--rows", "*Parse*", "--fail-if", "delta > 5%");
    assert_lacks(run.err, "may be among");
}
END_TEST

Suite *runs_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("runs", &tests);

    tcase_add_loop_test(tests, only_a_change_beyond_the_noise_fails_a_gate, 0,
                        COUNT_OF(gate_cases));
    tcase_add_test(tests, rows_have_medians_a_spread_and_a_mark);
    tcase_add_test(tests, a_machine_of_changing_speed_hides_no_growth);
    tcase_add_test(tests, a_folder_may_hold_other_files_but_no_failed_run);
    tcase_add_test(tests, a_damaged_run_lets_no_gate_pass);
    tcase_add_loop_test(tests, the_runs_of_a_folder_are_open_one_at_a_time, 0, 5);
    tcase_add_test(tests, a_gate_looks_for_hidden_names_in_every_run);
    return suite;
}
