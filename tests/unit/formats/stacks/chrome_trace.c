#include "tests/support/reading.h"

#define X(name, start, length) \
    "{'ph':'X','pid':1,'tid':2,'name':'" name "','ts':" #start ",'dur':" #length "},"
#define B(name, time) "{'ph':'B','pid':1,'tid':2,'name':'" name "','ts':" #time "},"
#define E(time) "{'ph':'E','pid':1,'tid':2,'ts':" #time "},"

static const char *trace_of(const char *events)
{
    return with_double_quotes(test_format("{'traceEvents':[%s{}]}", events));
}

static const struct {
    const char *events, *stacks;
} nestings[] = {
    { X("c", 7000, 2000) X("a", 0, 10000) X("b", 1000, 6000), "a 2\na;b 6\na;c 2\n" },
    { B("a", 0) B("b", 0) E(1000) B("zero", 1000) E(1000) X("c", 1500, 500) E(3000),
      "a 1.5\na;b 1\na;c 0.5\n" },
    { E(3000) B("b", 1000) E(1000) B("a", 0), "a 1\nb 2\n" },
    /* Equal times: the order in which the other events were written tells the caller. */
    { X("a", 0, 5000) X("b", 1000, 1000) X("c", 1000, 1000), "a 4\na;b;c 1\n" },
    { X("c", 1000, 1000) X("b", 1000, 1000) X("a", 0, 5000), "a 4\na;b;c 1\n" },
    /* Rounding by a microsecond, at the end of a callee and at the start of a sibling. */
    { X("a", 0, 2000) X("b", 1000, 1001), "a 1\na;b 1\n" },
    { X("a", 0, 1001) X("b", 1000, 1000), "a 1\nb 1\n" },
};

START_TEST(events_nest_by_their_times)
{
    assert_whole(read_saved_text(trace_of(nestings[_i].events)), nestings[_i].stacks);
}
END_TEST

START_TEST(threads_are_apart_and_named)
{
    struct reading reading = read_saved_text(trace_of(
        X("a", 5000,
          4000) "{'ph':'X','pid':1,'tid':'io','name':'b','ts':6000,'dur':1000},"
                "{'ph':'M','pid':1,'name':'process_name','args':{'name':'cc'}},"
                "{'ph':'M','pid':1,'tid':2,'name':'thread_name','args':{'name':'main'}},"));
    assert_whole(reading, "a 4\nb 1\n");
    ck_assert_str_eq(reading.threads, "cc(1)/main(2) cc(1)/io(1)");
    ck_assert_str_eq(reading.times, "0 1");
}
END_TEST

START_TEST(thread_frames_name_the_thread_once)
{
    struct reading reading =
        read_saved_text(trace_of(X("Process shop (1)", 0, 2000) X("Thread (2)", 0, 1000)));
    ck_assert_str_eq(reading.threads, "shop(1)/(2)");
}
END_TEST

START_TEST(clangs_totals_are_not_counted_twice_and_details_are_a_source)
{
    const char *file = trace_of(
        "{'ph':'X','pid':1,'tid':2,'name':'Source','ts':0,'dur':3000,'args':{'detail':'a.h'}},"
        "{'ph':'X','pid':1,'tid':3,'name':'Total Source','ts':0,'dur':3000,'args':{'avg ms':3}},");
    assert_whole(read_saved_text(file), "Source 3\n");
    assert_whole(read_saved(bytes_of_text(file), (struct reading_options){ .source = "details" }),
                 "Source a.h 3\n");
}
END_TEST

static const struct {
    const char *events, *stacks, *warning;
} guesses[] = {
    { X("a", 0, 3000) X("b", 2000, 3000), "a 2\nb 3\n", "overlap without nesting" },
    { E(0) B("a", 1000) X("b", 2000, 3000), "a 1\na;b 3\n", "only end (left out): 2" },
    { X("a", 0, 1000) X("b", 0, -1), "a 1\n", "no duration" },
    { X("a", 0, 1000) "{'ph':'b','ts':0},", "a 1\n", "asynchronous" },
    { X("a", 0, 1000) X("b", null, 1), "a 1\n", "event 2 is not a number" },
    { X("a", 0, 1000) "[" X("b", 2000, 1000) "{}],", "a 1\n", "an event is not an object" },
};

START_TEST(every_guess_is_told)
{
    struct reading reading = read_saved_text(trace_of(guesses[_i].events));
    ck_assert_str_eq(reading.stacks, guesses[_i].stacks);
    assert_contains(reading.warnings, guesses[_i].warning);
}
END_TEST

START_TEST(an_unclosed_array_gives_its_events)
{
    assert_damaged(read_quoted("[" X("a", 0, 1000)), "a 1\n", "truncated");
    assert_contains(read_quoted("[{'ph':'X','pid':1,'ts':1000,5,'dur':2}]").error,
                    "not valid JSON");
}
END_TEST

Suite *chrome_trace_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("chrome_trace", &tests);
    tcase_add_loop_test(tests, events_nest_by_their_times, 0, (int)COUNT_OF(nestings));
    tcase_add_test(tests, threads_are_apart_and_named);
    tcase_add_test(tests, thread_frames_name_the_thread_once);
    tcase_add_test(tests, clangs_totals_are_not_counted_twice_and_details_are_a_source);
    tcase_add_loop_test(tests, every_guess_is_told, 0, (int)COUNT_OF(guesses));
    tcase_add_test(tests, an_unclosed_array_gives_its_events);
    return suite;
}
