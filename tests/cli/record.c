/* `record` on a command, with shell scripts and fake runtimes in the place of .NET programs. */
#include "tests/support/fake_runtime.h"
#include "tests/support/support.h"
#include "tests/support/wpa_samples.h"

#include <stdlib.h>
#include <sys/stat.h>

/*
 * In the script, `become TEXT [MANNER]` turns into a runtime whose trace has that text as its
 * command line, and `trace TEXT` runs one as a child.
 */
static void make_program(const char *name, const char *body)
{
    const char *path =
        scratch_text(name, test_format("#!/bin/sh\n"
                                       "become() { FAKE_RUNTIME_COMMAND=$1 exec %s; }\n"
                                       "trace() { (become \"$@\"); }\n"
                                       "%s\n",
                                       fake_runtime_command("${2:-brief}"), body));
    ck_assert_int_eq(chmod(path, 0700), 0);
}

static void assert_is_trace_of(const char *name, const char *command_line)
{
    assert_contains(run_shell("tr -cd ' -~' <%s", name).out, command_line);
}

static const char *content_of(const char *name)
{
    return (const char *)read_whole_file(scratch_path(name)).data;
}

static const char *listing(void)
{
    return run_shell("ls -A | grep -i -e nettrace -e stackdive- | tr '\\n' ' '").out;
}

static struct run record_providers_of(const char *options)
{
    make_program("app", "become app");
    scratch_text("app.wprp", wpa_sample(SAMPLE_WPRP));
    return run_shell("\"$STACKDIVE\" record %s -- ./app", options);
}

START_TEST(by_default_it_records_samples_and_the_runtime)
{
    struct run run = record_providers_of("");
    ck_assert_int_eq(run.status, 0);
    assert_contains(fake_runtime_log(), "collect Microsoft-DotNETCore-SampleProfiler:0x0:5,"
                                        "Microsoft-Windows-DotNETRuntime:0x4004003C01D:5");
    assert_contains(run.err, "wrote app.nettrace");
    ck_assert_str_eq(listing(), "app.nettrace ");
}
END_TEST

START_TEST(a_wprp_gives_the_providers_and_the_rest_is_named)
{
    struct run run = record_providers_of("--wprp app.wprp");
    assert_contains(
        fake_runtime_log(),
        "collect Microsoft-DotNETCore-SampleProfiler:0x0:5,StackDive-Demo:0xFFFFFFFFFFFFFFFF:4,"
        "Microsoft-Windows-DotNETRuntime:0x40008010:5 rundown");
    assert_contains(run.err, "App.Verbose.File");
    assert_contains(run.err, "kernel events: ProcessThread, CSwitch, WDFDPC\n");
    assert_contains(run.err, "providers: Contoso-Shell");
}
END_TEST

START_TEST(a_profile_can_be_chosen_and_added_to)
{
    struct run run =
        record_providers_of("--wprp 'app.wprp!App.Light' --provider '*Mine:f0:warning:a=b:c'");
    assert_contains(fake_runtime_log(),
                    "collect StackDive-Demo:0xFFFFFFFFFFFFFFFF:4,Mine:0xF0:3:a=b:c rundown");
    assert_contains(run.err, "no samples");
}
END_TEST

START_TEST(a_named_provider_replaces_a_default_one)
{
    record_providers_of("--provider default,microsoft-windows-dotnetruntime:1:4");
    assert_contains(fake_runtime_log(),
                    "SampleProfiler:0x0:5,Microsoft-Windows-DotNETRuntime:0x1:4,");
}
END_TEST

static const struct {
    const char *options, *message;
    int status;
} refusals[] = {
    { "--provider A:xyz", "not hexadecimal", 2 },
    { "--provider A:1:9", "not from 0 to 5", 2 },
    { "--provider :1", "needs NAME", 2 },
    { "--provider 11111111-1111-1111-1111-111111111111", "does not take a GUID", 2 },
    { "--wprp 'app.wprp!Other'", "there are: App.Light.File, App.Verbose.File", 2 },
    { "--wprp absent.wprp", "absent.wprp", 3 },
    { "-o .", "plain file", 2 },
    { "-o $(printf %0300d 0)", "0: cannot write: ", 3 },
    { "-o app", "app: is an input", 2 },
    { "-o app --force", "app: is an input", 2 },
    { "--wprp app.wprp -o app.wprp", "app.wprp: is an input", 2 },
    { "-o absent/x.nettrace", "cannot write there", 3 },
};

START_TEST(bad_options_are_refused_before_the_program_runs)
{
    struct run run = record_providers_of(refusals[_i].options);
    ck_assert_int_eq(run.status, refusals[_i].status);
    assert_contains(run.err, refusals[_i].message);
    ck_assert_str_eq(listing(), "");
}
END_TEST

START_TEST(a_program_must_be_named)
{
    ck_assert_int_eq(STACKDIVE("record").status, 2);
    ck_assert_int_eq(STACKDIVE("record", "--").status, 2);
}
END_TEST

START_TEST(arguments_streams_and_status_pass_through_untouched)
{
    make_program("app", "cd /; trace moved; printf '[%s]' \"$@\"; cat; exit 42");
    struct run run =
        run_shell("echo in | \"$STACKDIVE\" record -o t.nettrace -- ./app '$HOME; *' '' --help");
    ck_assert_int_eq(run.status, 42);
    ck_assert_str_eq(run.out, "[$HOME; *][][--help]in\n");
    assert_is_trace_of("t.nettrace", "moved");
}
END_TEST

START_TEST(a_child_process_gets_a_trace_of_its_own)
{
    make_program("helper", "echo $$; become \"larger$(printf %020000d 0)\"");
    make_program("app", "./helper; become parent");
    struct run run = run_shell("\"$STACKDIVE\" record -o t.nettrace -- ./app");
    assert_is_trace_of("t.nettrace", "parent");
    const char *child = test_format("t.%ld.nettrace", strtol(run.out, NULL, 10));
    assert_is_trace_of(child, "larger");
    assert_contains(run.err, test_format("wrote %s, the trace of shop\n", child));
}
END_TEST

START_TEST(behind_a_launcher_the_largest_trace_is_taken)
{
    make_program("helper", "trace \"$1\"");
    make_program("app", "./helper s; ./helper largest$(printf %020000d 0); ./helper m");
    assert_contains(run_shell("\"$STACKDIVE\" record -- ./app").err, "taking the largest");
    assert_is_trace_of("app.nettrace", "largest");
}
END_TEST

START_TEST(no_trace_is_an_error_and_spares_the_old_file)
{
    make_program("app", "true");
    scratch_text("app.nettrace", "old");
    struct run run = run_shell("\"$STACKDIVE\" record -- ./app");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "./app wrote no trace");
    ck_assert_str_eq(content_of("app.nettrace"), "old");
    ck_assert_str_eq(listing(), "app.nettrace ");
}
END_TEST

START_TEST(what_cannot_be_run_is_not_given_to_a_shell)
{
    ck_assert_int_eq(chmod(scratch_text("app", "echo ran\n"), 0700), 0);
    struct run run = run_shell("\"$STACKDIVE\" record -- ./app");
    ck_assert_int_eq(run.status, 126);
    ck_assert_str_eq(run.out, "");
    ck_assert_int_eq(run_shell("\"$STACKDIVE\" record -- 'echo ran'").status, 127);
    ck_assert_str_eq(listing(), "");
}
END_TEST

static const char *const signal_names[] = { "TERM", "HUP", "INT", "USR1" };

START_TEST(a_signal_reaches_the_program_which_may_finish_its_trace)
{
    make_program("app", test_format("trap 'trace finished; exit 7' %s; kill -s %s $PPID\n"
                                    "for i in $(seq 200); do sleep 0.05; done",
                                    signal_names[_i], signal_names[_i]));
    ck_assert_int_eq(run_shell("env --default-signal \"$STACKDIVE\" record -- ./app").status, 7);
    assert_is_trace_of("app.nettrace", "finished");
}
END_TEST

START_TEST(a_killed_program_keeps_its_partial_trace)
{
    make_program(
        "app",
        "(until grep -qs closed .runtime-log; do sleep 0.02; done; sleep 0.2; kill -s KILL $$) &\nbecome part good");
    struct run run = run_shell("\"$STACKDIVE\" record -- ./app");
    ck_assert_int_eq(run.status, 128 + 9);
    assert_contains(run.err, "ended by signal 9");
    assert_contains(run.err, "(shop) ended abruptly");
    assert_contains(STACKDIVE("top", scratch_path("app.nettrace")).out, "Shop.Work");
}
END_TEST

START_TEST(what_a_dying_runtime_printed_is_passed_on_and_told)
{
    make_program("app", "echo before; become app crashing");
    struct run run = run_shell("$STACKDIVE record ./app 2>&1");
    const char *quoted =
        "printed \"Unhandled exception. System.IO.IOException: no stock\" at Shop.Work";
    ck_assert_int_eq(run.status, 128 + 6);
    assert_contains(run.out, "before\nUnhandled exception. System.IO.IOException: no stock\n   at");
    assert_contains(run.out, quoted);
    struct run listed = STACKDIVE("exceptions", scratch_path("app.nettrace"), "--format", "json");
    assert_contains(listed.err, quoted);
    ck_assert_str_eq(json_text(json_of(listed), "rows/0/type"), "System.IO.IOException");
    ck_assert_str_eq(json_text(json_of(listed), "rows/0/status"), "Incomplete");
    assert_contains(STACKDIVE("summary", scratch_path("app.nettrace")).out,
                    "Unhandled IOException, thrown in Shop.Work: no stock");
    ck_assert_str_eq(listing(), "app.nettrace ");
}
END_TEST

START_TEST(what_outlives_the_command_is_let_go_and_can_start_programs)
{
    make_program("app", "become server good & echo $! >server\n"
                        "(read line <go; trace late; echo >done) &\n"
                        "until grep -qs sampled .runtime-log; do sleep 0.02; done");
    struct run run =
        run_shell("mkfifo go done; TMPDIR=$PWD $STACKDIVE record ./app >log 2>&1; cat log");
    assert_contains(run.out, "has left processes running");
    assert_contains(STACKDIVE("top", scratch_path("app.nettrace")).out, "Shop.Work");
    ck_assert_int_eq(fake_runtime_open_streams(), 0);

    int traced = fake_runtime_count("collect");
    run_shell("echo >go; read line <done; kill $(cat server)");
    ck_assert_int_eq(fake_runtime_count("resumed"), 2);
    ck_assert_int_eq(fake_runtime_count("collect"), traced);
    run_shell("while ls -d stackdive-*; do sleep 0.02; done");
}
END_TEST

START_TEST(diagnostics_that_are_off_are_turned_on_but_not_the_debugger)
{
    struct run run = run_shell("DOTNET_EnableDiagnostics=0 $STACKDIVE record env");
    assert_contains(run.out, "DOTNET_EnableDiagnostics=1\n");
    assert_contains(run.out, "DOTNET_EnableDiagnostics_Debugger=0\n");
    assert_lacks(run_shell("$STACKDIVE record env").out, "_Debugger");
}
END_TEST

START_TEST(a_closed_pipe_leaves_the_trace_in_place_and_no_folder)
{
    make_program("app", "trace whole; trap '' PIPE; while echo >&2; do :; done; kill $$");
    run_shell("$STACKDIVE record ./app 2>&1 | true");
    ck_assert_str_eq(listing(), "app.nettrace ");
}
END_TEST

static unsigned mode_of(const char *name)
{
    struct stat status;
    ck_assert_int_eq(stat(scratch_path(name), &status), 0);
    return status.st_mode & 0777;
}

START_TEST(earlier_traces_are_kept_and_new_ones_are_private)
{
    make_program("helper", "echo earlier >t.$$.nettrace; echo $$; become child");
    make_program("app", "./helper; become \"$1\"");
    run_shell("umask 022; $STACKDIVE record -o t.nettrace ./app first");
    struct run run = run_shell("umask 022; $STACKDIVE record -o t.nettrace ./app second");
    const char *child = test_format("t.%ld.nettrace", strtol(run.out, NULL, 10));

    assert_contains(run.err, "kept the earlier t.nettrace as t.nettrace.old");
    assert_is_trace_of("t.nettrace", "second");
    assert_is_trace_of("t.nettrace.old", "first");
    assert_is_trace_of(child, "child");
    ck_assert_str_eq(content_of(test_format("%s.old", child)), "earlier\n");
    ck_assert_uint_eq(mode_of("t.nettrace"), 0600);
    ck_assert_uint_eq(mode_of(child), 0600);
}
END_TEST

START_TEST(a_trace_that_cannot_be_kept_is_not_replaced)
{
    make_program("app", "trace new");
    struct run run = run_shell("echo earlier >t; mkdir t.old; $STACKDIVE record -o t ./app");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "t was not replaced; the trace is in ");
    ck_assert_str_eq(content_of("t"), "earlier\n");
    assert_is_trace_of("$(echo .stackdive-*/*)", "new");
}
END_TEST

static const char *const programs_at_stake[][2] = {
    { "PATH=bin:$PATH $STACKDIVE record --force -o bin/app -- app", "bin/app: is an input" },
    { "$STACKDIVE record --force -o bin/app.dll -- bin/app", "bin/app.dll: is an input" },
    { "cp bin/app host; $STACKDIVE record --force -o bin/app.dll -- ./host exec bin/app.dll",
      "bin/app.dll: is an input" },
    { "cp bin/app t.old; echo x >t; $STACKDIVE record --force -o t ./t.old", "t.old: is an input" },
    { "cp bin/app other; $STACKDIVE record -o other bin/app", "other: is a program" },
    { "echo BSJB >pdb; $STACKDIVE record -o pdb bin/app", "pdb: is a PDB" },
};

START_TEST(no_program_is_written_over)
{
    scratch_text("bin/app.dll", "MZ");
    make_program("bin/app", "trace new; echo ran");
    struct run run = run_shell("%s", programs_at_stake[_i][0]);
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, programs_at_stake[_i][1]);
    ck_assert_str_eq(run.out, "");
}
END_TEST

START_TEST(force_replaces_what_is_not_the_program)
{
    make_program("app", "trace new");
    ck_assert_str_eq(run_shell("echo BSJB >t; $STACKDIVE record --force -o t ./app; cat t.old").out,
                     "BSJB\n");
    assert_is_trace_of("t", "new");
}
END_TEST

START_TEST(behind_the_sdk_the_trace_is_that_of_the_users_program)
{
    static const char *const cases[][2] = {
        { "./dotnet run", "app.dll" },
        { "sh -c './dotnet run; true'", "app.dll" },
        { "./dotnet build", "dotnet.dll" },
    };
    make_program("app", "become '/a/app /a/app.dll'");
    make_program("csc", "become \"/d/dotnet /d/sdk/10.0.401/Roslyn/csc.dll $(printf %020000d 0)\"");
    make_program("dotnet", "./csc; ./app; become '/d/dotnet /d/sdk/10.0.401/dotnet.dll run'");
    ck_assert_int_eq(run_shell("$STACKDIVE record -o t -- %s", cases[_i][0]).status, 0);
    assert_is_trace_of("t", cases[_i][1]);
    ck_assert_str_eq(run_shell("set -- t.*.nettrace; echo $#").out, "2\n");
}
END_TEST

START_TEST(an_event_source_that_wrote_nothing_gets_a_warning)
{
    make_program("app", "become app");
    assert_lacks(run_shell("$STACKDIVE record --provider default,Shop ./app").err, "warning");
    assert_contains(run_shell("$STACKDIVE record --provider default,shop ./app").err,
                    "app.nettrace has no event of shop;");
}
END_TEST

Suite *record_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("record", &tests);
    tcase_add_test(tests, by_default_it_records_samples_and_the_runtime);
    tcase_add_test(tests, a_wprp_gives_the_providers_and_the_rest_is_named);
    tcase_add_test(tests, a_profile_can_be_chosen_and_added_to);
    tcase_add_test(tests, a_named_provider_replaces_a_default_one);
    tcase_add_loop_test(tests, bad_options_are_refused_before_the_program_runs, 0,
                        COUNT_OF(refusals));
    tcase_add_test(tests, a_program_must_be_named);
    tcase_add_test(tests, arguments_streams_and_status_pass_through_untouched);
    tcase_add_test(tests, a_child_process_gets_a_trace_of_its_own);
    tcase_add_test(tests, behind_a_launcher_the_largest_trace_is_taken);
    tcase_add_test(tests, no_trace_is_an_error_and_spares_the_old_file);
    tcase_add_test(tests, what_cannot_be_run_is_not_given_to_a_shell);
    tcase_add_loop_test(tests, a_signal_reaches_the_program_which_may_finish_its_trace, 0,
                        COUNT_OF(signal_names));
    tcase_add_test(tests, a_killed_program_keeps_its_partial_trace);
    tcase_add_test(tests, what_a_dying_runtime_printed_is_passed_on_and_told);
    tcase_add_test(tests, what_outlives_the_command_is_let_go_and_can_start_programs);
    tcase_add_test(tests, diagnostics_that_are_off_are_turned_on_but_not_the_debugger);
    tcase_add_test(tests, a_closed_pipe_leaves_the_trace_in_place_and_no_folder);
    tcase_add_test(tests, earlier_traces_are_kept_and_new_ones_are_private);
    tcase_add_test(tests, a_trace_that_cannot_be_kept_is_not_replaced);
    tcase_add_loop_test(tests, no_program_is_written_over, 0, COUNT_OF(programs_at_stake));
    tcase_add_test(tests, force_replaces_what_is_not_the_program);
    tcase_add_loop_test(tests, behind_the_sdk_the_trace_is_that_of_the_users_program, 0, 3);
    tcase_add_test(tests, an_event_source_that_wrote_nothing_gets_a_warning);
    return suite;
}
