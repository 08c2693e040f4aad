/* Moving about in the Tree view. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"

START_TEST(a_trace_opens_on_its_hot_path)
{
    write_shop_stacks();
    const char *shown = screen_open("shop.folded");
    assert_contains(shown, " hottest: Cart.Price 60%  File.Read 24%  Math.Round 9%\n");
    assert_contains(shown, "  100.0   1,000        ▾ Program.Main\n"
                           "   60.0     600    10  ├▾ Cart.Total\n"
                           "   50.0     500   500  │ ├─ Cart.Price\n"
                           "    9.0      90    90  │ └─ Math.Round\n"
                           "   29.0     290        ├▸ Store.Load\n"
                           "   10.0     100        ├▸ Report.Print\n"
                           "    1.0      10        └▸ … 3 more\n");
    assert_contains(shown, "\n shop!Shop.Cart.Price(int32)\n");
    screen_wait_cursor("Cart.Price");
    screen_quit();
}
END_TEST

static const char *const keys_for_one_frame[] = { "z", "d", "a", "v", "]", "@" };

START_TEST(a_row_of_several_frames_is_not_taken_for_its_first)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("G");
    screen_wait_cursor("3 more");
    screen_keys(keys_for_one_frame[_i]);
    screen_wait("This row stands for several frames");
    screen_quit();
}
END_TEST

#define THREADING "System.Private.CoreLib!System.Threading."
#define PARKED "Thread (9);" THREADING "LowLevelLifoSemaphore.Wait();UNMANAGED_CODE_TIME 900\n"

START_TEST(a_deadlock_opens_on_both_threads)
{
    scratch_text("hung.folded",
                 "Thread (1);app!P.Post();" THREADING "Monitor.Enter();UNMANAGED_CODE_TIME 500\n"
                 "Thread (2);app!P.Audit();" THREADING "Monitor.Enter();UNMANAGED_CODE_TIME 499\n"
                 "Thread (3);app!P.Zip();UNMANAGED_CODE_TIME 90\n" PARKED);
    const char *shown = screen_open("hung.folded");
    assert_contains(shown, "P.Post\n");
    assert_contains(shown, "P.Audit\n");
    assert_contains(shown, "?  └▸ Thread 3\n");
    assert_lacks(shown, "Thread 9");
    screen_quit();
}
END_TEST

START_TEST(a_path_that_many_threads_share_gives_its_whole_weight)
{
    scratch_text("pool.folded", "Thread (1);app!P.Quote();CPU_TIME 30\n"
                                "Thread (2);app!P.Quote();CPU_TIME 30\n"
                                "Thread (3);app!P.Quote();CPU_TIME 30\n"
                                "Thread (4);app!P.Other();CPU_TIME 10\n");
    screen_open("pool.folded");
    screen_wait("This path holds 90% in 3 threads together; T merges them.");
    screen_quit();
}
END_TEST

START_TEST(keys_move_and_fold)
{
    static const char *const steps[][2] = {
        { "j", "Math.Round" },
        { "h", "▾ Cart.Total" },
        { "Left", "▸ Cart.Total" },
        { "J", "▸ Store.Load" },
        { "l", "▾ Store.Load" },
        { "Right", "File.Read" },
        { "Down e j", "Path.Check" },
        { "G", "3 more" },
        { "K", "Report.Print" },
        { "End Enter", "Log.Open" },
        { "g", "Program.Main" },
        { "H", "Cart.Price" },
        { "C", "▸ Program.Main" },
        { "E NPage", "Log.Close" },
        { "PPage c Space j", "▸ Cart.Total" },
    };
    write_shop_stacks();
    screen_open("shop.folded");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        screen_keys(steps[i][0]);
        screen_wait_cursor(steps[i][1]);
    }
    screen_quit();
}
END_TEST

START_TEST(search_reaches_into_folded_frames_and_tells_their_share)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("/ check");
    screen_wait_cursor("Path.Check");
    screen_wait("1 match: 5.0%");
    screen_keys("Escape");
    screen_wait_cursor("Cart.Price");
    screen_wait_gone("Path.Check");

    screen_keys("#");
    screen_wait_cursor("10.0     100   100");
    screen_wait("2 matches: 60.0%");
    screen_keys("N");
    screen_wait_cursor("50.0     500   500");
    screen_keys("/ nonesuch Enter");
    screen_wait("Nothing here matches *nonesuch*");
    screen_quit();
}
END_TEST

START_TEST(a_name_stays_whole_under_three_hundred_forks)
{
    write_deep_stacks(300, true);
    const char *shown = screen_open("deep.folded");
    screen_wait_cursor("Deep.Bottom");
    assert_contains(shown, "Deep.Level300\n");
    assert_contains(shown, "Deep.Level1 › … › Deep.Level2");
    screen_keys("g");
    screen_wait_cursor("├▾ Deep.Level1\n");
    screen_quit();
}
END_TEST

START_TEST(the_process_and_the_thread_never_scroll_away)
{
    struct buffer stack = { 0 };
    buffer_add_text(&stack, "Process64 shop (12);Thread (7)");
    for (int level = 1; level <= 60; level++)
        buffer_format(&stack, ";app!P.L%d()", level);
    buffer_add_text(&stack, " 10\n");
    scratch_text("tall.folded", stack.data);
    buffer_free(&stack);
    assert_contains(screen_open("tall.folded"), "Self  shop (12) › Thread 7 › … › P.L");
    screen_keys("g");
    screen_wait("Self  Name\n");
    screen_quit();
}
END_TEST

#define START_UP "Thread (1);ntdll!?;kernel32!?;"

static void write_start_up(void)
{
    scratch_text("start.folded", START_UP "clr!?;app!P.Main();app!P.Work() 900\n" //
                 START_UP "clr!?;app!P.Main();app!P.Log() 50\n" //
                 START_UP "clr!?;app!P.Init() 20\n" //
                 START_UP "app!P.Rare() 1\n"
                                          "Thread (2);app!P.Other() 29\n");
}

START_TEST(only_guides_that_help_are_drawn)
{
    write_start_up();
    assert_contains(screen_open("start.folded"),
                    "  ├▾ Thread 1\n"
                    "   97.1     971          ▾ ntdll!? › kernel32!? › clr!?\n"
                    "   95.0     950          ├▾ P.Main\n"
                    "   90.0     900   900      ├─ P.Work\n");
    screen_keys("h");
    screen_wait("900    │ ├─ P.Work\n");
    screen_quit();
}
END_TEST

START_TEST(nameless_start_up_frames_are_one_row_until_opened)
{
    static const char *const steps[][2] = {
        { "G", "Thread 2" },
        { "k", "P.Init" },
        { "j", "Thread 2" },
        { "k h", "› clr!?" },
        { "l", "P.Main" },
        { "k h", "▸ ntdll!? ›" },
        { "j", "Thread 2" },
        { "k", "▸ ntdll!? ›" },
        { "l Enter", "▾ ntdll!?\n" },
        { "j j J", "P.Rare" },
        { "h h h h", "▸ ntdll!? ›" },
        { "/ rare Enter", "P.Rare" },
    };
    write_start_up();
    assert_lacks(screen_open("start.folded"), "P.Rare");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        screen_keys(steps[i][0]);
        screen_wait_cursor(steps[i][1]);
    }
    screen_quit();
}
END_TEST

START_TEST(a_wide_screen_has_modules_and_time_on_the_cpu)
{
    scratch_text("wide.folded", "Thread (1);app!P.Quote();CPU_TIME 30\n"
                                "Thread (1);app!P.Quote();BLOCKED_TIME 10\n");
    screen_start((struct screen_setup){ .columns = 120 }, "wide.folded");
    screen_wait("CPU CPU%  Module Name\n");
    screen_wait(" 30   75  app    · P.Quote\n");
    screen_resize(80, 24);
    screen_wait_gone("Module");
    screen_quit();
}
END_TEST

START_TEST(a_stack_a_hundred_thousand_deep_is_ordinary)
{
    write_deep_stacks(100000, false);
    assert_contains(screen_open("deep.folded"), "▾ Deep.Level100000\n");
    screen_keys("4");
    screen_wait_cursor("▸Deep.Bottom");
    screen_keys("d G");
    screen_wait_cursor(" Deep.Level1\n");
    screen_keys("Escape 1 C");
    screen_wait_cursor("▸ Deep.Level1\n");
    screen_quit();
}
END_TEST

START_TEST(details_give_the_whole_name_and_lead_up_the_stack)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("d");
    const char *shown = screen_wait("Stack, innermost first");
    assert_contains(shown, "shop!Shop.Cart.Price(int32)");
    assert_contains(shown, "total 500 (50.0%)");
    assert_contains(shown, "total 600 (60.0%)");
    screen_keys("G k Enter");
    screen_wait_cursor("▾ Cart.Total");
    screen_keys(". .");
    screen_wait_cursor("shop!Shop.Cart.Total");
    screen_quit();
}
END_TEST

START_TEST(a_call_trace_opens_on_its_matches_which_can_be_opened)
{
    write_calls();
    const char *shown = screen_open("calls.xml parse");
    screen_wait_cursor("▸ App.Parse");
    assert_lacks(shown, "App.Token");
    assert_lacks(shown, "App.Run");
    screen_keys("l j");
    screen_wait_cursor("App.Token");
    screen_keys("F");
    screen_wait("App.Run");
    screen_wait_cursor("App.Token");
    screen_keys("u u u");
    screen_wait("App.Parse ×2");
    screen_quit();
}
END_TEST

START_TEST(a_filter_takes_the_cursor_from_a_thread_to_its_first_match)
{
    write_calls();
    screen_open("calls.xml --depth 2");
    assert_lacks(screen_wait("App.Run"), "App.Parse");
    screen_wait_cursor("Thread 7");
    screen_keys("f add Enter");
    screen_wait_cursor("App.Add");
    screen_keys("BSpace");
    screen_wait_cursor("Thread 7");
    screen_quit();
}
END_TEST

START_TEST(inverting_from_a_thread_starts_at_the_top)
{
    write_calls();
    screen_open("calls.xml");
    screen_wait_cursor("Thread 7");
    screen_keys("i");
    screen_wait("Name, then its callers");
    assert_lacks(screen_wait_cursor("App."), "Thread");
    screen_keys("BSpace");
    screen_wait_cursor("Thread 7");
    screen_quit();
}
END_TEST

START_TEST(the_hints_of_a_search_do_not_follow_it_into_another_list)
{
    write_calls();
    screen_open("calls.xml");
    screen_keys("/ add Enter");
    screen_wait("n next match");
    screen_keys("8");
    screen_wait_gone("n next match");
    screen_keys("n");
    screen_wait("n next match");
    screen_quit();
}
END_TEST

START_TEST(values_are_searched_marked_and_unfolded)
{
    write_calls();
    screen_open("calls.xml");
    screen_keys("/ 1+1 Enter");
    screen_wait_cursor("2 App.Evaluate(\"1+1\", new[]{5, 77})");
    screen_keys("d");
    screen_wait_cursor("string \"1+1\"");
    assert_lacks(screen_read(SCREEN_TEXT), "int 77");
    screen_keys("j Space");
    screen_wait("int 77");

    screen_keys("Escape Escape f");
    screen_type("--int32-value 77\r");
    screen_wait_gone("App.Load");
    screen_keys("d");
    screen_wait_cursor("int 77");
    screen_keys("q");
    screen_quit();
}
END_TEST

Suite *tree_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("tree", &tests);
    tcase_add_test(tests, a_trace_opens_on_its_hot_path);
    tcase_add_test(tests, a_deadlock_opens_on_both_threads);
    tcase_add_test(tests, a_path_that_many_threads_share_gives_its_whole_weight);
    tcase_add_test(tests, keys_move_and_fold);
    tcase_add_test(tests, search_reaches_into_folded_frames_and_tells_their_share);
    tcase_add_test(tests, a_name_stays_whole_under_three_hundred_forks);
    tcase_add_test(tests, the_process_and_the_thread_never_scroll_away);
    tcase_add_test(tests, only_guides_that_help_are_drawn);
    tcase_add_test(tests, nameless_start_up_frames_are_one_row_until_opened);
    tcase_add_test(tests, a_wide_screen_has_modules_and_time_on_the_cpu);
    tcase_add_test(tests, a_stack_a_hundred_thousand_deep_is_ordinary);
    tcase_add_test(tests, details_give_the_whole_name_and_lead_up_the_stack);
    tcase_add_test(tests, a_call_trace_opens_on_its_matches_which_can_be_opened);
    tcase_add_test(tests, a_filter_takes_the_cursor_from_a_thread_to_its_first_match);
    tcase_add_test(tests, inverting_from_a_thread_starts_at_the_top);
    tcase_add_test(tests, values_are_searched_marked_and_unfolded);
    tcase_add_test(tests, the_hints_of_a_search_do_not_follow_it_into_another_list);
    tcase_add_loop_test(tests, a_row_of_several_frames_is_not_taken_for_its_first, 0,
                        COUNT_OF(keys_for_one_frame));
    return suite;
}
