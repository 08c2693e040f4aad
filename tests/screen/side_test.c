/* Callers that unfold in their view, and the pane beside the list on a wide screen. */
#include "tests/screen/traces.h"
#include "tests/support/lined_trace.h"
#include "tests/support/screen.h"

#define WIDE ((struct screen_setup){ .columns = 200, .rows = 50 })

START_TEST(callers_and_callees_unfold_in_place)
{
    static const char *const steps[][2] = {
        { "j j l", "calls ▾ File.Open" },
        { "l", "· Path.Check" },
        { "h", "calls ▾ File.Open" },
        { "Space", "calls ▸ File.Open" },
        { "g", "· Program.Main" },
        { "G l j Enter", "Path.Check  self 50" },
        { "k e", "called by ▴ File.Open" },
        { "l l", "  · Program.Main" },
        { "h", "▴ Store.Load" },
        { "C", "Path.Check  self 50" },
    };
    write_shop_stacks();
    screen_open("shop.folded --view callers --frame Store.Load");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        screen_keys(steps[i][0]);
        screen_wait_cursor(steps[i][1]);
    }
    screen_wait_gone("Store.Load");
    screen_keys("e");
    screen_wait("    5.0      50 ████████                · Program.Main\n"
                "    5.0      50 ████████              ▴ Store.Load\n"
                "    5.0      50 ████████  called by ▴ File.Open\n");
    screen_quit();
}
END_TEST

START_TEST(the_pane_follows_the_cursor_and_cycles)
{
    write_shop_stacks();
    screen_start(WIDE, "shop.folded");
    screen_wait("50.0%  Cart.Total");
    screen_wait("10.0%  Report.Print");
    screen_keys("h");
    screen_wait("9.0%  Math.Round");
    screen_wait("50.0%  Cart.Price");
    screen_keys("=");
    screen_wait("total 600 (60.0%), self 10 (1.0%)");
    screen_keys("2 g");
    screen_wait("total 600 (60.0%), self 600 (60.0%)");
    screen_keys("=");
    screen_wait("No lines for Cart.Price");
    screen_keys("=");
    screen_wait_gone("= next");
    screen_keys("=");
    screen_wait("Called by");
    screen_quit();
}
END_TEST

START_TEST(a_narrower_screen_has_the_pane_only_when_asked)
{
    write_shop_stacks();
    assert_lacks(screen_open("shop.folded"), "= next");
    screen_keys("=");
    screen_wait("The side pane needs 110 columns");
    screen_resize(120, 24);
    assert_lacks(screen_wait("Module"), "= next");
    screen_keys("=");
    screen_wait("Called by");
    screen_quit();
}
END_TEST

START_TEST(the_pane_shows_the_source_and_the_details_of_a_row)
{
    lined_trace((struct lined_plan){ .embeds_source = true });
    screen_start(WIDE, "cart.nettrace --source cpu --frame Cart.Total");
    screen_wait("Called by");
    screen_keys("= =");
    screen_wait("sum += price;");
    assert_lacks(screen_read(SCREEN_CURSOR), "price");
    screen_quit();

    write_shop_events(3);
    screen_start(WIDE, "shop.nettrace --view events");
    screen_wait("── Event");
    screen_quit();
}
END_TEST

Suite *side_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("side", &tests);
    tcase_add_test(tests, callers_and_callees_unfold_in_place);
    tcase_add_test(tests, the_pane_follows_the_cursor_and_cycles);
    tcase_add_test(tests, a_narrower_screen_has_the_pane_only_when_asked);
    tcase_add_test(tests, the_pane_shows_the_source_and_the_details_of_a_row);
    return suite;
}
