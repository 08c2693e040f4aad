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
    { "shop 31 5.000001:", "Process shop (31);Thread (31)", "stacks" },
};

START_TEST(headers_of_every_shape_are_read)
{
    const char *file = test_format("%s\n\t401000 main (/bin/shop)\n", headers[_i].header);
    struct reading reading = read_saved_text(file);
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
    { "\t1a JS:*run /app/a.js:3:1 (/tmp/perf-1.map)", "perf-1.map!JS:*run /app/a.js:3:1" },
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
    assert_whole(reading, "Process a (1);Thread (2);a!main 2\n");
    ck_assert_str_eq(reading.sources, "cycles:samples sched:sched_wakeup:samples");
    ck_assert_str_eq(reading.times, "0 2");
    ck_assert_str_eq(reading.threads, "a(1)/a(2)");
    assert_whole(read_saved(bytes_of_text(two_events),
                            (struct reading_options){ .source = "sched:sched_wakeup" }),
                 "Process a (1);Thread (2) 1\n");
}
END_TEST

START_TEST(samples_can_weigh_their_period)
{
    struct reading_options by_period = { .weigh_by_period = true };
    assert_whole(read_saved(bytes_of_text(two_events), by_period),
                 "Process a (1);Thread (2);a!main 130\n");
    assert_contains(read_saved(bytes_of_text("a 1 5.0: e:\n"), by_period).warnings, "-F +period");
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
    tcase_add_test(tests, samples_can_weigh_their_period);
    tcase_add_test(tests, lost_and_unnamed_samples_are_told);
    tcase_add_loop_test(tests, an_event_that_was_cut_is_left_out, 0, (int)COUNT_OF(cut_ends));
    tcase_add_test(tests, the_frames_of_a_damaged_header_join_no_other_event);
    tcase_add_test(tests, a_broken_gzip_loses_only_its_last_event);
    return suite;
}
