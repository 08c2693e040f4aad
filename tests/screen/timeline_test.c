/* The Timeline view, the key @, and the time range that the other views share. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"
#include "tests/support/service_trace.h"
#include "tests/support/thread_script.h"

static const char *open_scripted(struct screen_setup setup, const char *options)
{
    static const struct act acts[] = {
        { 1, "Shop.App.Main Shop.App.Load", 0, 400, .is_managed = true },
        { 1, "Shop.App.Main Shop.App.Save" ASLEEP, 400, .end_ms = 700 },
        { 1, "Shop.App.Main Shop.App.Blink", 700, 705, .is_managed = true },
        { 1, "Shop.App.Main Shop.App.Load", 705, .is_managed = true },
        { 2, "Shop.Jobs.Pack", 100, 200, .is_managed = true },
        { 2, .stack = POOL_IS_IDLE },
        { 0 },
    };
    screen_start(setup, test_format("%s %s", scripted_trace(acts, 1000, true), options));
    return screen_wait("q quit");
}

static void open_timeline(void)
{
    open_scripted((struct screen_setup){ 0 }, "");
    screen_keys("9");
    screen_wait("App.Save");
}

/* Returns the column at which a text of the screen begins, counting characters. */
static int column_of(const char *screen, const char *text)
{
    const char *at = strstr(screen, text);
    int column = 0;

    ck_assert_msg(at, "%s is not in\n%s", text, screen);
    for (; at > screen && at[-1] != '\n'; at--)
        column += (at[-1] & 0xc0) != 0x80;
    return column;
}

START_TEST(lanes_show_running_and_waiting_over_their_frames)
{
    open_scripted((struct screen_setup){ _i ? 60 : 80, .rows = _i ? 15 : 24 },
                  _i ? "--view timeline --ascii" : "--view timeline");
    const char *screen = screen_wait("App.Save");

    ck_assert(strstr(screen, _i ? "v 1 " : "▾ 1 ") < strstr(screen, _i ? "> 2 " : "▸ 2 "));
    ck_assert_int_eq(column_of(screen, _i ? "|App.Save" : "▏App.Save"),
                     _i ? 33 : column_of(screen, "▏400"));
    assert_contains(screen, _i ? "~~~~~~~" : "░░░░░░░░░░");
    screen_wait("waits (sleep)  App.Save > Thread.Sleep");
    screen_quit();
}
END_TEST

START_TEST(zoom_goes_from_the_whole_trace_to_one_sample_and_back)
{
    open_timeline();
    screen_wait_gone("App.Blink");
    screen_keys("/ B l i n k Enter");
    screen_wait("5.00 ms from 700.00  App.Blink");
    screen_keys("+ + + + + + + + + +");
    screen_wait("a column is 0.32 ms");
    screen_wait_cursor("App.Blink");
    screen_keys("[");
    screen_wait("300 ms from 400, 100% waiting  App.Save");
    screen_keys("Home");
    screen_wait("400 ms from 0  App.Load");
    screen_keys("Z");
    screen_wait("▏800");
    screen_quit();
}
END_TEST

START_TEST(a_selection_becomes_the_range_of_every_view)
{
    open_timeline();
    screen_keys("j j Space");
    screen_wait("300 ms from 400 selected");
    screen_keys("[");
    screen_wait("700 ms from 0 selected");
    screen_keys("Enter");
    screen_wait("start 0  end 700");
    screen_wait("[1 Tree]");
    screen_wait_cursor("App.Load");
    screen_keys("BSpace");
    assert_lacks(screen_wait("400 ms from 0  App.Load"), "end 700");
    screen_quit();
}
END_TEST

START_TEST(its_command_line_gives_the_same_window_and_box)
{
    open_timeline();
    screen_keys("j j z Y");
    screen_wait("Copied");
    const char *command = screen_read(SCREEN_CLIPBOARD);
    assert_contains(command, "--start 340 --end 760");
    screen_start((struct screen_setup){ 0 }, command + strlen("stackdive "));
    screen_wait_cursor("App.Save");
    assert_lacks(screen_wait("▏500"), "▏800");
    screen_quit();
}
END_TEST

START_TEST(lanes_follow_the_filters)
{
    open_timeline();
    screen_keys("j j x");
    screen_wait_gone("▏Thread.Sleep");
    screen_keys("BSpace");
    screen_wait("▏Thread.Sleep");
    screen_keys("J o");
    screen_wait("lane 1 of 1");
    screen_keys("f");
    screen_type(" nothing");
    screen_wait("No samples pass the filters");
    screen_keys("Escape");
    screen_wait("lane 1 of 1");
    screen_quit();
}
END_TEST

static const struct {
    const char *options, *row, *place;
} targets[] = {
    { "--frame '*.Load'", "App.Load", "This is the longest of 2" },
    { "--frame '*.Pack'", "Jobs.Pack", "100 ms from 100  Jobs.Pack" },
    { "--view top --frame '*.Blink'", "App.Blink", "5.00 ms from 700.00  App.Blink" },
    { "--view waits", "App.Save", "300 ms from 400, 100% waiting  App.Save" },
    { "--view threads --thread 2", "Jobs.Pack", "100 ms from 100  Jobs.Pack" },
};

START_TEST(at_shows_a_row_at_its_place_in_time)
{
    open_scripted((struct screen_setup){ 0 }, targets[_i].options);
    screen_wait_cursor(targets[_i].row);
    screen_keys("@");
    screen_wait(targets[_i].place);
    screen_wait_cursor(targets[_i].row);
    screen_keys("BSpace");
    screen_wait_gone("[9 Timeline]");
    screen_quit();
}
END_TEST

START_TEST(at_finds_an_operation_in_its_band)
{
    service_with_an_await(true);
    screen_open("service.nettrace --view operations");
    screen_wait_cursor("GET /cart/{id}");
    screen_keys("@");
    screen_wait("▾ Operations");
    screen_wait_cursor("GET /cart/{id} GET /cart/1");
    screen_keys("j Z [");
    screen_wait("7.00 ms from");
    screen_quit();
}
END_TEST

START_TEST(at_finds_a_throw_and_a_region)
{
    write_shop_events(0);
    screen_open("shop.nettrace --regions regions.xml --view exceptions --type '*MissingFile*'");
    screen_wait_cursor("MissingFile");
    screen_keys("@");
    screen_wait("[9 Timeline]");
    screen_wait_cursor("Store.Load");
    screen_keys("6");
    screen_wait("Region, by name");
    screen_keys("@");
    screen_wait("▾ Regions");
    screen_wait_cursor("Loading");
    screen_quit();
}
END_TEST

START_TEST(stacks_without_times_say_why)
{
    write_shop_stacks();
    write_calls();
    screen_open(_i ? "calls.xml" : "shop.folded");
    screen_keys("j @ + Space Enter j");
    screen_wait(_i ? "There is no timeline. An exported call trace"
                   : "There is no timeline. The file");
    screen_quit();
}
END_TEST

START_TEST(a_range_widens_and_pans)
{
    open_scripted((struct screen_setup){ 0 }, "--start 400 --end 500");
    screen_keys("t");
    screen_wait("400 to 500 ms holds");
    screen_keys("- > Enter");
    screen_wait("start 450  end 650");
    screen_keys("t < < < < < < Enter");
    assert_lacks(screen_wait("end 200"), "start");
    screen_keys("t Space G Enter");
    screen_wait_gone("end 200");
    screen_quit();
}
END_TEST

START_TEST(the_strip_lines_up_with_the_bars_of_regions)
{
    write_shop_events(0);
    screen_start((struct screen_setup){ _i ? 200 : 80, .rows = 24 },
                 "shop.nettrace --regions regions.xml --view regions --ascii");
    const char *screen = screen_wait("here");
    const char *marks = strchr(strstr(screen, "here"), '\n'),
               *bar = strchr(strstr(screen, "Loading"), '\n');

    ck_assert_int_eq(column_of(screen, marks), column_of(screen, bar));
    screen_quit();
}
END_TEST

Suite *timeline_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("timeline", &tests);

    tcase_add_loop_test(tests, lanes_show_running_and_waiting_over_their_frames, 0, 2);
    tcase_add_test(tests, zoom_goes_from_the_whole_trace_to_one_sample_and_back);
    tcase_add_test(tests, a_selection_becomes_the_range_of_every_view);
    tcase_add_test(tests, its_command_line_gives_the_same_window_and_box);
    tcase_add_test(tests, lanes_follow_the_filters);
    tcase_add_loop_test(tests, at_shows_a_row_at_its_place_in_time, 0, COUNT_OF(targets));
    tcase_add_test(tests, at_finds_an_operation_in_its_band);
    tcase_add_test(tests, at_finds_a_throw_and_a_region);
    tcase_add_loop_test(tests, stacks_without_times_say_why, 0, 2);
    tcase_add_test(tests, a_range_widens_and_pans);
    tcase_add_loop_test(tests, the_strip_lines_up_with_the_bars_of_regions, 0, 2);
    return suite;
}
