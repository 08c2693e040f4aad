/* `ps` and --pid. Every process that is attached to is one that the test has started. */
#include "tests/support/fake_runtime.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Starts a recording of the runtime in the background of a shell, as $!, and waits for samples. */
static const char *recording_of(struct fake_runtime runtime)
{
    return test_format("\"$STACKDIVE\" record --pid %s -o t &\n"
                       "until grep -qs sampled .runtime-log; do sleep 0.02; done",
                       runtime.id);
}

static void assert_has_names(const char *file)
{
    assert_contains(STACKDIVE("top", scratch_path(file)).out, "Shop.Work");
}

/* A keeper may outlive us by a moment, in which its own temporary file may have a name. */
static const char *leftovers(void)
{
    enum { MOST_LOOKS = 200 };
    const char *names;
    for (int looks = 0;
         *(names = run_shell("ls -d .stackdive-* *.nettrace t").out) == '.' && looks < MOST_LOOKS;
         looks++)
        usleep(10 * 1000);
    return names;
}

static yajl_val listed(const char *json, pid_t pid)
{
    yajl_val all = json_parse(json);
    for (size_t i = 0; i < json_length(all, "rows"); i++)
        if (json_number(all, test_format("rows/%zu/pid", i)) == pid)
            return json_at(all, test_format("rows/%zu", i));
    return NULL;
}

START_TEST(ps_lists_runtimes_without_their_arguments_and_connects_to_none)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    const char *plain = STACKDIVE("ps", "--format", "json").out;
    ck_assert_str_eq(json_text(listed(plain, runtime.pid), "name"), "shop");
    ck_assert_str_eq(test_format("%s\n", json_text(listed(plain, runtime.pid), "user")),
                     run_shell("id -un").out);
    ck_assert_ptr_null(listed(plain, getpid()));
    assert_lacks(plain, "secret");
    assert_lacks(STACKDIVE("ps").out, "secret");
    assert_contains(STACKDIVE("ps", "shop", "--arguments").out, "shop --password=secret");
    ck_assert_int_eq(fake_runtime_count("connection"), 0);

    /* Its socket's file stays behind. */
    fake_runtime_end(runtime, SIGKILL);
    ck_assert_ptr_null(listed(STACKDIVE("ps", "--format", "json").out, runtime.pid));
}
END_TEST

START_TEST(a_recording_has_names_of_methods_and_threads_and_is_private)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    struct run run = run_shell("umask 022; $STACKDIVE record --pid %s --duration 0.1s", runtime.id);
    ck_assert_int_eq(run.status, 0);
    ck_assert_str_eq(leftovers(), "shop.nettrace\n");
    ck_assert_int_eq(fake_runtime_open_streams(), 0);
    assert_contains(fake_runtime_log(), "System.Runtime:0x0:4:EventCounterIntervalSec=1 rundown\n");

    const char *path = scratch_path("shop.nettrace");
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0600);
    ck_assert_int_eq(STACKDIVE("info", path, "--strict").status, 0);
    assert_contains(STACKDIVE("events", path, "ThreadCpu").out, "Order worker");
    ck_assert_int_eq(fake_runtime_end(runtime, SIGTERM), 0);
}
END_TEST

static const char *const endings[] = { "INT", "TERM", "HUP" };

START_TEST(a_signal_ends_the_recording_with_its_rundown)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    struct run run = run_shell("%s; kill -s %s $!; wait $!", recording_of(runtime), endings[_i]);
    ck_assert_int_eq(run.status, 0);
    assert_contains(STACKDIVE("tree", scratch_path("t"), "--thread", "Order*", "--strict").out,
                    "Shop.Work");
    ck_assert_int_eq(fake_runtime_open_streams(), 0);
}
END_TEST

START_TEST(the_stream_is_stopped_when_stackdive_is_killed)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    run_shell("%s; kill -s KILL $!", recording_of(runtime));
    fake_runtime_await("stop", 1);
    while (fake_runtime_open_streams() > 0)
        usleep(10 * 1000);
    ck_assert_int_eq(fake_runtime_end(runtime, SIGTERM), 0);
}
END_TEST

START_TEST(the_stream_is_stopped_while_stackdive_is_suspended)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    /* A second stream for names comes and goes, so only the count of those still open tells. */
    struct run run = run_shell(
        "%s; kill -s STOP $!\n"
        "until [ $(grep -c collect .runtime-log) = $(grep -c closed .runtime-log) ]; do sleep 0.02; "
        "done\nkill -s CONT $!; wait $!",
        recording_of(runtime));
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "stackdive was suspended, so it stopped tracing process ");
    assert_has_names("t");
}
END_TEST

START_TEST(a_full_disk_stops_the_stream_and_keeps_what_fitted)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    struct run run = run_shell("ulimit -f 8; $STACKDIVE record --pid %s -o t", runtime.id);
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "cannot write the trace of process ");
    ck_assert_int_eq(fake_runtime_open_streams(), 0);
    assert_contains(STACKDIVE("events", scratch_path("t"), "--count").out, "Thread/Sample");
}
END_TEST

START_TEST(a_target_that_exits_ends_the_recording)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    struct run run = run_shell("%s; kill %s; wait $!", recording_of(runtime), runtime.id);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.err, "(shop) has exited");
    assert_has_names("t");
}
END_TEST

static const char *const mishaps[][2] = { { "KILL", "(shop) ended abruptly" },
                                          { "STOP", "(shop) is suspended" } };

START_TEST(a_target_that_dies_or_freezes_keeps_the_names_of_an_earlier_rundown)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    /* The second rundown begins only after the first has been kept. */
    struct run run =
        run_shell("%s; until [ $(grep -c Nothing .runtime-log) -ge 2 ]; do sleep 0.02; "
                  "done; kill -s %s %s; [ %d = 0 ] || kill $!; wait $!",
                  recording_of(runtime), mishaps[_i][0], runtime.id, _i);
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, mishaps[_i][1]);
    assert_has_names("t");

    struct run gate = STACKDIVE("exceptions", scratch_path("t"), "--fail-if", "time_ms > 0");
    ck_assert_int_eq(gate.status, 3);
    assert_contains(gate.err, mishaps[_i][1]);
}
END_TEST

static void assert_refused(const char *id, const char *message)
{
    static const char *const commands[] = { "record", "summary" };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct run run = run_shell("$STACKDIVE %s --pid %s", commands[i], id);
        ck_assert_int_eq(run.status, 3);
        assert_contains(run.err, message);
        ck_assert_ptr_eq(strchr(run.err, '\n'), run.err + strlen(run.err) - 1);
        ck_assert_str_eq(leftovers(), "");
    }
}

static const char *const misbehaviours[][2] = {
    { "stale", "the socket is stale" },
    { "refusing", "refuses to be traced (error 0x80004005)" },
    { "babbling", "does not answer as a .NET runtime does" },
};

START_TEST(a_runtime_that_misbehaves_gets_one_line)
{
    assert_refused(fake_runtime_start(misbehaviours[_i][0]).id, misbehaviours[_i][1]);
}
END_TEST

START_TEST(what_is_no_runtime_gets_one_line)
{
    assert_refused("2147483000", "there is no process 2147483000");
    assert_refused(test_format("%d", getpid()), "is not a .NET process");
}
END_TEST

START_TEST(a_silent_runtime_can_be_given_up)
{
    struct run run = run_shell("$STACKDIVE record --pid %s &\n"
                               "until grep -qs connection .runtime-log; do sleep 0.02; done\n"
                               "kill $!; wait $!",
                               fake_runtime_start("silent").id);
    ck_assert_int_ne(run.status, 0);
    ck_assert_str_eq(leftovers(), "");
}
END_TEST

START_TEST(a_planted_socket_is_sent_nothing)
{
    struct fake_runtime named = fake_runtime_start("good"), other = fake_runtime_start("good");
    ck_assert_int_eq(unlink(named.socket_path), 0);
    ck_assert_int_eq(symlink(other.socket_path, named.socket_path), 0);
    assert_refused(named.id, named.id);
    ck_assert_int_eq(fake_runtime_count("connection"), 0);

    ck_assert_int_eq(rename(other.socket_path, named.socket_path), 0);
    assert_refused(named.id, "on which another process listens");
    ck_assert_int_eq(fake_runtime_count("collect"), 0);
}
END_TEST

START_TEST(a_report_takes_a_process_in_place_of_its_file)
{
    struct fake_runtime runtime = fake_runtime_start("good");
    struct run run = run_shell("$STACKDIVE top --pid %s --duration 5m Work &\n"
                               "until grep -qs sampled .runtime-log; do sleep 0.02; done\n"
                               "kill -s INT $!; wait $!",
                               runtime.id);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.out, "Shop.Work");
    assert_lacks(run.out, "Shop.Wait");

    struct run summary = STACKDIVE("--pid", runtime.id, "summary", "--duration", "100ms");
    assert_contains(summary.out, test_format("process %s (shop)", runtime.id));
    assert_lacks(summary.out, "secret");
    ck_assert_int_eq(fake_runtime_open_streams(), 0);
}
END_TEST

START_TEST(threads_have_the_names_and_cpu_times_that_the_system_gives)
{
    struct fake_runtime runtime = fake_runtime_start("spinning");
    yajl_val worker = STACKDIVE_JSON("threads", "--pid", runtime.id, "--rows", "Order*");
    ck_assert_str_eq(json_text(worker, "rows/0/name"), "Order worker");
    assert_contains(json_text(worker, "rows/0/frame"), "Shop.Work");
    /* The sampler claims that it runs all the time, but it sleeps. */
    ck_assert_double_gt(json_number(worker, "rows/0/total_ms"), 0);
    ck_assert_double_eq(json_number(worker, "rows/0/cpu_ms"), 0);
    assert_lacks(fake_runtime_log(), "System.Runtime");

    yajl_val spinner = STACKDIVE_JSON("threads", "--pid", runtime.id, "--thread", runtime.id);
    ck_assert_double_gt(json_number(spinner, "rows/0/cpu_ms"), 0);
}
END_TEST

static const char *const misuses[][2] = {
    { "top a.txt --pid 1", "--pid takes the place of a file" },
    { "top a.txt --duration 1s", "--duration is for --pid" },
    { "top --pid 1 --duration 0", "must be more than 0" },
    { "top --pid 1 --duration 5h", "alone or with ms, s or m" },
    { "exceptions --pid 1 --follow", "--follow is for files" },
    { "record --pid 1 -- true", "not both" },
    { "diff --pid 1", "diff needs two" },
    { "ps --pid 1", "--pid has no meaning for ps" },
};

START_TEST(options_that_do_not_go_together_are_refused)
{
    scratch_text("a.txt", "main 1\n");
    /* No process has this id, in case a check should fail. */
    struct run run =
        run_shell("$STACKDIVE $(echo '%s' | sed 's/pid 1/pid 2147483000/')", misuses[_i][0]);
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, misuses[_i][1]);
}
END_TEST

START_TEST(a_time_may_have_a_unit)
{
    const char *demo = project_path("data/demo.nettrace");
    const char *plain = STACKDIVE("top", demo, "--start", "250", "--end", "375").out;
    ck_assert_str_eq(STACKDIVE("top", demo, "--start", "250ms", "--end", "0.375s").out, plain);
    ck_assert_str_eq(STACKDIVE("top", demo, "--start", "0.25s", "--end", "0.00625m").out, plain);
    ck_assert_str_ne(STACKDIVE("top", demo).out, plain);
}
END_TEST

START_TEST(a_process_in_a_container_is_found_by_its_outer_id)
{
    const char *container = "unshare --map-root-user --pid --kill-child --mount-proc";
    if (run_shell("%s true", container).status != 0) {
        puts("skipped a container: unshare is not allowed");
        return;
    }
    struct run run = run_shell(
        "%s %s &\nuntil grep -qs listening .runtime-log; do sleep 0.02; done\n"
        "read pid </proc/$!/task/$!/children; $STACKDIVE ps | grep -c \"^ *$pid \"\n"
        "$STACKDIVE tree --pid $pid --duration 200ms --thread 'Order worker'; kill -s KILL $!",
        container, fake_runtime_command("good"));
    ck_assert_int_eq(run.out[0], '1');
    assert_contains(run.out, "Shop.Work");
}
END_TEST

/* MSBuild is a .NET program that is there wherever the SDK is, and can be made to wait. */
START_TEST(a_real_runtime_is_launched_and_attached_to)
{
    const char *find = "dotnet --list-sdks | sed -n '$s/\\(.*\\) \\[\\(.*\\)\\]/\\2\\/\\1/p'";
    if (!*run_shell("%s", find).out) {
        puts("skipped a real runtime: there is no .NET SDK");
        return;
    }
    scratch_text("wait.proj", "<Project><Target Name='Wait'><Exec Command='echo &gt;ready; read x "
                              "&lt;go'/></Target></Project>");
    struct run run = run_shell(
        "export TMPDIR=$PWD HOME=$PWD DOTNET_CLI_TELEMETRY_OPTOUT=1; mkfifo ready go\n"
        "$STACKDIVE record -o launched -- sh -c 'echo $$ >pid; exec \"$@\"' sh "
        "dotnet \"$(%s)/MSBuild.dll\" wait.proj >log 2>&1 &\n"
        "read x <ready; $STACKDIVE tree --pid $(cat pid) --duration 300ms --idle --unlimited\n"
        "echo >go; wait $!",
        find);
    ck_assert_int_eq(run.status, 0);
    assert_contains(run.out, "MSBuildApp.Main");
    assert_contains(STACKDIVE("info", scratch_path("launched")).out, "no lost events");
    assert_contains(STACKDIVE("top", scratch_path("launched"), "--rows", "*App.Main*").out,
                    "App.Main");
}
END_TEST

/* For a second, a thread packs for 10 to 50 ms of every 100 and reads for the rest. */
static const char *native_trace(bool has_readings)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    struct nettrace_kind reading = { "Stackdive", 1, "ThreadCpu",
                                     .fields =
                                         "Thread:u64 Cpu:u64 Ready:u64 Interval:u64 Name:string" };
    nettrace_as(trace, 100, 101);
    for (int ms = 0; ms <= 1000; ms++) {
        int packing = 10 + ms / 100 % 5 * 10, packed = 10 + (ms - 1) / 100 % 5 * 10;
        nettrace_at(trace, ms);
        if (has_readings && ms > 0 && ms % 100 == 0)
            nettrace_event(trace, reading,
                           PAYLOAD(U64(101), U64(packed * 600000), U64(packed * 400000),
                                   U64(100000000), WSTR("Archiver")),
                           NO_STACK);
        nettrace_sample(trace, false, STACK(ms % 100 < packing ? 0x1010 : 0x2010));
    }
    nettrace_rundown(trace, 144, 1, CLR_METHOD(1, 7, 0x1000, 64, "Zip", "Pack", "void  ()"));
    nettrace_rundown(trace, 144, 1, CLR_METHOD(2, 7, 0x2000, 64, "Zip", "Fetch", "void  ()"));
    nettrace_rundown(trace, 154, 1, CLR_MODULE(7, "/srv/app.dll"));
    struct buffer file = nettrace_finish(trace);
    const char *path = scratch_file("native", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

START_TEST(cpu_times_tell_native_work_from_waiting)
{
    yajl_val blind = STACKDIVE_JSON("top", native_trace(false), "--rows", "*Zip.*");
    ck_assert_double_eq_tol(json_number(blind, "rows/1/unknown"), 300, 1);

    yajl_val top =
        STACKDIVE_JSON("top", native_trace(true), "--rows", "*Zip.*", "--thread", "Archiver");
    assert_contains(json_text(top, "rows/0/name"), "Zip.Fetch");
    ck_assert_double_eq(json_number(top, "rows/0/on_cpu"), 0);
    ck_assert_double_eq(json_number(top, "rows/0/unknown"), 0);
    ck_assert_double_eq_tol(json_number(top, "rows/1/on_cpu"), 300, 1);
    /* Two fifths of that were spent waiting for a core. */
    ck_assert_double_eq_tol(
        json_number(STACKDIVE_JSON("threads", native_trace(true)), "rows/0/cpu_ms"), 180, 1);
}
END_TEST

Suite *attach_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("attach", &tests);
    tcase_add_test(tests, ps_lists_runtimes_without_their_arguments_and_connects_to_none);
    tcase_add_test(tests, a_recording_has_names_of_methods_and_threads_and_is_private);
    tcase_add_loop_test(tests, a_signal_ends_the_recording_with_its_rundown, 0, COUNT_OF(endings));
    tcase_add_test(tests, the_stream_is_stopped_when_stackdive_is_killed);
    tcase_add_test(tests, the_stream_is_stopped_while_stackdive_is_suspended);
    tcase_add_test(tests, a_full_disk_stops_the_stream_and_keeps_what_fitted);
    tcase_add_test(tests, a_target_that_exits_ends_the_recording);
    tcase_add_loop_test(tests, a_target_that_dies_or_freezes_keeps_the_names_of_an_earlier_rundown,
                        0, COUNT_OF(mishaps));
    tcase_add_loop_test(tests, a_runtime_that_misbehaves_gets_one_line, 0, COUNT_OF(misbehaviours));
    tcase_add_test(tests, what_is_no_runtime_gets_one_line);
    tcase_add_test(tests, a_silent_runtime_can_be_given_up);
    tcase_add_test(tests, a_planted_socket_is_sent_nothing);
    tcase_add_test(tests, a_report_takes_a_process_in_place_of_its_file);
    tcase_add_loop_test(tests, options_that_do_not_go_together_are_refused, 0, COUNT_OF(misuses));
    tcase_add_test(tests, threads_have_the_names_and_cpu_times_that_the_system_gives);
    tcase_add_test(tests, a_time_may_have_a_unit);
    tcase_add_test(tests, a_process_in_a_container_is_found_by_its_outer_id);
    tcase_add_test(tests, a_real_runtime_is_launched_and_attached_to);
    tcase_add_test(tests, cpu_times_tell_native_work_from_waiting);
    return suite;
}
