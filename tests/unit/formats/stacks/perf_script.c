#include "base/text.h"
#include "tests/support/reading.h"

static const struct {
    const char *header, *stack, *sources;
} headers[] = {
    { "shop 30/31 [002] 5.000001: 250 cycles:P:", "Process shop (30);Thread (31)", "cycles:P" },
    { "Worker 12  41 5.000001: cpu-clock: ", "Process Worker 12 (41);Thread (41)", "cpu-clock" },
    { "[io 2] 41 [001] K 5.000000001: cs:", "Process [io 2] (41);Thread (41)", "cs" },
    { "7 7/8 [0] 5.0: 1 sched:sched_switch: a:1 [2] 3.0: b", "Process 7 (7);Thread (8)",
      "sched:sched_switch" },
    { "    2/2 [000] 5.0: 1 e:", "Process  (2);Thread (2)", "e" },
    { ":-1 -1 [003] 5.000001: cycles:", "Process :-1 (-1);Thread (-1)", "cycles" },
    { "shop 31 250000 cpu-clock:u:", "Process shop (31);Thread (31)", "cpu-clock:u" },
    { "shop 31 [002] U 2026-12-25 10:30:00.000001 5.000001: 9 cs:", "Process shop (31);Thread (31)",
      "cs" },
    { "shop 31 5.0: 9 cpu_atom/cycles/P:", "Process shop (31);Thread (31)", "cycles:P" },
    { "shop 31 5.0: 9 faults: 7f0010 [unknown] (//anon)", "Process shop (31);Thread (31)",
      "faults" },
    { "io worker 1 29308 cycles: ", "Process io worker 1 (29308);Thread (29308)", "cycles" },
    { "io 1     250000 cycles: ", "Process io (1);Thread (1)", "cycles" },
    { "my shop   5.000001: 9 cs: ", "Process my shop (-1);Thread (-1)", "cs" },
    { "shop 31 5.000001:", "Process shop (31);Thread (31)", "stacks" },
};

START_TEST(headers_of_every_shape_are_read)
{
    const char *file = test_format("%s\n\t401000 main (/bin/shop)\n", headers[_i].header);
    struct reading reading =
        read_saved(bytes_of_text(file), (struct reading_options){ .weight = READ_WEIGHT_SAMPLES });
    assert_whole(reading, test_format("%s;shop!main 1\n", headers[_i].stack));
    ck_assert_str_eq(reading.sources, test_format("%s:samples", headers[_i].sources));
}
END_TEST

static const struct {
    const char *lines, *frames;
} frames[] = {
    { "\t1a f+0x1c (/usr/lib/libc.so.6)", "libc.so.6!f" },
    { "        1a f (/opt/my app (x86)/a (deleted))", "a!f" },
    { "\t1a (anonymous namespace)::A<(B)1>::operator()+0x4 (a)",
      "a!(anonymous namespace)::A<(B)1>::operator()" },
    { "\tffff [unknown] ([kernel.kallsyms])", "kernel.kallsyms!unknown" },
    { "\t1a f(int)", "unknown!f(int)" },
    { "\t1a int32[] [Shop] Cart::Total(int32[] x) (/tmp/perf-1.map)",
      "Shop!Cart::Total(int32[] x)" },
    { "401100 f (/bin/a)\n401200 g+0x1 (/bin/a)", "a!g;a!f" },
    { "\t1a inner (inlined)\n\t1a outer\n\t2b main", "unknown!main;unknown!outer;unknown!inner" },
    { "\t1a f (a)\n\nPERF_RECORD_FINISHED_ROUND", "a!f" },
    { "401100 f\n401200 g", "unknown!g;unknown!f" },
    { "\t1a a::B::f::h0123456789abcdef+0x1c (/bin/a)", "a!a::B::f" },
    { "\t1a void [Shop] Cart::Add()[QuickJitted]+0x4 (/tmp/jitted-1-2.so)", "Shop!Cart::Add()" },
    { "\t1a JS:*run /app/a.js:3:1 (/tmp/perf-1.map)", "run" },
    { "\t1a inner (inlined)\n\t1a outer (/bin/a)", "a!outer;a!inner" },
    { "\t1a alone (inlined)\n\t2b caller (/bin/a)", "a!caller;inlined!alone" },
    { "\t1a f (a)\n  main.c:12\n\t2b g (a)\n  a[2b]", "a!g;a!f" },
};

START_TEST(frames_of_every_shape_are_named)
{
    struct reading reading = read_saved_text(test_format("a 1 5.0: e:\n%s\n", frames[_i].lines));
    ck_assert(!reading.is_damaged);
    ck_assert_str_eq(reading.stacks,
                     test_format("Process a (1);Thread (1);%s 1\n", frames[_i].frames));
}
END_TEST

static const char two_events[] = "# ========\n"
                                 "a 1/2 9.002000: 1 sched:sched_wakeup: comm=b ffff wake (k)\n"
                                 "a 1/2 9.001000: 100 cycles: 401000 main+0x1 (/bin/a)\n"
                                 "a 1/2 9.002500: PERF_RECORD_COMM exec: a:1/2\n"
                                 "a 1/2 9.003000: 30 cycles: 401000 main+0x2 (/bin/a)\n";

START_TEST(each_event_is_a_source_and_the_cpu_comes_first)
{
    struct reading reading = read_saved_text(two_events);
    assert_whole(reading, "Process a (1);Thread (2);a!main 130\n");
    ck_assert_str_eq(reading.sources, "cycles:cycles sched:sched_wakeup:events");
    ck_assert_str_eq(reading.times, "0 2");
    ck_assert_str_eq(reading.threads, "a(1)/a(2)");
    assert_whole(read_saved(bytes_of_text(two_events),
                            (struct reading_options){ .source = "sched:sched_wakeup" }),
                 "Process a (1);Thread (2) 1\n");
}
END_TEST

static const struct {
    const char *first, *second; /* a period and an event */
    enum read_weight weight;
    const char *sources, *total;
} weights[] = {
    { "250000 cpu-clock:u", "500000 cpu-clock:u", 0, "cpu-clock:u:ms", "0.75" },
    { "250000 task-clock/freq=9/", "500000 task-clock/freq=9/", 0, "task-clock/freq=9/:ms",
      "0.75" },
    { "2000 sched:sched_stat_wait", "1 sched:sched_stat_wait", 0, "sched:sched_stat_wait:ms",
      "0.002001" },
    { "1 cpu-clock", "1 cpu-clock", 0, "cpu-clock:samples", "2" },
    { "5 faults", "7 faults", 0, "faults:page-faults", "12" },
    { "5 cpu/event=0x3c/", "7 cpu/event=0x3c/", 0, "cpu/event=0x3c/:events", "12" },
    { "5 cpu_core/cycles/P", "7 cpu_atom/cycles/P", 0, "cycles:P:cycles", "12" },
    { "5 cpu_core/cycles:u/", "7 cpu_atom/cycles:u/", 0, "cycles:u:cycles", "12" },
    { "cycles", "cycles", 0, "cycles:samples", "2" },
    { "5 cycles", "cycles", 0, "cycles:samples", "2" },
    { "5 cycles", "7 cycles", READ_WEIGHT_SAMPLES, "cycles:samples", "2" },
    { "250000 cpu-clock", "7 cpu-clock", READ_WEIGHT_PERIOD, "cpu-clock:period", "250007" },
    { "5 cycles", "cycles", READ_WEIGHT_PERIOD, "cycles:period", "6" },
};

START_TEST(samples_weigh_their_period_in_the_unit_of_their_event)
{
    const char *file =
        test_format("a 1 5.0: %s:\na 1 6.0: %s:\n", weights[_i].first, weights[_i].second);
    struct reading reading =
        read_saved(bytes_of_text(file), (struct reading_options){ .weight = weights[_i].weight });
    ck_assert_str_eq(reading.sources, weights[_i].sources);
    ck_assert_str_eq(reading.stacks,
                     test_format("Process a (1);Thread (1) %s\n", weights[_i].total));
}
END_TEST

START_TEST(a_sample_without_a_stack_has_its_frame_whatever_the_fields)
{
    static const char *const lines[] = { "a 1 5.0: 3 e: 401000 f\n", "a 1 5.0: 3 401000 f\n",
                                         "a 1          3 e: 401000 f\n" };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_whole(read_saved_text(lines[i]), "Process a (1);Thread (1);unknown!f 3\n");
    assert_whole(
        read_saved_text("a 1 5.0: 3 e: 7f0010 [unknown] (//anon)  401000 f (/a)\n  a.c:1\n"),
        "Process a (1);Thread (1);a!f 3\n");
}
END_TEST

static const char *const owners[][2] = {
    /* A thread has its last name, and only the main thread names the process. */
    { "io 1/2 1.0: e:\napp 1/3 2.0: e:\napp 1/1 3.0: e:\ngc 1/3 4.0: e:\n",
      "app(1)/io(2) app(1)/gc(3) app(1)/app(1)" },
    { "jit 1/2 1.0: e:\npool 1/3 2.0: e:\npool 1/4 3.0: e:\n",
      "pool(1)/jit(2) pool(1)/pool(3) pool(1)/pool(4)" },
    { "perf 0/0 0.0: PERF_RECORD_COMM: a:b:1/1\nio 1/2 1.0: e:\n", "a:b(1)/io(2)" },
    { "app 1 0.5: PERF_RECORD_FORK(1:2):(1:1)\nio 2 1.0: e:\napp 1 2.0: e:\n",
      "app(1)/io(2) app(1)/app(1)" },
    /* The main thread may rename itself, but the name of another executable means an exec. */
    { "perf-exec 1/1 1.0: e:\napp 1/1 2.0: e: 4010 f (/app)\nloop 1/1 3.0: e:\n",
      "app(1)/loop(1)" },
    { "sh 1/1 1.0: e: 4010 f (/bin/sh)\ncc 1/1 2.0: e: 4010 f (/bin/cc)\n",
      "sh(1)/sh(1) cc(1)/cc(1)" },
    { "a 1/1 1.0: e:\nb 1/1 1.5: PERF_RECORD_COMM: b:1/1\nb 1/1 2.0: e:\n", "b(1)/b(1)" },
    { "swapper 0/0 1.0: e:\n", "swapper(0)/swapper(0)" },
};

START_TEST(a_process_stays_one_when_its_threads_have_names)
{
    ck_assert_str_eq(read_saved_text(owners[_i][0]).threads, owners[_i][1]);
}
END_TEST

static const char *const unnamed[][2] = {
    { "\t1 [unknown] (/memfd:doublemapper (deleted))\n",
      "DOTNET_PerfMapEnabled=1 and DOTNET_EnableWriteXorExecute=0" },
    { "\t1 f (/libcoreclr.so)\n\t1 [unknown] (/System.Linq.dll)\n", "DOTNET_ReadyToRun=0" },
    { "\t1 f (/node)\n\t1 [unknown] (/tmp/perf-1.map)\n", "--perf-basic-prof" },
};

START_TEST(unnamed_jitted_code_has_its_own_cure)
{
    const char *warnings = read_saved_text(test_format("a 1 5.0: e:\n%s", unnamed[_i][0])).warnings;
    assert_contains(warnings, unnamed[_i][1]);
    assert_lacks(warnings, "debug symbols");
}
END_TEST

/* Whatever stretch is zeroed, each stack that is left is one that the file held. */
START_TEST(no_stack_is_made_of_what_lies_around_nul_bytes)
{
    static const char whole[] = "a 1 1.0: 10 e:\n\t1 f (a)\n\t2 g (a)\n\n"
                                "a 1 2.0: 10 e:\n\t1 f (a)\n\t2 g (a)\n\n"
                                "a 1 3.0: 300 e:\n\t3 h (a)\n\t4 i (a)\n\n"
                                "a 1 4.0: 10 e:\n\t1 f (a)\n\t2 g (a)\n\n";
    for (size_t start = (size_t)(strstr(whole, "a 1 2") - whole); start < strlen(whole); start++) {
        for (size_t size = 1; start + size < sizeof whole; size += 7) {
            char file[sizeof whole];
            memset((char *)memcpy(file, whole, sizeof whole) + start, 0, size);
            struct reading reading =
                read_saved(bytes_of(file, strlen(whole)), (struct reading_options){ 0 });
            ck_assert(reading.is_damaged);
            assert_contains(reading.warnings, " NUL byte");
            const char *rest = strchr(reading.stacks, '\n') + 1;
            ck_assert(text_starts_with(reading.stacks, "Process a (1);Thread (1);a!g;a!f "));
            ck_assert_msg(!*rest || !strcmp(rest, "Process a (1);Thread (1);a!i;a!h 300\n"), "%s",
                          rest);
        }
    }
}
END_TEST

START_TEST(lost_and_unnamed_samples_are_told)
{
    struct reading reading = read_saved_text("a 1 5.0: e:\n\t1 [unknown] (a)\n"
                                             "a 1 [001] 6.0: PERF_RECORD_LOST lost 12\n");
    ck_assert_uint_eq(reading.events_lost, 12);
    assert_contains(reading.warnings, "perf lost 12 events");
    assert_contains(reading.warnings, "1 of 1 samples end in code that perf could not name");
}
END_TEST

static const char *const cut_ends[] = {
    "a 1 6.0",
    "a 1 6.0: 100 cyc",
    "a 1 6.0: e:\n\t1 f (a)\n\t2 g (/bi",
    "a 1 6.0: e:\n\t12",
};

START_TEST(an_event_that_was_cut_is_left_out)
{
    assert_damaged(read_saved_text(test_format("a 1 5.0: e:\n\t1 f (a)\n\n%s", cut_ends[_i])),
                   "Process a (1);Thread (1);a!f 1\n", "line ");
}
END_TEST

START_TEST(the_frames_of_a_damaged_header_join_no_other_event)
{
    assert_damaged(read_saved_text("a 1 5.0: e:\n\t1 f (a)\n\na 1 6?0 e\n\t1 g (a)\n"),
                   "Process a (1);Thread (1);a!f 1\n", "line 4 is neither");
}
END_TEST

START_TEST(a_broken_gzip_loses_only_its_last_event)
{
    /* One stored block, which promises more than follows. */
    static const char file[] = "\x1F\x8B\x08\0\0\0\0\0\0\x03\x01\xFF\0\0\xFF"
                               "app 1 1.0: cycles:\n\t10 f (/a)\n\n"
                               "app 1 2.0: cycles:\n\t10 f (/a)\n\n"
                               "app 1 3.0: cycles:\n\t10 f (/a)\n\t20 ma";
    assert_damaged(read_saved(bytes_of(file, sizeof file - 1), (struct reading_options){ 0 }),
                   "Process app (1);Thread (1);a!f 2\n", "line 9: ");
}
END_TEST

Suite *perf_script_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("perf_script", &tests);
    tcase_add_loop_test(tests, headers_of_every_shape_are_read, 0, (int)COUNT_OF(headers));
    tcase_add_loop_test(tests, frames_of_every_shape_are_named, 0, (int)COUNT_OF(frames));
    tcase_add_test(tests, each_event_is_a_source_and_the_cpu_comes_first);
    tcase_add_loop_test(tests, samples_weigh_their_period_in_the_unit_of_their_event, 0,
                        (int)COUNT_OF(weights));
    tcase_add_test(tests, a_sample_without_a_stack_has_its_frame_whatever_the_fields);
    tcase_add_loop_test(tests, a_process_stays_one_when_its_threads_have_names, 0,
                        (int)COUNT_OF(owners));
    tcase_add_loop_test(tests, unnamed_jitted_code_has_its_own_cure, 0, (int)COUNT_OF(unnamed));
    tcase_add_test(tests, no_stack_is_made_of_what_lies_around_nul_bytes);
    tcase_add_test(tests, lost_and_unnamed_samples_are_told);
    tcase_add_loop_test(tests, an_event_that_was_cut_is_left_out, 0, (int)COUNT_OF(cut_ends));
    tcase_add_test(tests, the_frames_of_a_damaged_header_join_no_other_event);
    tcase_add_test(tests, a_broken_gzip_loses_only_its_last_event);
    return suite;
}
