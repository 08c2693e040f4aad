/* The viewer on a running process, and the screen that offers one. */
#include "tests/support/fake_runtime.h"
#include "tests/support/screen.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static struct fake_runtime attach(const char *options)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    screen_open(test_format("--pid %s --frame Shop.Work %s", runtime.id, options));
    screen_wait_cursor("Shop.Work");
    return runtime;
}

/* The test's time-out ends this wait. */
static void await_no_stream(void)
{
    while (fake_runtime_open_streams() > 0)
        usleep(2000);
}

static void await_bursts(int more)
{
    fake_runtime_await("collect Microsoft-DotNETCore-SampleProfiler",
                       fake_runtime_count("collect Microsoft-DotNETCore-SampleProfiler") + more);
}

static const char *save(const char *name)
{
    screen_keys("w");
    screen_wait_cursor("nettrace");
    screen_keys("Enter C-u");
    screen_type(test_format("%s\r", name));
    screen_wait(test_format("Wrote %s.", name));
    return scratch_path(name);
}

START_TEST(a_process_is_shown_by_name_under_a_steady_cursor)
{
    struct fake_runtime runtime = attach("");
    const char *screen = screen_wait("duty 5% live");
    assert_contains(screen, test_format("%s shop", runtime.id));
    assert_lacks(screen, "?!?");
    assert_lacks(screen, "secret");

    screen_keys("k");
    screen_wait_cursor("Shop.Main");
    screen_keys("7");
    screen_wait("events:");
    screen_keys("1");
    screen_wait_gone("last 1 s");
    screen_wait_cursor("Shop.Main");
    screen_keys("7");
    screen_wait("events:");
    screen_keys("Y");
    screen_wait(test_format("--pid %s", runtime.id));
    screen_quit();
    await_no_stream();
    ck_assert_int_eq(fake_runtime_count("stop"), fake_runtime_count("collect"));
}
END_TEST

START_TEST(what_was_seen_is_saved_and_counts_only_the_sampled_time)
{
    attach("--duty 10");
    await_bursts(3);
    screen_keys("A");
    screen_wait("all ");
    screen_keys("P");
    screen_wait("paused");
    const char *first = save("first.nettrace");
    await_bursts(1);
    ck_assert(bytes_equal(read_whole_file(first), read_whole_file(save("second.nettrace"))));
    screen_quit();

    struct stat status;
    ck_assert(stat(first, &status) == 0 && (status.st_mode & 077) == 0);
    yajl_val bursts = STACKDIVE_JSON("events", first, "Burst", "--unlimited");
    double sampled_ms = 0;
    for (size_t i = 0; i < json_length(bursts, "rows"); i++)
        sampled_ms += json_number(bursts, test_format("rows/%zu/fields/Nanoseconds", i)) / 1e6;
    yajl_val top = STACKDIVE_JSON("top", first, "--rows", "*Shop.Work*", "--strict");
    ck_assert_double_gt(sampled_ms, 0);
    ck_assert_double_eq_tol(json_number(top, "rows/0/total"), sampled_ms, 0.01);
}
END_TEST

START_TEST(the_window_slides_and_the_duty_changes)
{
    attach("--window 500ms --duty 25");
    screen_keys("D");
    screen_wait("duty 100%");
    fake_runtime_await("collect Microsoft-DotNETCore-SampleProfiler:0x0:5,System.Threading", 1);
    screen_keys("A");
    screen_wait("all ");
    screen_wait_gone("all 1 s");
    screen_keys("A D");
    screen_wait("last 1 s, duty 1%");
    screen_quit();
}
END_TEST

static const int endings[] = { SIGHUP, SIGKILL, SIGSTOP, SIGTSTP };

START_TEST(however_the_viewer_ends_or_stops_no_stream_stays_open)
{
    struct fake_runtime runtime = attach("--duty 100");
    screen_signal(endings[_i]);
    await_no_stream();
    ck_assert_int_eq(fake_runtime_count("stop"), fake_runtime_count("collect"));
    ck_assert_int_eq(fake_runtime_end(runtime, SIGTERM), 0);
    if (endings[_i] != SIGSTOP && endings[_i] != SIGTSTP)
        return;
    screen_wait("suspended");
    screen_keys("C-j C-l");
    screen_wait("ended while stackdive was suspended");
    screen_wait("Shop.Work");
}
END_TEST

START_TEST(a_viewer_that_is_continued_attaches_again)
{
    attach("");
    screen_keys("C-z");
    screen_wait("suspended");
    await_no_stream();
    screen_keys("Enter");
    await_bursts(2);
    screen_wait("live");
    screen_wait("Shop.Work");
    screen_quit();
}
END_TEST

START_TEST(the_end_of_the_process_is_told_and_its_stacks_stay)
{
    struct fake_runtime runtime = attach("");
    fake_runtime_end(runtime, _i ? SIGKILL : SIGTERM);
    const char *screen = screen_wait("% ended");
    assert_contains(screen, _i ? "ended abruptly." : "has exited.");
    assert_contains(screen, "Shop.Work");
    assert_contains(STACKDIVE("top", save("last.nettrace")).out, "Shop.Work");
    screen_quit();
}
END_TEST

START_TEST(a_process_that_is_stopped_is_told_of_until_it_goes_on)
{
    struct fake_runtime runtime = attach("");
    kill(runtime.pid, SIGSTOP);
    screen_wait("is suspended.");
    screen_wait("Shop.Work");
    screen_wait("no answer");
    kill(runtime.pid, SIGCONT);
    screen_wait("answers again.");
    screen_quit();
}
END_TEST

static const struct {
    const char *manner, *options, *message;
    int status;
} refusals[] = {
    { "refusing", "", "refuses to be traced", 3 },
    { "babbling", "", "does not answer as a .NET runtime does", 3 },
    { "good", "--window 30", "for seconds, write 30s", 2 },
    { "good", "--duty 101", "at most 100", 2 },
};

START_TEST(a_refusal_is_one_line)
{
    struct fake_runtime runtime = fake_runtime_start(refusals[_i].manner);
    screen_start((struct screen_setup){ 0 },
                 test_format("--pid %s %s", runtime.id, refusals[_i].options));
    struct run run = screen_ending();
    ck_assert_int_eq(run.status, refusals[_i].status);
    assert_contains(run.err, refusals[_i].message);
    ck_assert_str_eq(strchr(run.err, '\n'), "\n");
    ck_assert(screen_is_restored());
}
END_TEST

/* The list may hold the processes of others, which must not be opened. */
static void move_up_to(const char *text)
{
    screen_keys("G");
    const char *row = screen_wait_cursor("last.folded");
    while (!strstr(row, text)) {
        screen_keys("k");
        screen_wait_at(SCREEN_CURSOR, row, false, __FILE__, __LINE__);
        row = screen_wait_cursor(" ");
    }
}

START_TEST(without_arguments_it_offers_processes_and_traces)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    run_shell("mkdir here; echo 'main;parse 3' >here/first.folded; echo 'a 1' >here/last.folded");
    screen_start((struct screen_setup){ .folder = "here" }, "");
    screen_wait("2 traces in this folder");
    move_up_to(_i ? test_format(" %s ", runtime.id) : "first.folded");
    ck_assert_int_eq(fake_runtime_count("connection"), 0);
    screen_keys("Enter");
    screen_wait(_i ? "Shop.Main" : "parse");
    screen_keys("q");
    screen_wait_cursor(_i ? runtime.id : "first.folded");
    screen_quit();
}
END_TEST

Suite *attach_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("attach", &tests);
    tcase_add_test(tests, a_process_is_shown_by_name_under_a_steady_cursor);
    tcase_add_test(tests, what_was_seen_is_saved_and_counts_only_the_sampled_time);
    tcase_add_test(tests, the_window_slides_and_the_duty_changes);
    tcase_add_loop_test(tests, however_the_viewer_ends_or_stops_no_stream_stays_open, 0,
                        COUNT_OF(endings));
    tcase_add_test(tests, a_viewer_that_is_continued_attaches_again);
    tcase_add_loop_test(tests, the_end_of_the_process_is_told_and_its_stacks_stay, 0, 2);
    tcase_add_test(tests, a_process_that_is_stopped_is_told_of_until_it_goes_on);
    tcase_add_loop_test(tests, a_refusal_is_one_line, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, without_arguments_it_offers_processes_and_traces, 0, 2);
    return suite;
}
