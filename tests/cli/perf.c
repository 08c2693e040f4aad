/* perf.data through a perf on the PATH, and what may be compared with perf's events. */
#include "tests/support/pack.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const char recording[] = "PERFILE2 and then records";
#define SAMPLE "shop 7/7 1.0: 2000000 cpu-clock:\n\t4010 work (/shop)\n\n"

/* It notes its arguments and the content of its input, and then runs `body`. */
static void install_perf(const char *body)
{
    ck_assert_int_eq(mkdir(scratch_path("bin"), 0700), 0);
    const char *script =
        test_format("#!/bin/sh\necho \"$@\" >arguments\ncat \"$3\" >input\n%s\n", body);
    ck_assert_int_eq(chmod(scratch_text("bin/perf", script), 0700), 0);
    scratch_text("perf.data", recording);
}

static struct run run_with_perf(const char *line)
{
    return run_shell("PATH=$PWD/bin:$PATH; %s", line);
}

static const char *scratch_content(const char *name)
{
    return (const char *)read_whole_file(scratch_path(name)).data;
}

static void pack_zip(const struct packed_file *files, size_t count)
{
    struct buffer zip = pack_files(PACK_ZIP, files, count);
    scratch_file("run.zip", buffer_bytes(&zip));
    buffer_free(&zip);
}

static const char *const openings[] = {
    "$STACKDIVE top perf.data",
    "cp perf.data 'a;b $(c)'; $STACKDIVE top 'a;b $(c)'",
    "$STACKDIVE top - <perf.data",
    "cat perf.data | $STACKDIVE top -",
    "gzip perf.data; $STACKDIVE top perf.data.gz",
    "$STACKDIVE top run.zip",
};

START_TEST(perf_is_given_the_recording_however_it_came)
{
    install_perf("printf '" SAMPLE "'");
    pack_zip((struct packed_file[]){ { "README", bytes_of_text("see below") },
                                     { "perf.data", bytes_of_text(recording) } },
             2);
    struct run run = run_with_perf(openings[_i]);
    ck_assert_str_eq(run.err, "");
    assert_contains(run.out, "cpu-clock: 2 ms");
    ck_assert_str_eq(scratch_content("input"), recording);
    assert_contains(scratch_content("arguments"), "+pid,+period");
}
END_TEST

START_TEST(a_recording_may_be_a_folder)
{
    install_perf("printf '" SAMPLE "'");
    struct run run =
        run_with_perf("mkdir run; mv perf.data run/data; : >run/data.0; $STACKDIVE top run");
    assert_contains(run.out, "shop!work");
    assert_contains(scratch_content("arguments"), "script -i run/. ");
}
END_TEST

START_TEST(without_perf_the_refusal_says_how_to_convert)
{
    scratch_text("perf.data", recording);
    struct run run = run_shell("PATH=$PWD $STACKDIVE top perf.data");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err,
                    "perf.data: this is perf's own binary format, and perf is not on the PATH");
    assert_contains(run.err, "perf script -i FILE");
}
END_TEST

static const struct {
    const char *body;
    const char *out, *err;
} endings[] = {
    { "echo 'bad header' >&2; exit 5", "", "perf script failed with status 5: bad header;" },
    { "printf '" SAMPLE "shop 7/7 2.0: 9000000 cpu-clock:\n\t4010 cut (/shop)\n'; kill -9 $$",
      "cpu-clock: 2 ms", "perf script was killed by signal 9; kept what came before" },
    { "yes noise | head -n 100000 >&2; echo 'the cause' >&2; exit 1", "", "noise the cause;" },
    { "exit 0", "", "holds no samples" },
};

START_TEST(a_failing_perf_is_quoted)
{
    install_perf(endings[_i].body);
    struct run run = run_with_perf("$STACKDIVE top perf.data --strict");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.out, endings[_i].out);
    assert_contains(run.err, endings[_i].err);
}
END_TEST

/* Both perf and its own child hold the named pipe open, so `cat` ends only when both are gone. */
static const char *const interruptions[][2] = {
    { "wait", "kill -TERM $!" },
    { "wait", "kill -KILL $!" },
    { "printf '" SAMPLE "'", "wait $!" },
};

START_TEST(nothing_that_perf_started_is_left_behind)
{
    install_perf(
        test_format("exec 3>alive; sleep 600 & echo started >&3; %s", interruptions[_i][0]));
    struct run run = run_with_perf(test_format(
        "mkfifo alive; $STACKDIVE top perf.data & { read word; %s; cat; echo $word, gone; } <alive",
        interruptions[_i][1]));
    assert_contains(run.out, "started, gone");
}
END_TEST

START_TEST(the_text_beside_a_recording_is_read_without_perf)
{
    pack_zip((struct packed_file[]){ { "t/perf.data", bytes_of_text(recording) },
                                     { "t/perf.data.txt", bytes_of_text(SAMPLE) } },
             2);
    struct run run = run_shell("PATH=$PWD $STACKDIVE top run.zip");
    ck_assert_str_eq(run.err, "");
    assert_contains(run.out, "shop!work");
}
END_TEST

START_TEST(a_member_that_can_be_read_wins_over_one_that_cannot)
{
    pack_zip((struct packed_file[]){ { "bad.nettrace", bytes_of_text("Nettrace\x14") },
                                     { "good.folded", bytes_of_text("main;work 3\n") } },
             2);
    struct run run = STACKDIVE("top", scratch_path("run.zip"));
    assert_contains(run.out, "3 samples");
    assert_contains(run.err, "run.zip: bad.nettrace: ");
}
END_TEST

START_TEST(a_real_recording_has_the_samples_that_perf_prints)
{
    if (run_shell("perf record -q -g -e cpu-clock -o perf.data sh -c "
                  "'i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done'")
            .status != 0) {
        puts("skipped: perf is missing, or may not record here");
        return;
    }
    double printed = strtod(run_shell("perf script -G -i perf.data | wc -l").out, NULL);
    yajl_val top = STACKDIVE_JSON("top", scratch_path("perf.data"), "--weight", "samples");
    ck_assert_double_gt(printed, 0);
    ck_assert_double_eq(json_number(top, "total"), printed);
}
END_TEST

START_TEST(a_cut_recording_is_refused)
{
    const uint8_t header[64] = {
        'P', 'E', 'R', 'F', 'I', 'L', 'E', '2', 104, [40] = 104, [48] = 96
    };
    struct run run = STACKDIVE("top", scratch_file("cut.data", bytes_of(header, sizeof header)));
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "cut or damaged: it ends at byte 64 and its records at byte 200");
}
END_TEST

START_TEST(a_zeroed_record_is_no_sample)
{
    install_perf("echo 'swapper 0/0 0.000000000: 0 cpu-clock:'");
    struct run run = run_with_perf("$STACKDIVE top perf.data");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "cut or damaged");
}
END_TEST

#define WORK "\t    4010 work (/shop)\n\t    4020 main (/shop)\n\n"

static const char *const bare_texts[][2] = {
    { "shop    77 \n" WORK "shop    77 \n" WORK,
      "Process shop (77);Thread (77);shop!main;shop!work 2\n" },
    { "io 12    77 \n" WORK, "Process io 12 (77);Thread (77);shop!main;shop!work 1\n" },
    { "#io 76/77 [001] \n" WORK, "Process #io (76);Thread (77);shop!main;shop!work 1\n" },
    { "shop    77        500 \n" WORK, "Process shop (77);Thread (77);shop!main;shop!work 500\n" },
    { "  io 1 7700      7f4010 work (/shop)\n  io 1 7700  ffff4010 work (/shop)\n",
      "Process io 1 (7700);Thread (7700);shop!work 2\n" },
};

START_TEST(text_needs_neither_times_nor_events)
{
    const char *path = scratch_text("perf.txt", bare_texts[_i][0]);
    struct run run = STACKDIVE("export", path, "--to", "folded");
    ck_assert_str_eq(run.err, "");
    ck_assert_str_eq(run.out, bare_texts[_i][1]);
    ck_assert_int_ne(STACKDIVE("top", scratch_text("a.folded", "f 1\n"), "-o", path).status, 0);
    ck_assert_str_eq(scratch_content("perf.txt"), bare_texts[_i][0]);
}
END_TEST

START_TEST(text_without_ids_is_refused_for_that)
{
    struct run run = STACKDIVE("top", scratch_text("perf.txt", "\n" WORK WORK));
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "-F must include tid");
}
END_TEST

START_TEST(a_template_is_found_without_its_arguments)
{
    static const char *const patterns[] = { "Cart.total", "Cart::total", "shop::Cart::total" };
    const char *path =
        scratch_text("perf.txt", "a 1 1.0: e:\n\t1 shop::Cart<std::pair<int, int> >::total (/a)\n");
    ck_assert_uint_eq(json_length(STACKDIVE_JSON("top", path, "--rows", patterns[_i]), "rows"), 1);
    ck_assert_int_eq(
        STACKDIVE("top", path, "--fail-if", test_format("name == %s", patterns[_i])).status, 1);
}
END_TEST

START_TEST(a_javascript_function_is_one_row_at_every_tier)
{
    const char *path = scratch_text(
        "perf.txt", "node 1 1.0: e:\n\t1 JS:*fib /my app/f.js:1:13 (/tmp/perf-1.map)\n"
                    "\t2 JS:^get size /my app/f.js:2:5 (/tmp/perf-1.map)\n"
                    "\t3 Eval:~ node:internal/main:1:1 (/tmp/perf-1.map)\n"
                    "node 1 2.0: e:\n\t4 LazyCompile:~fib /my app/f.js:1:13 (/tmp/perf-1.map)\n");
    yajl_val top = STACKDIVE_JSON("top", path, "--rows", "fib");
    ck_assert_uint_eq(json_length(top, "rows"), 1);
    ck_assert_double_eq(json_number(top, "rows/0/self"), 2);
    assert_contains(STACKDIVE("export", path, "--to", "folded").out,
                    ";(anonymous main:1);get size;fib 1");
}
END_TEST

#define HEADER "shop 7/7 1.0: 1000000 cpu-clock:"
#define LEAF "\t4010 leaf (/shop)\n"
#define STRAY "\t1 [unknown] ([unknown])\n"

static const struct {
    const char *text, *trust;
    int on_total, on_self;
} walks[] = {
    { HEADER " 4010 leaf (/shop)\n", "100.0% without a stack", 3, 0 },
    { HEADER "\n" HEADER "\n", "100.0% without a stack", 3, 3 },
    { HEADER "\n\tffff4010 read ([kernel.kallsyms])\n" LEAF, "100.0% broken stacks", 3, 0 },
    { HEADER "\n" LEAF "\t4020 step (/shop)\n" STRAY, "100.0% broken stacks", 3, 0 },
    { HEADER "\n" LEAF "\t4020 __libc_start_main (/libc.so.6)\n" STRAY, "no broken stacks", 0, 0 },
    { HEADER "\n" LEAF "\t4020 [unknown] (/libstdc++.so.6)\n", "no broken stacks", 0, 0 },
    { HEADER "\n" LEAF "\t4020 [unknown] (/libhostfxr.so)\n\t4030 hostfxr_main (/libhostfxr.so)\n"
             "\t4040 [unknown] (/apphost)\n\t4050 __libc_start_call_main (/libc.so.6)\n",
      "no broken stacks", 0, 0 },
    { HEADER "\n" LEAF "\t4020 [unknown] (/shop)\n\t4030 main (/shop)\n", "no broken stacks", 3,
      0 },
};

START_TEST(a_gate_passes_only_on_stacks_that_could_show_the_caller)
{
    const char *path = scratch_text("perf.txt", walks[_i].text);
    assert_contains(STACKDIVE("info", path).out, walks[_i].trust);
    ck_assert_int_eq(STACKDIVE("top", path, "--rows", "parse", "--fail-if", "total > 5%").status,
                     walks[_i].on_total);
    ck_assert_int_eq(STACKDIVE("top", path, "--rows", "parse", "--fail-if", "self > 5%").status,
                     walks[_i].on_self);
    assert_lacks(STACKDIVE("export", path, "--to", "folded").out, "BROKEN");
}
END_TEST

START_TEST(a_gate_does_not_pass_on_matches_that_are_hidden_as_idle)
{
    const char *path =
        scratch_text("perf.txt", HEADER
                     "\n" LEAF "\t4020 main (/shop)\n\n"
                     "swapper 0/0 2.0: 9000000 cpu-clock:\n\tffff4010 halt ([kernel.kallsyms])\n"
                     "\tffff4020 do_idle ([kernel.kallsyms])\n");
    struct run run = STACKDIVE("top", path, "--rows", "do_idle", "--fail-if", "total > 5");
    ck_assert_int_eq(run.status, 3);
    assert_contains(run.err, "'do_idle' matches 9 ms of stacks that are hidden as idle; --idle");
    ck_assert_int_eq(STACKDIVE("top", path, "do_idle", "--fail-if", "total > 5").status, 3);
    ck_assert_int_eq(STACKDIVE("top", path, "--rows", "do_idle", "--fail-if", "total > 10").status,
                     0);
    ck_assert_int_eq(STACKDIVE("top", path, "--rows", "do_idle", "--fail-if", "self > 5").status,
                     0);
    assert_contains(STACKDIVE("top", path, "--rows", "do_idle").err, "hidden as idle");
    assert_contains(STACKDIVE("tree", path, "do_idle").err, "hidden as idle");
    assert_contains(STACKDIVE("callers", path, "do_idle").err, "hidden as idle");
}
END_TEST

static const char *file_of_event(const char *name, const char *event)
{
    return scratch_text(name, test_format("a 1 1.0: 1000 %s:\n\t4010 f (/a)\n", event));
}

static const struct {
    const char *before, *after;
    int status;
} event_pairs[] = {
    { "cycles", "instructions", 2 },      { "cycles", "cpu-clock", 2 },
    { "cycles:u", "cycles:k", 2 },        { "sched:sched_switch", "sched:sched_wakeup", 2 },
    { "cpu-clock", "offcpu-time", 2 },    { "cpu-cycles:ppp", "cpu_core/cycles/P", 0 },
    { "cpu-clock", "task-clock:ppp", 0 },
};

START_TEST(a_diff_refuses_two_different_events)
{
    const char *before = file_of_event("before", event_pairs[_i].before);
    const char *after = file_of_event("after", event_pairs[_i].after);
    ck_assert_int_eq(STACKDIVE("diff", before, after).status, event_pairs[_i].status);
    ck_assert_int_eq(STACKDIVE("diff", before, after, "--weight", "samples").status,
                     event_pairs[_i].status);
    ck_assert_int_eq(STACKDIVE("diff", before, after, "--weight", "period").status,
                     event_pairs[_i].status);
}
END_TEST

START_TEST(a_diff_refuses_thread_time_against_cpu_time_in_any_format)
{
    static const char *const formats[] = { "pprof", "perfview", "speedscope" };
    const char *cpu = file_of_event("cpu", "cpu-clock"), *demo = project_path("data/demo.nettrace");
    const char *saved_cpu = scratch_path("saved-cpu"), *saved_demo = scratch_path("saved-demo");
    STACKDIVE("export", cpu, "--to", formats[_i], "-o", saved_cpu);
    STACKDIVE("export", demo, "--to", formats[_i], "-o", saved_demo);
    const char *const unlike[][2] = {
        { cpu, demo }, { cpu, saved_demo }, { saved_cpu, demo }, { saved_cpu, saved_demo }
    };
    for (size_t i = 0; i < COUNT_OF(unlike); i++) {
        struct run run = STACKDIVE("diff", unlike[i][0], unlike[i][1]);
        ck_assert_int_eq(run.status, 2);
        assert_contains(run.err, "cannot compare CPU time with thread time");
    }
    ck_assert_int_eq(STACKDIVE("diff", saved_cpu, cpu).status, 0);
    ck_assert_int_eq(STACKDIVE("diff", saved_demo, demo).status, 0);
}
END_TEST

START_TEST(counted_stacks_can_be_compared_with_perf_when_asked)
{
    const char *perf = file_of_event("perf", "cycles"), *folded = scratch_text("old", "a!f 1\n");
    assert_contains(STACKDIVE("diff", folded, perf).err, "--weight samples");
    ck_assert_int_eq(STACKDIVE("diff", folded, perf, "--weight", "samples").status, 0);
    ck_assert_int_eq(STACKDIVE("diff", perf, folded, "--weight", "samples").status, 0);
}
END_TEST

START_TEST(jitted_code_is_the_same_in_another_run)
{
    static const char sample[] = "node %d 1.0: e:\n\t1 JS:run (/tmp/perf-%d.map)\n"
                                 "\t2 JS:main (/tmp/jitted-%d-%d.so)\n";
    const char *before = scratch_text("before", test_format(sample, 1, 1, 1, 7));
    const char *after = scratch_text("after", test_format(sample, 2, 2, 2, 9));
    ck_assert_int_eq(
        STACKDIVE("diff", before, after, "--by", "total", "--fail-if", "delta != 0").status, 0);
}
END_TEST

START_TEST(a_managed_method_is_found_as_its_language_writes_it)
{
    static const char *const patterns[] = { "Cart.Add", "Cart::Add", "Shop.Cart.Add", "*Cart.A*" };
    const char *path = scratch_text(
        "perf.txt",
        "a 1 1.0: e:\n\t1 void [Shop] Shop.Cart::Add()[QuickJitted] (/tmp/perf-1.map)\n"
        "a 1 2.0: e:\n\t2 void [Shop] Shop.Cart::Add()[OptimizedTier1] (/tmp/perf-1.map)\n");
    yajl_val top = STACKDIVE_JSON("top", path, "--rows", patterns[_i], "--my-code");
    ck_assert_uint_eq(json_length(top, "rows"), 1);
    ck_assert_double_eq(json_number(top, "rows/0/self"), 2);
}
END_TEST

Suite *perf_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("perf", &tests);
    tcase_add_loop_test(tests, perf_is_given_the_recording_however_it_came, 0,
                        (int)COUNT_OF(openings));
    tcase_add_test(tests, a_recording_may_be_a_folder);
    tcase_add_test(tests, without_perf_the_refusal_says_how_to_convert);
    tcase_add_loop_test(tests, a_failing_perf_is_quoted, 0, (int)COUNT_OF(endings));
    tcase_add_loop_test(tests, nothing_that_perf_started_is_left_behind, 0,
                        (int)COUNT_OF(interruptions));
    tcase_add_test(tests, the_text_beside_a_recording_is_read_without_perf);
    tcase_add_test(tests, a_member_that_can_be_read_wins_over_one_that_cannot);
    tcase_add_test(tests, a_real_recording_has_the_samples_that_perf_prints);
    tcase_add_loop_test(tests, a_diff_refuses_two_different_events, 0, (int)COUNT_OF(event_pairs));
    tcase_add_loop_test(tests, a_diff_refuses_thread_time_against_cpu_time_in_any_format, 0, 3);
    tcase_add_test(tests, jitted_code_is_the_same_in_another_run);
    tcase_add_test(tests, counted_stacks_can_be_compared_with_perf_when_asked);
    tcase_add_loop_test(tests, a_managed_method_is_found_as_its_language_writes_it, 0, 4);
    tcase_add_test(tests, a_cut_recording_is_refused);
    tcase_add_test(tests, a_zeroed_record_is_no_sample);
    tcase_add_loop_test(tests, text_needs_neither_times_nor_events, 0, (int)COUNT_OF(bare_texts));
    tcase_add_test(tests, text_without_ids_is_refused_for_that);
    tcase_add_loop_test(tests, a_template_is_found_without_its_arguments, 0, 3);
    tcase_add_test(tests, a_javascript_function_is_one_row_at_every_tier);
    tcase_add_loop_test(tests, a_gate_passes_only_on_stacks_that_could_show_the_caller, 0,
                        (int)COUNT_OF(walks));
    tcase_add_test(tests, a_gate_does_not_pass_on_matches_that_are_hidden_as_idle);
    return suite;
}
