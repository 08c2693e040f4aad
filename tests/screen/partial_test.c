/* The viewer on an excerpt of a large file, while the whole is held back. */
#include "tests/screen/held_viewer.h"
#include "tests/support/long_trace.h"

#include <unistd.h>

static const char *open_partial(struct screen_setup setup, const char *arguments)
{
    long_trace("long.etl", XCA_NONE, false);
    held_viewer_start(setup, 48, test_format("long.etl %s", arguments));
    screen_wait("partial 1.");
    return screen_wait("q quit");
}

static void assert_unwritten(const char *name)
{
    ck_assert_int_ne(access(scratch_path(name), F_OK), 0);
}

enum { MOST_COMPARISONS = 500 };

static bool agrees_with_refined(void)
{
    return strcmp(screen_read(SCREEN_TEXT), screen_tmux("capture-pane -p -t refined")) == 0;
}

static const char *const OPENINGS[] = { "", "--view top", "--view flame", "--view callers",
                                        "--include '*Read*'" };

START_TEST(an_untouched_screen_ends_as_that_of_a_whole_read)
{
    const struct screen_setup setup = { .columns = _i % 2 ? 200 : 80, .rows = _i % 2 ? 50 : 24 };
    const char *screen = open_partial(setup, OPENINGS[_i]);
    assert_lacks(screen, "No alarm");
    assert_lacks(screen, "?!?");

    held_viewer_release();
    screen_wait(strstr(OPENINGS[_i], "--view") ? "50,000" : "shows the evidence");

    /* Either viewer may still be filling its side pane, so they are compared until they agree. */
    screen_tmux("rename-session -t viewer refined");
    held_viewer_start(setup, 0, test_format("long.etl %s", OPENINGS[_i]));
    screen_wait("q quit");
    for (int i = 0; i < MOST_COMPARISONS && !agrees_with_refined(); i++)
        usleep(20 * 1000);
    screen_wait(screen_tmux("capture-pane -p -t refined"));
}
END_TEST

START_TEST(cursor_folds_view_and_typed_text_stay_as_it_refines)
{
    assert_contains(open_partial((struct screen_setup){ 0 }, ""), "from all over it");
    screen_wait_cursor("Shop.Price");
    screen_keys("G E");
    screen_wait("· Shop.Read");
    screen_keys("G k");
    screen_wait_cursor("Shop.Load");
    screen_keys("2 f");
    screen_type("*Shop*");
    screen_wait("filter: *Shop*");

    held_viewer_release();
    screen_wait_gone("partial");
    screen_wait("Shop.Rare");
    assert_contains(screen_wait("50,000"), "filter: *Shop*");
    screen_keys("Escape");
    screen_wait("[2 Top]");
    screen_keys("1");
    screen_wait("· Shop.Read");
    screen_wait_cursor("Shop.Load");
    screen_quit();
}
END_TEST

START_TEST(a_finer_excerpt_comes_before_the_whole)
{
    long_trace("long.etl", XCA_NONE, false);
    held_viewer_start((struct screen_setup){ 0 }, 16, "long.etl");
    screen_wait("partial 1.");
    screen_wait_cursor("Shop.Price");
    screen_quit();
}
END_TEST

/* Stack keys make an excerpt one of the end, where this recording has only idle samples. */
START_TEST(an_excerpt_with_too_few_samples_is_not_shown)
{
    struct etl_builder *etl =
        etl_begin((struct etl_options){ .cpu_count = 1, .buffer_size = 1024 });
    for (int ms = 1; ms <= 40000; ms++) {
        bool is_idle = ms > 38000;
        etl_at(etl, ms);
        etl_as(etl, is_idle ? 0 : 40, is_idle ? 0 : 44);
        etl_sample(etl, is_idle ? 0 : 44, 0x1000);
        if (!is_idle)
            etl_stack_key(etl, ms, false, 1);
    }
    etl_define_stack_key(etl, 1, STACK(0x1000));
    struct buffer file = etl_finish(etl);
    scratch_file("idle.etl", buffer_bytes(&file));
    buffer_free(&file);

    held_viewer_start((struct screen_setup){ 0 }, 8, "idle.etl");
    screen_wait("the figures are of the last");
    screen_wait("Thread 44");
    screen_quit();
}
END_TEST

START_TEST(a_file_is_written_from_the_whole)
{
    open_partial((struct screen_setup){ 0 }, "--view top");
    screen_keys("w j Enter");
    screen_wait("write to: long-top.json");
    screen_keys("Enter");
    screen_wait("Esc cancel");
    assert_unwritten("long-top.json");

    held_viewer_release();
    screen_wait("Wrote long-top.json");
    ck_assert_str_eq((const char *)read_whole_file(scratch_path("long-top.json")).data,
                     run_shell("$STACKDIVE top long.etl --format json --unlimited").out);
    screen_quit();
}
END_TEST

START_TEST(nothing_is_copied_written_or_remembered_from_an_excerpt)
{
    open_partial((struct screen_setup){ 0 }, "");
    screen_keys("k y");
    screen_wait("This screen is partial");
    screen_keys("k");
    screen_wait_gone("This screen is partial");
    screen_keys("Y");
    screen_wait("This screen is partial");
    screen_keys("w Enter Enter");
    screen_wait("Esc cancel");
    screen_wait_gone("write to");
    screen_keys("Escape");
    screen_wait("cancelled");
    assert_lacks(screen_read(SCREEN_SENT), "\033]52");
    screen_quit();

    assert_unwritten("long-tree.txt");
    held_viewer_start((struct screen_setup){ 0 }, 0, "long.etl");
    screen_keys("R");
    screen_wait("No earlier place");
    screen_quit();
}
END_TEST

static const struct {
    const char *keys, *answer;
} WISHES[] = {
    { "5", "Shop.SoldOut" },         { "8", "50,000" },
    { "X", "Shop.Price" },           { "0", "In this trace" },
    { "f Rare Enter", "Shop.Rare" }, { "f --source Space exceptions Enter", "Shop.SoldOut" },
};

START_TEST(what_an_excerpt_cannot_answer_waits_for_the_whole)
{
    open_partial((struct screen_setup){ 0 }, "");
    screen_keys(WISHES[_i].keys);
    screen_wait_gone("Until all is read");
    assert_contains(screen_wait("Esc cancel"), "partial");

    held_viewer_release();
    screen_wait_gone("partial");
    screen_wait_gone("Esc cancel");
    screen_wait(WISHES[_i].answer);
}
END_TEST

static const char *const WHOLE_OPENINGS[] = { "--baseline long.etl", "--view info",
                                              "--frame '*Rare*'", "--source any" };

/* Only the reading behind an excerpt is held, so these open at once. */
START_TEST(some_openings_take_no_excerpt)
{
    long_trace("long.etl", XCA_NONE, false);
    held_viewer_start((struct screen_setup){ 0 }, 48,
                      test_format("long.etl %s", WHOLE_OPENINGS[_i]));
    screen_wait("q quit");
    assert_lacks(screen_read(SCREEN_SENT), "partial");
    screen_quit();
}
END_TEST

START_TEST(a_small_file_is_never_partial)
{
    long_trace("long.etl", XCA_NONE, false);
    assert_contains(screen_open("long.etl"), "50,000");
    assert_lacks(screen_read(SCREEN_SENT), "partial");
    screen_quit();
}
END_TEST

START_TEST(the_viewer_ends_if_the_whole_cannot_be_read)
{
    open_partial((struct screen_setup){ 0 }, "");
    ck_assert_int_eq(unlink(scratch_path("long.etl")), 0);
    held_viewer_release();

    struct run run = screen_ending();
    ck_assert_int_ne(run.status, 0);
    assert_contains(run.err, "long.etl");
    ck_assert(screen_is_restored());
}
END_TEST

Suite *partial_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("partial", &tests);
    tcase_add_loop_test(tests, an_untouched_screen_ends_as_that_of_a_whole_read, 0,
                        COUNT_OF(OPENINGS));
    tcase_add_test(tests, cursor_folds_view_and_typed_text_stay_as_it_refines);
    tcase_add_test(tests, a_finer_excerpt_comes_before_the_whole);
    tcase_add_test(tests, an_excerpt_with_too_few_samples_is_not_shown);
    tcase_add_test(tests, a_file_is_written_from_the_whole);
    tcase_add_test(tests, nothing_is_copied_written_or_remembered_from_an_excerpt);
    tcase_add_loop_test(tests, what_an_excerpt_cannot_answer_waits_for_the_whole, 0,
                        COUNT_OF(WISHES));
    tcase_add_loop_test(tests, some_openings_take_no_excerpt, 0, COUNT_OF(WHOLE_OPENINGS));
    tcase_add_test(tests, a_small_file_is_never_partial);
    tcase_add_test(tests, the_viewer_ends_if_the_whole_cannot_be_read);
    return suite;
}
