/* The list of traces, and coming back to where a trace was left. */
#include "tests/support/screen.h"
#include "tests/support/shop_trace.h"

#include <signal.h>

static void make_runs(void)
{
    run_shell(
        "mkdir runs; cd runs; echo 'main;parse 30' >a.folded; echo 'main;parse 70' >b.folded; "
        ": >bad.etl");
    shop_trace("runs/crash.nettrace", false);
}

START_TEST(the_list_fills_and_leads_to_a_trace_and_back)
{
    make_runs();
    screen_open("runs");
    const char *shown = screen_wait("exceptions");
    assert_contains(shown, "4 traces in runs");
    assert_contains(shown, "unreadable");
    screen_type("/fatal\r");
    screen_wait_cursor("crash.nettrace");
    screen_wait("FatalException");
    screen_keys("Enter");
    screen_wait("q back");
    screen_keys("B k");
    screen_wait_cursor("bad.etl");
    screen_keys("Enter");
    screen_wait("runs/bad.etl: is empty");
    screen_keys("k Enter");
    screen_wait("parse");
    screen_keys("q");
    screen_wait_cursor("b.folded");
    screen_quit();
}
END_TEST

START_TEST(one_trace_becomes_the_baseline_of_the_others)
{
    make_runs();
    screen_open(_i ? "runs/a.folded" : "runs/a.folded runs/b.folded");
    screen_keys("b j");
    screen_wait("against a.folded");
    screen_keys("Enter");
    screen_wait("+40");
    screen_keys("B");
    screen_wait("against a.folded");
    screen_keys("k b j Enter");
    assert_lacks(screen_wait("stacks 70 samples"), "+40");
    screen_signal(SIGTERM);
    ck_assert_int_eq(screen_ending().status, 128 + SIGTERM);
    ck_assert(screen_is_restored());
}
END_TEST

/* The viewer is left on `store`, with `load` folded and `noise` filtered out. */
static void leave_a_place(void)
{
    scratch_text("t", "main;load;read 50\nmain;save;store 20\nmain;save;sync 5\nmain;noise 9\n");
    screen_open("t");
    screen_keys("f");
    screen_type("--exclude noise\r");
    screen_wait("exclude noise");
    screen_keys("E g j j j j");
    screen_wait_cursor("store");
    screen_keys("k k k Space j j");
    screen_wait("▸ load");
    screen_wait_cursor("store");
}

START_TEST(a_place_is_offered_and_taken_by_one_key)
{
    leave_a_place();
    const char *left = screen_read(SCREEN_TEXT);
    screen_signal(SIGHUP);
    screen_ending();

    /* A visit that goes nowhere keeps the place. */
    screen_open("t");
    screen_quit();
    screen_open("t");
    assert_lacks(screen_wait("R returns to where you left off: Tree  exclude noise"), "75 of 84");
    screen_wait_cursor("read");
    screen_keys("R");
    screen_wait_cursor("store");
    ck_assert_str_eq(screen_read(SCREEN_TEXT), left);
    screen_keys("BSpace");
    screen_wait_gone("exclude noise");
    screen_keys("f Up");
    screen_wait("--exclude noise");
    screen_keys("Escape");
    screen_wait("q quit");
    screen_quit();
    assert_contains(run_shell("$STACKDIVE top t").out, "noise");
}
END_TEST

START_TEST(a_view_comes_back_with_its_own_cursor)
{
    shop_trace("t", false);
    screen_open("t");
    screen_keys("7 j j j");
    screen_keys("?");
    screen_wait("Esc close");
    screen_keys("?");
    screen_wait("q quit");
    const char *row = screen_read(SCREEN_CURSOR);
    screen_quit();
    screen_open("t");
    screen_keys("R");
    screen_wait_cursor(row);
    screen_quit();
}
END_TEST

START_TEST(a_place_in_a_comparison_comes_back_without_the_baseline)
{
    shop_trace("t", false);
    shop_trace("before", false);
    screen_open("t --baseline before");
    screen_type("2/Cart.Main\r");
    screen_wait_cursor("Cart.Main");
    screen_quit();
    screen_open("t");
    screen_keys("R");
    assert_lacks(screen_wait("[2 Top]"), "since before");
    screen_wait_cursor("Cart.Main");
    screen_quit();
}
END_TEST

START_TEST(a_changed_trace_gets_no_offer)
{
    leave_a_place();
    screen_quit();
    run_shell("echo 'main;more 1' >>t");
    assert_lacks(screen_open("t"), "R re");
    screen_keys("R");
    screen_wait("No earlier place");
    screen_quit();
}
END_TEST

START_TEST(a_preset_that_names_a_server_is_not_brought_back)
{
    scratch_text("config", "[preset far]\nsymbols = store\n");
    scratch_text("t", "main;load 5\n");
    screen_open("t --config config --preset far");
    screen_keys("2");
    screen_wait("[2 Top]");
    screen_quit();
    screen_open("t --config config");
    screen_keys("R");
    screen_wait("That place needs a preset");
    screen_wait("[1 Tree]");
    screen_quit();
}
END_TEST

Suite *folder_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("folder", &tests);
    tcase_add_test(tests, the_list_fills_and_leads_to_a_trace_and_back);
    tcase_add_loop_test(tests, one_trace_becomes_the_baseline_of_the_others, 0, 2);
    tcase_add_test(tests, a_place_is_offered_and_taken_by_one_key);
    tcase_add_test(tests, a_view_comes_back_with_its_own_cursor);
    tcase_add_test(tests, a_place_in_a_comparison_comes_back_without_the_baseline);
    tcase_add_test(tests, a_changed_trace_gets_no_offer);
    tcase_add_test(tests, a_preset_that_names_a_server_is_not_brought_back);
    return suite;
}
