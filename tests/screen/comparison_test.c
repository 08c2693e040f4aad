/* The viewer with a baseline. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"

static void write_runs(void)
{
    scratch_text("old.folded", "Thread (1);work;removed 400\nThread (1);work;grew 10\n");
    scratch_text("new.folded", "Thread (7);work;added 300\nThread (8);work;grew 90\n");
}

START_TEST(every_view_of_stacks_shows_what_has_gone)
{
    write_runs();
    const char *shown = screen_open("new.folded --baseline old.folded");
    assert_contains(shown, "(-20 since old.folded)");
    assert_contains(shown, "changed most: removed -400  added +300  grew +80");
    assert_contains(shown, "390    410    -20");
    assert_contains(screen_wait_cursor("removed"), "400   -400");
    screen_keys("g");
    screen_wait_cursor("Thread");
    screen_keys("H");
    screen_wait_cursor("removed");
    screen_keys("2");
    screen_wait("90     10    +80");
    screen_wait_cursor("removed");
    screen_keys("> g");
    screen_wait_cursor("added");
    screen_keys("4");
    screen_wait("-removed");
    screen_quit();
}
END_TEST

START_TEST(normalized_figures_are_those_of_diff)
{
    write_runs();
    assert_contains(run_shell("\"$STACKDIVE\" diff old.folded new.folded --normalize").out,
                    "-97.6");
    screen_open("new.folded --baseline old.folded --normalize");
    screen_wait_cursor("97.6  -97.6");
    screen_quit();
}
END_TEST

START_TEST(a_joined_frame_can_be_dropped_from_both_traces)
{
    scratch_text("old.folded", "main;perf-12.map!jit 50\nmain;rest 7\n");
    scratch_text("new.folded", "main;perf-34.map!jit 90\nmain;rest 9\n");
    screen_open("new.folded --baseline old.folded");
    screen_wait_cursor("+40");
    screen_keys("x");
    screen_wait("(+2 since");
    screen_quit();
}
END_TEST

START_TEST(the_baseline_may_come_and_go)
{
    write_runs();
    screen_open("new.folded --view top");
    screen_type("f--baseline old.folded\r");
    screen_wait("removed");
    screen_keys("BSpace");
    assert_lacks(screen_wait_gone("removed"), "since");
    screen_wait("added");
    screen_quit();
}
END_TEST

START_TEST(tables_join_their_rows_by_name)
{
    write_shop_events(70);
    run_shell("mv shop.nettrace old.nettrace");
    write_shop_events(0);
    screen_open("shop.nettrace --baseline old.nettrace --view events");
    screen_keys("c");
    screen_wait_cursor("70    -70 Order");
    screen_keys("Enter");
    screen_wait("Only the baseline has this row");
    screen_keys("5");
    screen_wait_cursor("3      3      0 BadPrice");
    screen_keys("Space j");
    screen_wait_cursor("150.000 ms");
    screen_quit();
}
END_TEST

Suite *comparison_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("comparison", &tests);

    tcase_add_test(tests, every_view_of_stacks_shows_what_has_gone);
    tcase_add_test(tests, normalized_figures_are_those_of_diff);
    tcase_add_test(tests, a_joined_frame_can_be_dropped_from_both_traces);
    tcase_add_test(tests, the_baseline_may_come_and_go);
    tcase_add_test(tests, tables_join_their_rows_by_name);
    return suite;
}
