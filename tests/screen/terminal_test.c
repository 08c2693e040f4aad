/* The viewer on many terminals, and every way of leaving it. */
#include "tests/screen/traces.h"
#include "tests/support/screen.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct screen_setup setups[] = {
    { 60, 15, .term = "xterm-256color" },
    { 200, 50, .term = "xterm-256color" },
    { 80, 24, .term = "tmux-256color" },
    { 200, 50, .term = "tmux-256color" },
    { 80, 24, .term = "xterm-of-tomorrow" },
    { 80, 24, .term = "screen.of-tomorrow" },
    { 80, 24, .term = "linux" },
    { 80, 24, .term = "vt100" },
    { 60, 15, .locale = "C" },
};

START_TEST(every_view_works_on_each_terminal_and_size)
{
    static const char *const views[][3] = {
        { "2", "[2 Top]", "Cart.Price" },       { "Down Tab", "[3 Callers]", "Store.Load  self" },
        { "4", "[4 Flame]", "Store.Load" },     { "5 End", "[5 Exceptions]", "MissingFile" },
        { "6", "[6 Regions]", "All" },          { "7 c", "[7 Events]", "401 " },
        { "8", "[8 Info]", "shop.nettrace" },   { "Tab j j", "[9 Timeline]", "Store.Load" },
        { "Tab Up", "[1 Tree]", "Cart.Price" },
    };
    write_shop_events(0);
    screen_start(setups[_i], "shop.nettrace --regions regions.xml");
    screen_wait_cursor("Cart.Price");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        screen_keys(views[i][0]);
        screen_wait(views[i][1]);
        screen_wait_cursor(views[i][2]);
        assert_contains(screen_wait("Info"), "q quit");
    }
    screen_quit();
}
END_TEST

/* What the side pane sends follows a move, and is no part of it. */
static void turn_side_pane_off(void)
{
    screen_wait("Called by");
    screen_keys("= = =");
    screen_wait_gone("= next");
}

START_TEST(moving_one_row_sends_under_600_bytes_and_rest_sends_none)
{
    static const char *const moves[][2] = {
        { "j", "Store.Load" }, { "k", "Cart.Price" }, { "k", "Program.Main" }, { "k", "Thread 1" }
    };
    write_shop_events(0);
    screen_start(setups[_i], "shop.nettrace");
    screen_wait("No alarm");
    if (setups[_i].columns == 200)
        turn_side_pane_off();
    size_t sent = strlen(screen_wait_in(SCREEN_SENT, "alarm"));
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        screen_keys(moves[i][0]);
        screen_wait_cursor(moves[i][1]);
        while (!strstr(screen_read(SCREEN_SENT) + sent, moves[i][1]))
            usleep(1000);
        ck_assert_uint_lt(strlen(screen_read(SCREEN_SENT)) - sent, 600);
        sent = strlen(screen_read(SCREEN_SENT));
    }
    if (_i == 0) {
        usleep(500 * 1000);
        ck_assert_uint_eq(strlen(screen_read(SCREEN_SENT)), sent);
    }
    screen_quit();
}
END_TEST

START_TEST(moving_down_a_deep_stack_scrolls_and_does_not_slide)
{
    enum { FORKS = 22 };
    write_deep_stacks(FORKS, true);
    screen_start((struct screen_setup){ .columns = _i ? 200 : 80, .rows = 15 }, "deep.folded");
    screen_wait_cursor("Deep.Bottom");
    if (_i)
        turn_side_pane_off();
    screen_keys("g");
    screen_wait("app!Deep.Level1()");
    size_t sent = strlen(screen_read(SCREEN_SENT));
    for (int level = 2; level <= FORKS; level++) {
        screen_keys("j");
        assert_lacks(screen_wait(test_format("app!Deep.Level%d()", level)), "«");
    }
    ck_assert_uint_lt(strlen(screen_read(SCREEN_SENT)) - sent, 600 * (size_t)(FORKS - 1));
    screen_quit();
}
END_TEST

START_TEST(wide_names_line_up_and_control_characters_stay_text)
{
    scratch_text("odd.folded", "main;注文を計算する 60\nmain;\033c\a\033[31mred 40\n");
    screen_open("odd.folded --view flame --color never");
    screen_wait("▸注文を計算する                                 ▏\\x1Bc\\x07\\x1B[31mred─");
    screen_keys("1 f");
    screen_type("注文字\177");
    screen_wait("60 of 100 samples  include *注文*");
    assert_lacks(screen_read(SCREEN_SENT), "\033c");
    screen_keys("Escape");
    screen_quit();

    screen_start((struct screen_setup){ .locale = "C" }, "odd.folded");
    screen_wait_cursor("+- \\u6CE8");
    for (const char *at = screen_wait_in(SCREEN_SENT, "quit"); *at; at++)
        ck_assert_int_eq(*at & 0x80, 0);
    screen_quit();
}
END_TEST

START_TEST(a_resize_lays_the_screen_out_anew)
{
    write_shop_stacks();
    const char *before = screen_open("shop.folded");
    screen_resize(60, 15);
    screen_wait("5 Exc ");
    screen_resize(3, 2);
    screen_resize(200, 50);
    screen_wait("u unique");
    screen_resize(80, 24);
    screen_wait(before);
    screen_quit();
}
END_TEST

START_TEST(control_z_hands_the_terminal_back_until_the_viewer_is_continued)
{
    write_shop_stacks();
    const char *before = screen_open("shop.folded");
    for (int round = 0; round < 2; round++) {
        screen_keys("C-z");
        screen_wait("suspended");
        ck_assert(screen_is_restored());
        screen_keys("Enter");
        screen_wait(before);
    }
    screen_keys("Down");
    screen_wait_cursor("Math.Round");
    screen_quit();
}
END_TEST

START_TEST(a_signal_ends_in_a_message_and_a_restored_terminal)
{
    static const struct {
        int number;
        const char *message;
    } signals[] = { { SIGINT, "interrupted" }, { SIGTERM, "terminated" }, { SIGHUP, "closed" } };
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("f");
    screen_wait("filter:");
    if (signals[_i].number == SIGINT)
        screen_keys("C-c");
    else
        screen_signal(signals[_i].number);
    struct run run = screen_ending();
    ck_assert_int_eq(run.status, 128 + signals[_i].number);
    assert_contains(run.err, signals[_i].message);
    ck_assert(screen_is_restored());
}
END_TEST

/* No core is dumped, and a sanitizer leaves these signals to the viewer. */
static void allow_crashes(void)
{
    static const char *const sanitizers[] = { "ASAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS" };
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
    for (size_t i = 0; i < COUNT_OF(sanitizers); i++)
        setenv(sanitizers[i], "handle_segv=0:handle_sigbus=0:handle_sigfpe=0", 1);
}

START_TEST(every_other_fatal_signal_restores_the_terminal_too)
{
    /* In a static build, musl keeps the first real-time signal, and under qemu the first three. */
    const int numbers[] = { SIGQUIT, SIGUSR1, SIGUSR2,      SIGALRM,  SIGVTALRM, SIGPROF,
                            SIGXCPU, SIGIO,   SIGRTMIN + 3, SIGRTMAX, SIGSEGV,   SIGBUS,
                            SIGFPE,  SIGILL,  SIGABRT,      SIGTRAP,  SIGSYS };
    allow_crashes();
    write_shop_stacks();
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        screen_open("shop.folded");
        screen_signal(numbers[i]);
        /* qemu ends with the real-time signal that the program saw, which is two lower. */
        int lower_by = 128 + numbers[i] - screen_ending().status;
        ck_assert_msg(lower_by == 0 || (lower_by == 2 && numbers[i] > SIGRTMIN),
                      "signal %d gave a status that is %d too low", numbers[i], lower_by);
        ck_assert_msg(screen_is_restored(), "after signal %d", numbers[i]);
    }
}
END_TEST

START_TEST(a_crash_after_a_suspension_restores_the_terminal)
{
    allow_crashes();
    write_shop_stacks();
    const char *before = screen_open("shop.folded");
    screen_keys("C-z");
    screen_wait("suspended");
    screen_keys("Enter");
    screen_wait(before);
    screen_signal(SIGABRT);
    ck_assert_int_eq(screen_ending().status, 128 + SIGABRT);
    ck_assert(screen_is_restored());
}
END_TEST

START_TEST(a_dropped_connection_ends_the_viewer)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_tmux("kill-session -t viewer");
    screen_wait_in(SCREEN_ERRORS, "the terminal was closed");
}
END_TEST

START_TEST(what_cannot_be_opened_gets_one_line_on_a_restored_terminal)
{
    static const struct {
        const char *arguments, *term, *message;
        int status;
    } cases[] = {
        { "missing.etl", NULL, "missing.etl: ", 3 },
        { "shop.folded --view sideways", NULL, "the views are tree, top", 2 },
        { "shop.folded --source sideways", NULL, "sideways", 2 },
        { "shop.folded", "dumb", "cannot draw", 2 },
    };
    write_shop_stacks();
    screen_start((struct screen_setup){ .term = cases[_i].term }, cases[_i].arguments);
    struct run run = screen_ending();
    ck_assert_int_eq(run.status, cases[_i].status);
    assert_contains(run.err, cases[_i].message);
    ck_assert(screen_is_restored());
}
END_TEST

START_TEST(a_piped_trace_leaves_the_keys_to_the_terminal)
{
    write_shop_stacks();
    screen_start((struct screen_setup){ .input = "cat shop.folded" }, "-");
    screen_wait("standard input");
    screen_keys("j");
    screen_wait_cursor("Math.Round");
    screen_quit();
}
END_TEST

START_TEST(loading_shows_progress_and_escape_cancels_it)
{
    screen_start((struct screen_setup){ .input = "while echo 'a;b 1'; do sleep 0.05; done" }, "-");
    screen_wait(" s\n");
    screen_wait("Esc cancel");
    screen_keys("j Escape");
    assert_contains(screen_ending().err, "cancelled");
    ck_assert(screen_is_restored());
}
END_TEST

START_TEST(keys_typed_while_loading_all_take_effect_afterwards)
{
    write_shop_stacks();
    screen_start((struct screen_setup){ .input = "(until [ -e go ]; do sleep 0.05; done; "
                                                 "cat shop.folded)" },
                 "-");
    screen_wait(" s\n");
    screen_keys("/ q BSpace Escape d q 2 j 3 Left");
    scratch_text("go", "");
    screen_wait_cursor("Store.Load  self");
    screen_quit();
}
END_TEST

START_TEST(keys_typed_ahead_wait_for_slow_work)
{
    write_shop_stacks();
    run_shell("mkfifo slow");
    screen_open("shop.folded");
    screen_type("f--baseline slow --drop Cart.Total\rgj3");
    screen_wait("Esc cancel");
    usleep(400 * 1000);
    run_shell("sed 's/ 240$/ 540/' shop.folded >slow");
    screen_wait_cursor("Store.Load  self");
    screen_quit();
}
END_TEST

START_TEST(the_mouse_moves_the_cursor_until_it_is_given_back)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_type("\033[<0;30;9M\033[<0;30;9m");
    screen_wait_cursor("▸ Store.Load");
    screen_type("\033[<0;30;9M\033[<0;30;9m");
    screen_wait_cursor("▾ Store.Load");
    screen_type("\033[<65;30;9M");
    screen_wait_cursor("Report.Print");
    screen_type("\033[<0;32;2M\033[<0;32;2m");
    screen_wait("[4 Flame]");
    screen_type("\033[<0;3;5M\033[<0;3;5m");
    screen_wait_cursor("Cart.Total");

    ck_assert_str_eq(screen_tmux("display -p -t viewer '#{mouse_any_flag}'"), "1\n");
    screen_keys("M");
    screen_wait("The mouse is the terminal's");
    ck_assert_str_eq(screen_tmux("display -p -t viewer '#{mouse_any_flag}'"), "0\n");
    screen_quit();
}
END_TEST

START_TEST(an_unknown_key_is_not_taken_for_its_letters)
{
    write_shop_stacks();
    screen_start((struct screen_setup){ .term = "vt100" }, "shop.folded");
    screen_wait_cursor("Cart.Price");
    screen_type("\033[24;5~j");
    screen_wait_cursor("`- Math.Round");
    screen_quit();
}
END_TEST

/* All keys but q, the signals, and w, which would write files. */
static void press_at_random(uint64_t *seed, int count)
{
    static const char *const special[] = {
        "\r",     "\r",      "\r",      "\033[A", "\033[B",        "\033[C",
        "\033[D", "\033[5~", "\033[6~", "\t",     "\177",          "\177",
        "\022",   "\025",    "\033 ",   "\033 ",  "\033[<0;20;8M", "\033[<64;9;9M",
    };
    static const char plain[] = "jjjkklllhhgGJKH ecEC/nN#foxz-iurTIsptmF1112345678d.<>S!yY?aL";
    struct buffer keys = { 0 };
    for (int i = 0; i < count; i++)
        if (random_below(seed, 3) == 0)
            buffer_add_text(&keys, special[random_below(seed, COUNT_OF(special))]);
        else
            buffer_add_char(&keys, plain[random_below(seed, sizeof plain - 1)]);
    screen_type(keys.data);
    buffer_free(&keys);
}

START_TEST(random_keys_at_random_sizes_do_no_harm)
{
    static const char *const traces[] = { "shop.folded --baseline deep.folded", "calls.xml",
                                          "shop.nettrace --regions regions.xml", "deep.folded" };
    uint64_t seed = 1 + (uint64_t)_i;
    write_shop_stacks();
    write_deep_stacks(40, true);
    write_calls();
    write_shop_events(300);
    screen_open(traces[(size_t)_i % COUNT_OF(traces)]);
    for (int round = 0; round < 24; round++) {
        screen_resize(1 + (int)random_below(&seed, 140), 1 + (int)random_below(&seed, 45));
        /* Clearing the filters now and then keeps the views from staying empty. */
        if (round % 3 == 0)
            screen_keys("Escape F");
        press_at_random(&seed, 20);
    }
    screen_resize(80, 24);
    screen_keys("Escape 1 / the-end");
    screen_wait("search: the-end");
    screen_keys("Escape");
    screen_quit();
}
END_TEST

START_TEST(an_export_to_the_terminal_stays_text)
{
    scratch_text("odd.folded", "main;\033[31mred 40\n");
    screen_start((struct screen_setup){ 0 }, "export odd.folded --to folded");
    screen_wait_in(SCREEN_SENT, "main;\\x1B[31mred 40");
    ck_assert_int_eq(screen_ending().status, 0);

    screen_start((struct screen_setup){ 0 }, "export odd.folded --to pprof --raw");
    assert_contains(screen_ending().err, "would garble the terminal");
}
END_TEST

START_TEST(a_pipe_knows_the_same_views_as_the_viewer)
{
    write_shop_stacks();
    screen_start((struct screen_setup){ 0 }, "shop.folded --view sideways");
    ck_assert_str_eq(screen_ending().err, run_shell("$STACKDIVE shop.folded --view sideways").err);
}
END_TEST

START_TEST(a_preset_may_set_the_view_and_the_look)
{
    write_shop_stacks();
    scratch_text("config", "[preset mine]\nview = flame\nascii\n");
    screen_open("shop.folded --config config --preset mine");
    screen_wait("[4 Flame]");
    screen_wait("|Program.Main");
    screen_quit();
}
END_TEST

START_TEST(a_suspended_viewer_can_be_killed)
{
    write_shop_stacks();
    screen_open("shop.folded");
    screen_keys("C-z");
    screen_wait("suspended");
    screen_signal(SIGTERM);
    screen_signal(SIGCONT);
    screen_wait_in(SCREEN_ERRORS, "terminated");
    ck_assert(screen_is_restored());
}
END_TEST

Suite *terminal_screen_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("terminal", &tests);
    tcase_add_loop_test(tests, every_view_works_on_each_terminal_and_size, 0, COUNT_OF(setups));
    tcase_add_loop_test(tests, moving_one_row_sends_under_600_bytes_and_rest_sends_none, 0,
                        COUNT_OF(setups));
    tcase_add_loop_test(tests, moving_down_a_deep_stack_scrolls_and_does_not_slide, 0, 2);
    tcase_add_test(tests, wide_names_line_up_and_control_characters_stay_text);
    tcase_add_test(tests, a_resize_lays_the_screen_out_anew);
    tcase_add_test(tests, control_z_hands_the_terminal_back_until_the_viewer_is_continued);
    tcase_add_loop_test(tests, a_signal_ends_in_a_message_and_a_restored_terminal, 0, 3);
    tcase_add_test(tests, every_other_fatal_signal_restores_the_terminal_too);
    tcase_add_test(tests, a_crash_after_a_suspension_restores_the_terminal);
    tcase_add_test(tests, a_dropped_connection_ends_the_viewer);
    tcase_add_loop_test(tests, what_cannot_be_opened_gets_one_line_on_a_restored_terminal, 0, 4);
    tcase_add_test(tests, a_piped_trace_leaves_the_keys_to_the_terminal);
    tcase_add_test(tests, loading_shows_progress_and_escape_cancels_it);
    tcase_add_test(tests, keys_typed_while_loading_all_take_effect_afterwards);
    tcase_add_test(tests, keys_typed_ahead_wait_for_slow_work);
    tcase_add_test(tests, the_mouse_moves_the_cursor_until_it_is_given_back);
    tcase_add_test(tests, an_unknown_key_is_not_taken_for_its_letters);
    tcase_add_loop_test(tests, random_keys_at_random_sizes_do_no_harm, 0, 8);
    tcase_add_test(tests, an_export_to_the_terminal_stays_text);
    tcase_add_test(tests, a_pipe_knows_the_same_views_as_the_viewer);
    tcase_add_test(tests, a_preset_may_set_the_view_and_the_look);
    tcase_add_test(tests, a_suspended_viewer_can_be_killed);
    return suite;
}
