/* The views other than the tree. */
#include "tests/screen/traces.h"
#include "tests/support/etl_builder.h"
#include "tests/support/screen.h"
#include "tests/support/symbol_files.h"

START_TEST(top_sorts_and_shares_its_cursor_with_the_tree)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("j 2");
    screen_wait_cursor("Math.Round");
    screen_wait("   60.0   600   60.0   600 ████████ Cart.Price\n"
                "   24.0   240   24.0   240 ███▎     File.Read\n");
    screen_keys(">");
    screen_wait_cursor("Program.Main");
    screen_keys("< / path Enter Enter");
    screen_wait("[1 Tree]");
    screen_wait_cursor("Path.Check");
    screen_quit();
}
END_TEST

START_TEST(top_is_not_turned_over_with_the_tree)
{
    write_shop_stacks();
    screen_open("shop.folded --invert --view top --rows '*File*'");
    assert_lacks(screen_wait("24.0   240   24.0   240"), "Cart.Price");
    screen_quit();
}
END_TEST

START_TEST(top_of_a_call_trace_lists_methods_and_leads_to_their_calls)
{
    write_calls();
    screen_open("calls.xml --view top");
    screen_wait("Calls");
    screen_wait_cursor("App.Load");
    screen_keys("Enter");
    screen_wait("include Demo.App.Load");
    screen_wait("└─ App.Load");
    screen_keys("BSpace");
    screen_wait("[2 Top]");
    screen_quit();
}
END_TEST

START_TEST(undo_brings_the_cursor_back_to_a_dropped_exception)
{
    write_shop_events(0);
    screen_open("shop.nettrace --view exceptions");
    screen_keys("G");
    screen_wait_cursor("MissingFile");
    screen_keys("x");
    screen_wait_gone("MissingFile");
    screen_keys("BSpace");
    screen_wait_cursor("MissingFile");
    screen_quit();
}
END_TEST

START_TEST(callers_move_their_focus_and_undo_walks_back)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("3");
    screen_wait("   10.0     100 █▍        called by ▸ Report.Print\n"
                "   50.0     500 ██████▋   called by ▸ Cart.Total\n");
    screen_wait_cursor("Cart.Price  self 600");
    screen_keys("k Enter");
    screen_wait_cursor("Cart.Total  self 10");
    screen_wait("calls · Math.Round");
    screen_keys("h");
    screen_wait_cursor("Program.Main  self 0");
    screen_keys("BSpace BSpace");
    screen_wait_cursor("Cart.Price  self 600");
    screen_quit();
}
END_TEST

START_TEST(the_flame_graph_is_walked_magnified_and_searched_without_colour)
{
    write_shop_stacks();
    screen_open("shop.folded --view flame --color never");
    screen_wait(
        "▏Cart.Total─────────────────────────────────────▏Store.Load────────────▏Print──·\n");
    screen_wait_cursor("Cart.Price");
    screen_keys("l l");
    screen_wait_cursor("File.Read");
    screen_keys("k Enter");
    screen_wait("full width: 29.0%");
    screen_wait_gone("Cart.Total");
    screen_keys("Escape");
    screen_wait("Cart.Total");
    screen_keys("/ log.close Enter");
    screen_wait_cursor("Log.Close");
    screen_wait("1 match: 0.2%");
    screen_quit();
}
END_TEST

START_TEST(a_baseline_gives_a_column_of_changes_and_colours_the_flames)
{
    write_shop_stacks();
    run_shell("sed 's/ 500$/ 100/; s/ 240$/ 540/' shop.folded >before.folded");
    const char *shown = screen_open("shop.folded --baseline before.folded");
    assert_contains(shown, "1,000 samples (+100 since before.folded)");
    assert_contains(shown, "500    100   +400");
    assert_contains(shown, "290    590   -300");
    screen_keys("2");
    screen_wait("240    540   -300");
    screen_keys("4 g");
    screen_wait_in(SCREEN_STYLED, "48;5;203m▏+Cart.Total");
    screen_wait_in(SCREEN_STYLED, "48;5;75m▏-Store.Load");
    screen_keys("2 w j j Enter Enter");
    screen_wait("Wrote shop-top.csv");
    assert_contains(run_shell("cat shop-top.csv").out, "Price(int32),200,600,400");
    screen_quit();
}
END_TEST

START_TEST(a_normalized_baseline_is_scaled_before_any_filter)
{
    scratch_text("after.folded", "Main;Parse 50\nMain;Draw 50\n");
    scratch_text("before.folded", "Main;Parse 40\nMain;Draw 160\n");
    screen_open("after.folded Parse --baseline before.folded --normalize");
    screen_wait("+30");
    screen_quit();
}
END_TEST

START_TEST(exceptions_are_grouped_and_lead_to_their_stacks)
{
    write_shop_events(0);
    screen_open("shop.nettrace --view exceptions");
    screen_wait_cursor("3 BadPrice    caught Cart.Price → Program.Main");
    screen_keys("Space j j");
    screen_wait_cursor("250.000 ms  Thread 1      price 250");
    screen_keys("f missing Enter");
    screen_wait_cursor("MissingFile");
    screen_keys("Enter");
    screen_wait("Stack, innermost first");
    screen_wait("no catalog");
    screen_keys("G k k k Enter");
    screen_wait("exceptions 4");
    screen_wait_cursor("Store.Load");
    screen_keys("BSpace BSpace / 350 Enter");
    screen_wait_cursor("price 350");
    screen_keys("o");
    screen_wait_gone("MissingFile");
    screen_keys("BSpace x");
    screen_wait_cursor("MissingFile");
    screen_quit();
}
END_TEST

START_TEST(a_region_opens_the_stacks_inside_it)
{
    write_shop_events(0);
    screen_open("shop.nettrace --regions regions.xml --view regions");
    screen_wait("(in no region)");
    screen_keys("j l j");
    screen_wait_cursor("1    100.0    100.0       catalog");
    screen_keys("k >");
    screen_wait("Thread 1");
    screen_keys("d");
    screen_wait("All/Loading");
    screen_keys("Escape Enter");
    screen_wait_cursor("Store.Load");
    screen_wait_gone("Cart.Price");
    screen_quit();
}
END_TEST

START_TEST(a_view_tells_of_a_file_that_has_shrunk)
{
    write_shop_events(0);
    screen_open("shop.nettrace --regions regions.xml");
    screen_wait("No alarm");
    run_shell(": >shop.nettrace");
    screen_keys("6");
    screen_wait("! can no longer be read at byte");
    screen_quit();
}
END_TEST

START_TEST(events_scroll_search_count_and_show_their_stacks)
{
    write_shop_events(5000);
    screen_open("shop.nettrace --view events");
    screen_keys("c");
    screen_wait_cursor("5,000 Order");
    screen_keys("Enter");
    screen_wait("1 of 5,000");
    screen_keys("G");
    screen_wait("5,000 of 5,000");
    screen_keys("/ Id=2500 Enter");
    screen_wait("2,500 of 5,000");
    screen_keys("k Enter");
    const char *shown = screen_wait("Stack, innermost first");
    assert_contains(shown, "2499");
    assert_contains(shown, "Cart.Price");
    screen_keys("Escape F");
    screen_wait("events: ");
    screen_wait_cursor("Id=2499");
    screen_quit();
}
END_TEST

START_TEST(a_line_of_the_summary_leads_to_what_it_speaks_of)
{
    write_shop_events(0);
    screen_open("shop.nettrace");
    screen_keys("8");
    screen_wait("Hottest");
    screen_keys("/ BadPrice Enter Enter");
    screen_wait("[5 Exceptions]");
    screen_wait_cursor("BadPrice");
    screen_keys("BSpace g / Hottest Enter j Enter");
    screen_wait("[2 Top]");
    screen_wait_cursor("Store.Load");
    screen_quit();
}
END_TEST

START_TEST(looking_up_symbols_updates_the_tree_in_place)
{
    enum { BASE = 0x400000 };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });
    etl_process(etl, ETL_RUNDOWN_START, 10, "host.exe", "host");
    etl_thread(etl, ETL_RUNDOWN_START, 10, 11);
    etl_image_pdb(etl, 10, BASE, (struct guid)APP_GUID, APP_AGE, "app.pdb");
    etl_image(etl, ETL_RUNDOWN_START, 10, BASE, 0x100000, "C:\\app.dll");
    etl_at(etl, 1);
    etl_as(etl, 10, 11);
    etl_sample_with_stack(etl, STACK(BASE + 0x1000));
    scratch_file("native.etl", built(etl_finish(etl)));
    run_shell("mkdir symbols");

    screen_open("native.etl --symbols symbols");
    screen_wait_cursor("app!?");
    scratch_file("symbols/app.pdb", app_pdb(APP_AGE, "Crunch"));
    screen_keys("S");
    screen_wait_cursor("Crunch");
    screen_keys("g S");
    screen_wait("in no module");
    screen_quit();
}
END_TEST

START_TEST(damage_shows_on_the_first_screen_and_in_its_pane)
{
    write_shop_events(5000);
    run_shell("head -c -9 shop.nettrace >cut.nettrace");
    assert_contains(screen_open("cut.nettrace"), "! damaged");
    screen_keys("!");
    screen_wait(" damage ");
    screen_keys("!");
    screen_quit();
}
END_TEST

Suite *views_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("views", &tests);
    tcase_add_test(tests, top_sorts_and_shares_its_cursor_with_the_tree);
    tcase_add_test(tests, top_is_not_turned_over_with_the_tree);
    tcase_add_test(tests, top_of_a_call_trace_lists_methods_and_leads_to_their_calls);
    tcase_add_test(tests, undo_brings_the_cursor_back_to_a_dropped_exception);
    tcase_add_test(tests, callers_move_their_focus_and_undo_walks_back);
    tcase_add_test(tests, the_flame_graph_is_walked_magnified_and_searched_without_colour);
    tcase_add_test(tests, a_baseline_gives_a_column_of_changes_and_colours_the_flames);
    tcase_add_test(tests, a_normalized_baseline_is_scaled_before_any_filter);
    tcase_add_test(tests, exceptions_are_grouped_and_lead_to_their_stacks);
    tcase_add_test(tests, a_region_opens_the_stacks_inside_it);
    tcase_add_test(tests, a_view_tells_of_a_file_that_has_shrunk);
    tcase_add_test(tests, events_scroll_search_count_and_show_their_stacks);
    tcase_add_test(tests, a_line_of_the_summary_leads_to_what_it_speaks_of);
    tcase_add_test(tests, looking_up_symbols_updates_the_tree_in_place);
    tcase_add_test(tests, damage_shows_on_the_first_screen_and_in_its_pane);
    return suite;
}
