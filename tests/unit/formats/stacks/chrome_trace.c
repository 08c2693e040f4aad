#include "formats/stacks/packed.h"
#include "tests/support/reading.h"

#define X(name, start, length) \
    "{'ph':'X','pid':1,'tid':2,'name':'" name "','ts':" #start ",'dur':" #length "},"
#define B(name, time) "{'ph':'B','pid':1,'tid':2,'name':'" name "','ts':" #time "},"
#define E(time) "{'ph':'E','pid':1,'tid':2,'ts':" #time "},"

#define ASYNC(phase, category, name, id, time) \
    "{'ph':'" phase "','pid':1,'tid':2,'cat':'" category "','id':" #id ",'name':'" name \
    "','ts':" #time "},"
#define HEADER(file, start, end) \
    "{'ph':'b','pid':1,'tid':2,'cat':'Source','id':0,'name':'Source','ts':" #start \
    ",'args':{'detail':'" file "'}}," ASYNC("e", "Source", "Source", 0, end)

/* As Chrome writes them: the id comes after the nodes, and the chunks are from another thread. */
#define PROFILE(time) "{'id':'0x1','name':'Profile','ph':'P','pid':1,'tid':2,'ts':" #time "},"
#define CHUNK(nodes, samples, deltas) \
    "{'args':{'data':{'cpuProfile':{'nodes':[" nodes "],'samples':[" samples "]}," \
    "'timeDeltas':[" deltas "]}},'id':'0x1','name':'ProfileChunk','ph':'P','pid':1,'tid':9},"
#define NODE(id, parent, name) \
    ",{'callFrame':{'functionName':'" name "'},'id':" #id ",'parent':" #parent "}"
#define NODES \
    "{'callFrame':{'functionName':'(root)'},'id':1}" NODE(2, 1, "f") NODE(3, 2, "g") \
        NODE(4, 1, "(idle)") NODE(5, 1, "(garbage collector)")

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

static struct reading read_source(const char *events, const char *source)
{
    return read_saved(bytes_of_text(trace_of(events)),
                      (struct reading_options){ .source = source });
}

static const struct {
    const char *events, *stacks;
} headers[] = {
    /* clang writes each span as it ends, so the inner header is first. */
    { HEADER("in.h", 0, 1000) HEADER("out.h", 0, 3000),
      "Source out.h 2\nSource out.h;Source in.h 1\n" },
    { X("decl", 0, 2000) HEADER("a.h", 1000, 5000), "Source a.h 3\ndecl 1\ndecl;Source a.h 1\n" },
    { HEADER("a.h", 0, 2000) X("body", 1500, 2000) X("decl", 1000, 4000),
      "Source a.h 1\nSource a.h;decl 0.5\nSource a.h;decl;body 0.5\ndecl 1.5\ndecl;body 1.5\n" },
};

START_TEST(a_header_keeps_its_whole_time_whatever_it_crosses)
{
    assert_whole(read_source(headers[_i].events, "details"), headers[_i].stacks);
}
END_TEST

START_TEST(other_asynchronous_spans_are_a_source_of_their_own)
{
    const char *events =
        X("task", 0, 1000) ASYNC("b", "net", "fetch", 1, 0) ASYNC("b", "net", "fetch", 2, 1000)
            ASYNC("b", "net", "dns", 1, 1000) ASYNC("e", "net", "dns", 1, 2000)
                ASYNC("e", "net", "fetch", 1, 3000) ASYNC("e", "net", "fetch", 2, 5000);
    assert_whole(read_source(events, NULL), "task 1\n");
    assert_whole(read_source(events, "async"), "fetch 6\nfetch;dns 1\n");
    assert_whole(read_source(ASYNC("S", "c", "load", 1, 0) ASYNC("F", "c", "load", 1, 2000), NULL),
                 "load 2\n");
}
END_TEST

static const struct {
    const char *events, *stacks;
} scripts[] = {
    { X("task", 0, 3000) PROFILE(0) CHUNK(NODES, "3,2,1", "0,2000,1000"),
      "task;f 1\ntask;f;g 2\n" },
    /* A script ends with its call, and what it caused lies beneath it. */
    { X("FunctionCall", 0, 4000) X("Layout", 1000, 2000) X("Paint", 4000, 1000) PROFILE(0)
          CHUNK(NODES, "2,3,2", "0,1500,1500") CHUNK("", "4", "3000"),
      "FunctionCall;f 2\nFunctionCall;f;Layout 0.5\nFunctionCall;f;g;Layout 1.5\nPaint 1\n" },
    /* A call within a call gets only the frames that it adds. */
    { X("FunctionCall", 0, 4000) X("EventDispatch", 1000, 2000) PROFILE(0)
          CHUNK(NODES, "2,3,4", "0,1000,3000"),
      "FunctionCall;f 2\nFunctionCall;f;EventDispatch;g 2\n" },
    { X("FunctionCall", 0, 4000) X("MinorGC", 1000, 1000) PROFILE(0)
          CHUNK(NODES, "2,5,5,5,4", "0,1000,2000,500,500"),
      "FunctionCall;f 2\nFunctionCall;f;(garbage collector) 1\nFunctionCall;f;MinorGC 1\n" },
    /* Without spans the profile stands alone. Its samples may be out of order. */
    { PROFILE(0) CHUNK(NODES, "2,4,3,1", "0,3000,-2000,3000"), "(idle) 1\nf 1\nf;g 2\n" },
    { PROFILE(0) CHUNK(NODES, "2,2", "0,1000") PROFILE(9000) CHUNK(NODES, "3,3", "0,2000"),
      "f 1\nf;g 2\n" },
    { "{'ph':'I','name':'CpuProfile','pid':1,'ts':9,'args':{'data':{'cpuProfile':{'nodes':[" NODES
      "],'startTime':0,'endTime':3000,'samples':[2,3],'timeDeltas':[0,1000]}}}},",
      "f 1\nf;g 2\n" },
};

START_TEST(javascript_joins_the_spans_of_its_thread)
{
    assert_whole(read_source(scripts[_i].events, NULL), scripts[_i].stacks);
}
END_TEST

START_TEST(javascript_and_spans_can_be_had_apart)
{
    assert_whole(read_source(scripts[0].events, "spans"), "task 3\n");
    assert_whole(read_source(scripts[0].events, "javascript"), "f 1\nf;g 2\n");
}
END_TEST

/* However spans and samples fall, a thread's time is counted once, and each span keeps its own. */
START_TEST(javascript_changes_no_total_of_a_span)
{
    static const char *const names[] = { "FunctionCall", "Layout", "MinorGC", "EventDispatch" };
    uint64_t seed = (uint64_t)_i + 1;
    struct buffer events = { 0 };
    for (uint32_t start = 0, end = 64000; start < end; start += 1000 * random_below(&seed, 9)) {
        buffer_format(&events, "{'ph':'X','pid':1,'tid':2,'name':'%s','ts':%u,'dur':%u},",
                      names[random_below(&seed, COUNT_OF(names))], start, end - start);
        end -= MIN(end, 1000 * (1 + random_below(&seed, 8)));
    }
    buffer_add_text(&events, PROFILE(0) CHUNK(NODES, "", ""));
    for (int i = 0; i < 30; i++)
        buffer_format(&events, CHUNK("", "%u", "%u"), 1 + random_below(&seed, 5),
                      500 * random_below(&seed, 5));
    const char *file = test_keep(&events);
    const char *without_script = run_shell("sed -E 's/;(f|g|.garbage collector.)//g' %s",
                                           scratch_text("stacks", read_source(file, NULL).stacks))
                                     .out;
    ck_assert_str_eq(folded_normalised(without_script, false), read_source(file, "spans").stacks);
}
END_TEST

START_TEST(samples_have_their_own_stacks_or_those_of_the_table)
{
    const char *file = with_double_quotes(
        "{'traceEvents':[{'ph':'P','pid':1,'ts':0,'name':'tick','sf':'b'},"
        "{'ph':'P','pid':1,'ts':1000,'name':'tick','stack':['main','0x10']},"
        "{'ph':'P','pid':1,'ts':2000,'name':'tick'}],"
        "'samples':[{'tid':1,'ts':0,'name':'cycles','sf':7.0,'weight':900}],"
        "'stackFrames':{'b':{'name':'work','parent':7},'7':{'name':'main','parent':null}}}");
    struct reading reading = read_saved_text(file);
    assert_whole(reading, "main;0x10 1\nmain;work 1\ntick 1\n");
    ck_assert_str_eq(reading.sources, "samples:samples cycles:count");
    ck_assert_str_eq(reading.times, "0 1 2");
    assert_whole(read_saved(bytes_of_text(file), (struct reading_options){ .source = "cycles" }),
                 "main 900\n");
}
END_TEST

START_TEST(times_since_1970_are_exact_to_the_nanosecond)
{
    const char *events = X("zero", 0, 1) X("a", 1778650000000000.001, 0.009)
        B("b", 1778650000000000.003) E('1778650000000000.006') X("c", 1.77865000000001e15, 2);
    assert_whole(read_source(events, NULL), "a 6e-06\na;b 3e-06\nc 0.002\nzero 0.001\n");
}
END_TEST

static const struct {
    const char *events, *stacks, *warning;
} guesses[] = {
    { X("a", 0, 3000) X("b", 2000, 3000), "a 2\nb 3\n", "overlap without nesting" },
    { E(0) B("a", 1000) X("b", 2000, 3000), "a 1\na;b 3\n", "only end (left out): 2" },
    { X("a", 0, 1000) X("b", 0, -1), "a 1\n", "no duration" },
    { X("a", 0, 1000) ASYNC("e", "Source", "Source", 0, 0), "a 1\n", "only end (left out): 1" },
    { X("a", 0, 1000) X("b", 1e17, 1), "a 1\n", "centuries off" },
    { X("a", 0, 1000) CHUNK(NODES, "2", "0"), "a 1\n", "whose start is missing" },
    { X("a", 0, 1000) PROFILE(0) CHUNK(NODES, "2", ""), "a 1\n", "has no time" },
    { X("a", 0, 1000) PROFILE(0) CHUNK(NODES, "9,1", "0,9"), "a 1\n", "node that is missing" },
    { X("a", 0, 1000) "{'ph':'P','ts':0,'sf':7},", "a 1\n", "\"stackFrames\" lacks" },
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

START_TEST(packed_samples_come_back_exactly)
{
    enum { COUNT = 1000 };
    const int64_t origin = -INT64_C(4000000000000000000);
    struct trace trace = { 0 };
    struct packer packer = { &trace, trace_add_source(&trace, "stacks", "ms"),
                             .origin_ns = origin };
    struct sample wanted[COUNT];
    uint64_t seed = 1;
    int64_t end = origin;

    for (uint32_t i = 0, thread = 0; i < COUNT; i++) {
        int64_t start = random_below(&seed, 2) ? end
                                               : origin + ((int64_t)random_below(&seed, 1000)
                                                           << random_below(&seed, 53));
        thread = random_below(&seed, 4) ? thread : NONE - random_below(&seed, 3);
        end = start + 1 + ((int64_t)random_below(&seed, 100) << random_below(&seed, 40));
        wanted[i] =
            (struct sample){ ms_of_ns(start - origin), ms_of_ns(end - start), i * i * i, thread };
        packer_add(&packer, start, end, wanted[i].stack, thread);
    }
    packed_unpack(packer.source);
    packed_unpack(packer.source);
    ck_assert_uint_eq(packer.source->samples.count, COUNT);
    ck_assert_mem_eq(packer.source->samples.items, wanted, sizeof wanted);
    trace_free(&trace);
}
END_TEST

/* Only the source "javascript" has the idle time at the end, and its samples are still packed. */
START_TEST(a_variant_counts_before_it_is_used)
{
    const char *path = scratch_text(
        "trace.json", trace_of(X("task", 0, 1000) PROFILE(0) CHUNK(NODES, "2,4,4", "0,1000,4000")));

    assert_contains(STACKDIVE("info", path).out, "chrome-trace, 5 ms");
    ck_assert_double_eq(json_number(STACKDIVE_JSON("top", path, "--source=spans"), "total"), 1);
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
    tcase_add_loop_test(tests, a_header_keeps_its_whole_time_whatever_it_crosses, 0,
                        (int)COUNT_OF(headers));
    tcase_add_test(tests, other_asynchronous_spans_are_a_source_of_their_own);
    tcase_add_loop_test(tests, javascript_joins_the_spans_of_its_thread, 0, (int)COUNT_OF(scripts));
    tcase_add_test(tests, javascript_and_spans_can_be_had_apart);
    tcase_add_loop_test(tests, javascript_changes_no_total_of_a_span, 0, 20);
    tcase_add_test(tests, samples_have_their_own_stacks_or_those_of_the_table);
    tcase_add_test(tests, times_since_1970_are_exact_to_the_nanosecond);
    tcase_add_loop_test(tests, every_guess_is_told, 0, (int)COUNT_OF(guesses));
    tcase_add_test(tests, an_unclosed_array_gives_its_events);
    tcase_add_test(tests, packed_samples_come_back_exactly);
    tcase_add_test(tests, a_variant_counts_before_it_is_used);
    return suite;
}
