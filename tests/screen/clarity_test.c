/* What the screen says is whole and true, and its keys do what it says. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"

START_TEST(the_copied_command_names_the_path_to_a_namesake)
{
    static const char *const cases[][4] = {
        { "two.folded", "E G", "10  ", "'Thread (2);work'" },
        { "calls.xml", "E G", "Load", "Load#2" },
    };
    scratch_text("two.folded", "Thread (1);work 90\nThread (2);work 10\n");
    write_calls();
    screen_open(cases[_i][0]);
    screen_keys(cases[_i][1]);
    screen_wait_cursor(cases[_i][2]);
    screen_keys("Y");
    const char *command = screen_wait_in(SCREEN_CLIPBOARD, "stackdive ");
    assert_contains(command, cases[_i][3]);
    screen_quit();

    screen_open(command + strlen("stackdive "));
    screen_wait_cursor(cases[_i][2]);
    screen_keys("Y");
    screen_wait_in(SCREEN_CLIPBOARD, cases[_i][3]);
    screen_quit();
}
END_TEST

START_TEST(a_search_finds_numbers_and_the_header_counts_matches)
{
    write_calls();
    screen_open("calls.xml");
    screen_type("/77\r");
    screen_wait_cursor("Evaluate");
    screen_type("fParse\r");
    screen_wait("2 of 10 calls match");
    screen_quit();
}
END_TEST

START_TEST(paths_keep_their_file_and_the_hottest_names_are_whole)
{
    scratch_text("long.folded",
                 "main;FirstOfTheVeryLongNamesOfMethods 50\n"
                 "main;SecondOfTheVeryLongNamesOfMethodsHere 30\n"
                 "main;File C:\\Program Files\\Some Vendor\\Some Product\\Version 12\\"
                 "Components\\Shared\\wanted.dll 20\n");
    const char *shown = screen_open("long.folded");
    assert_contains(shown, " hottest: FirstOfTheVeryLongNamesOfMethods 50%\n");
    assert_contains(shown, "File C:\\Program Files");
    assert_contains(shown, "…\\wanted.dll");
    screen_quit();
}
END_TEST

START_TEST(enter_in_an_exceptions_pane_goes_to_its_thrower)
{
    write_shop_events(0);
    screen_open("shop.nettrace --view exceptions");
    screen_wait_cursor("BadPrice");
    screen_keys("Enter");
    screen_wait("Enter go to frame");
    screen_keys("Enter");
    screen_wait("[1 Tree]");
    screen_wait("exceptions 4");
    screen_quit();
}
END_TEST

START_TEST(the_fields_of_one_kind_sort_and_scroll)
{
    write_shop_events(700);
    screen_start((struct screen_setup){ .columns = 30 },
                 "shop.nettrace --view events --event Order");
    assert_lacks(screen_wait("Id Process"), "Thread");
    screen_keys(">");
    screen_wait_cursor(" 700 ");
    screen_keys("j Enter");
    screen_wait("699");
    screen_keys("Escape l l");
    assert_lacks(screen_wait("Thread"), " Id ");
    screen_quit();
    /* The command of that screen still prints its rows where there is no terminal. */
    assert_contains(run_shell("$STACKDIVE shop.nettrace --view events --event Order --by Id").out,
                    "Id=700");
}
END_TEST

START_TEST(the_footer_and_the_help_tell_what_is_of_use_here)
{
    write_shop_stacks();
    write_shop_events(0);
    const char *shown = screen_open("shop.folded");
    assert_lacks(shown, "t time");
    assert_lacks(shown, "undo");
    assert_contains(screen_read(SCREEN_STYLED), "m 5 Exc");
    screen_keys("x");
    screen_wait("Backspace undo");
    screen_quit();

    screen_open("shop.nettrace");
    screen_wait("s source  t time  p process");
    assert_lacks(screen_read(SCREEN_STYLED), "m 5 Exc");
    screen_keys("5 ?");
    screen_wait("In the Exceptions view");
    screen_wait("here =-");
    screen_keys("q");
    screen_quit();
}
END_TEST

START_TEST(regions_that_never_occur_are_folded_away)
{
    write_shop_events(0);
    screen_open("shop.nettrace --view regions");
    assert_lacks(screen_wait("(not in this trace)"), "Runtime");
    screen_keys("G Space");
    screen_wait("Runtime");
    screen_quit();
}
END_TEST

START_TEST(info_names_keys_and_no_commands)
{
    write_shop_events(0);
    screen_start((struct screen_setup){ .rows = 60 }, "shop.nettrace --view info");
    const char *shown = screen_wait("0  every table");
    assert_contains(shown, "5  the exceptions");
    assert_lacks(shown, "stackdive info");
    screen_quit();
}
END_TEST

START_TEST(an_order_stays_with_its_view)
{
    write_shop_events(0);
    screen_open("shop.nettrace --view regions --by name");
    screen_keys("2");
    screen_wait("Self%");
    screen_keys("Y");
    assert_lacks(screen_wait_in(SCREEN_CLIPBOARD, "--view top"), "--by");
    screen_keys("> 6 2 Y");
    screen_wait_in(SCREEN_CLIPBOARD, "--by total");
    screen_quit();
}
END_TEST

Suite *clarity_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("clarity", &tests);

    tcase_add_loop_test(tests, the_copied_command_names_the_path_to_a_namesake, 0, 2);
    tcase_add_test(tests, a_search_finds_numbers_and_the_header_counts_matches);
    tcase_add_test(tests, paths_keep_their_file_and_the_hottest_names_are_whole);
    tcase_add_test(tests, enter_in_an_exceptions_pane_goes_to_its_thrower);
    tcase_add_test(tests, the_fields_of_one_kind_sort_and_scroll);
    tcase_add_test(tests, the_footer_and_the_help_tell_what_is_of_use_here);
    tcase_add_test(tests, regions_that_never_occur_are_folded_away);
    tcase_add_test(tests, info_names_keys_and_no_commands);
    tcase_add_test(tests, an_order_stays_with_its_view);
    return suite;
}
