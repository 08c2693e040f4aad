/* The table `timeline`, on each kind of trace that has times. */
#include "tests/support/etl_builder.h"
#include "tests/support/service_trace.h"
#include "tests/support/support.h"
#include "tests/support/thread_script.h"

/* Returns "THREAD DEPTH NAME START-END" for each row, with the name from its last dot on. */
static const char *rows_of(yajl_val table)
{
    struct buffer text = { 0 };

    for (size_t i = 0; i < json_length(table, "rows"); i++) {
        yajl_val row = json_at(table, test_format("rows/%zu", i));
        const char *name = json_text(row, "name"), *dot = strrchr(name, '.');
        if (YAJL_IS_NUMBER(json_at(row, "thread")))
            buffer_format(&text, "%g ", json_number(row, "thread"));
        name = dot ? dot + 1 : name;
        buffer_format(&text, "%g %.*s %g-%g\n", json_number(row, "depth"), (int)strcspn(name, "("),
                      name, json_number(row, "start_ms"), json_number(row, "end_ms"));
    }
    return test_keep(&text);
}

static const char *two_threads(void)
{
    static const struct act acts[] = {
        { 1, "Shop.App.Main Shop.App.Load", 0, 100, .is_managed = true },
        { 1, "Shop.App.Main Shop.App.Save" ASLEEP, 100, .end_ms = 150 },
        { 1, "Shop.App.Main Shop.App.Load", 150, 200, .is_managed = true },
        { 2, "Shop.Jobs.Pack", 50, 120, .is_managed = true },
        { 1, .stack = POOL_IS_IDLE },
        { 2, .stack = POOL_IS_IDLE },
        { 0 },
    };
    return scripted_trace(acts, 300, true);
}

static const struct {
    const char *options, *rows;
} choices[] = {
    { "", "1 0 Main 0-200\n1 1 Load 0-100\n2 0 Pack 50-120\n1 1 Save 100-150\n1 2 Sleep 100-150\n"
          "1 1 Load 150-200\n" },
    { "--by thread --depth 0", "1 0 Main 0-200\n2 0 Pack 50-120\n" },
    { "--thread 2", "2 0 Pack 50-120\n" },
    { "--start 110 --end 150",
      "2 0 Pack 110-120\n1 0 Main 110-150\n1 1 Save 110-150\n1 2 Sleep 110-150\n" },
    { "--through '*.Load'",
      "1 0 Main 0-100\n1 1 Load 0-100\n1 0 Main 150-200\n1 1 Load 150-200\n" },
    { "--focus '*.Save'", "1 0 Save 100-150\n1 1 Sleep 100-150\n" },
    { "--rows '*.Load'", "1 1 Load 0-100\n1 1 Load 150-200\n" },
    { "--min-percent 30", "1 0 Main 0-200\n1 1 Load 0-100\n" },
};

START_TEST(rows_are_stretches_in_time_order_under_the_filters)
{
    struct run run =
        run_shell("$STACKDIVE timeline %s --format json %s", two_threads(), choices[_i].options);
    ck_assert_str_eq(rows_of(json_of(run)), choices[_i].rows);
}
END_TEST

START_TEST(a_stretch_tells_its_running_from_its_waiting)
{
    yajl_val table = STACKDIVE_JSON("timeline", two_threads());
    ck_assert_double_eq(json_number(table, "rows/0/running_ms"), 150);
    ck_assert_double_eq(json_number(table, "rows/0/wait_ms"), 50);
    assert_contains(STACKDIVE("timeline", two_threads(), "--format", "csv").out,
                    "start_ms,end_ms,duration_ms,running_ms,wait_ms,process,pid,thread,depth,name");
    assert_contains(STACKDIVE("timeline", two_threads(), "--idle").out, "LowLevelLifoSemaphore");
}
END_TEST

START_TEST(a_gate_judges_single_stretches)
{
    const char *trace = two_threads();
    ck_assert_int_eq(
        STACKDIVE("timeline", trace, "--rows", "*.Load", "--fail-if", "duration_ms > 90").status,
        1);
    ck_assert_int_eq(
        STACKDIVE("timeline", trace, "--rows", "*.Load", "--fail-if", "duration_ms > 110").status,
        0);
}
END_TEST

#define PERF_SAMPLE(time, leaf) \
    "app 7/8 [000] 1." time ": 1000000 cpu-clock:\n\t10 " leaf " (/app)\n\t20 main (/app)\n\n"
#define PERF_CYCLES(time, leaf) \
    "app 7/8 [000] 1." time ": 2500000 cycles:\n\t10 " leaf " (/app)\n\t20 main (/app)\n\n"
#define V8_NODE(id, name, children) \
    "{\"id\":" #id ",\"callFrame\":{\"functionName\":\"" name \
    "\",\"url\":\"\"},\"children\":[" children "]}"

static const struct {
    const char *name, *content, *rows;
} formats[] = {
    /* The sampler's clock wavers, and then the thread does not run for a while. */
    { "perf.txt",
      PERF_SAMPLE("000000", "a") PERF_SAMPLE("001200", "a") PERF_SAMPLE("002000", "b")
          PERF_SAMPLE("009000", "b"),
      "8 0 app!main 0-3\n8 1 app!a 0-2\n8 1 app!b 2-3\n8 0 app!main 9-10\n8 1 app!b 9-10\n" },
    { "cycles.txt",
      PERF_CYCLES("000000", "a") PERF_CYCLES("001000", "a") PERF_CYCLES("002000", "b")
          PERF_CYCLES("009000", "b"),
      "8 0 app!main 0-3\n8 1 app!a 0-2\n8 1 app!b 2-3\n8 0 app!main 9-10\n8 1 app!b 9-10\n" },
    /* Spans are exact, so a short gap is a gap. */
    { "chrome.json",
      "{\"traceEvents\":[{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"name\":\"task\",\"ts\":0,\"dur\":10000},"
      "{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"name\":\"paint\",\"ts\":2000,\"dur\":3000},"
      "{\"ph\":\"X\",\"pid\":1,\"tid\":2,\"name\":\"task\",\"ts\":10500,\"dur\":10000}]}",
      "2 0 task 0-10\n2 1 paint 2-5\n2 0 task 10.5-20.5\n" },
    { "node.cpuprofile",
      "{\"nodes\":[" V8_NODE(1, "(root)", "2") "," V8_NODE(2, "run", "3") "," V8_NODE(
          3, "parse",
          "") "],\"startTime\":0,\"endTime\":4000,\"samples\":[2,3,3,2],\"timeDeltas\":[0,1000,1000,1000]}",
      "0 run 0-4\n1 parse 1-3\n" },
};

START_TEST(saved_stacks_with_times_have_a_timeline)
{
    const char *path = scratch_text(formats[_i].name, formats[_i].content);
    ck_assert_str_eq(rows_of(STACKDIVE_JSON("timeline", path)), formats[_i].rows);
}
END_TEST

static void log_profiler(struct etl_builder *etl, uint16_t id, struct payload payload)
{
    etl_event(etl, &(struct etl_event){
                       .provider = GUID(0xC6F30827, 0xDD2D, 0x4FEE, 0xAD2E, 0xBBA0CE6CBD8F),
                       .id = id,
                       .payload = payload });
}

/* Method a calls b twice, and is not seen to return. */
static const char *timed_calls(void)
{
    enum { ENTER = 1, LEAVE = 2, METHOD = 13 };
    static const struct {
        double ms;
        uint16_t id;
        char method;
    } steps[] = { { 10, ENTER, 'a' }, { 20, ENTER, 'b' }, { 25, LEAVE, 'b' }, { 30, ENTER, 'b' },
                  { 32, ENTER, 'c' }, { 36, LEAVE, 'c' }, { 40, LEAVE, 'b' } };
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_as(etl, 9, 1);
    for (char name[] = "a"; *name <= 'c'; ++*name)
        log_profiler(etl, METHOD, PAYLOAD(U64(*name), WSTR(name), WSTR("T"), WSTR("m.dll")));
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        etl_at(etl, steps[i].ms);
        log_profiler(etl, steps[i].id, PAYLOAD(U64(steps[i].method), U64(i + 1), U32(0)));
    }
    struct buffer file = etl_finish(etl);
    const char *path = scratch_file("calls.etl", buffer_bytes(&file));
    buffer_free(&file);
    return path;
}

START_TEST(the_profilers_etl_has_a_row_for_each_call)
{
    static const char rows[] = "1 0 a 10-40\n1 1 b 20-25\n1 1 b 30-40\n1 2 c 32-36\n";
    const char *path = timed_calls();

    ck_assert_str_eq(rows_of(STACKDIVE_JSON("timeline", path)), rows);
    ck_assert_str_eq(rows_of(STACKDIVE_JSON("timeline", path, "--start", "35")),
                     "1 0 a 35-40\n1 1 b 35-40\n1 2 c 35-36\n");
    assert_contains(STACKDIVE("timeline", path, "--fold", "*.b").err, "does not group, fold");
}
END_TEST

START_TEST(an_operation_keeps_only_the_times_that_threads_worked_for_it)
{
    yajl_val table = STACKDIVE_JSON("timeline", service_with_an_await(true), "--operation",
                                    "GET /cart/{id}@instance=1", "--depth", "0");
    ck_assert_uint_eq(json_length(table, "rows"), 2);
    ck_assert_double_eq_tol(json_number(table, "rows/0/duration_ms"), 5, 0.01);
    ck_assert_double_eq_tol(json_number(table, "rows/1/duration_ms"), 8, 0.01);
}
END_TEST

START_TEST(stacks_without_times_are_refused_with_the_reason)
{
    struct run run = STACKDIVE("timeline", scratch_text("a.folded", "main;work 3\n"));
    ck_assert_int_eq(run.status, 2);
    assert_contains(run.err, "a.folded has no timeline. The file has the weights");
}
END_TEST

Suite *timeline_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("timeline", &tests);

    tcase_add_loop_test(tests, rows_are_stretches_in_time_order_under_the_filters, 0,
                        COUNT_OF(choices));
    tcase_add_test(tests, a_stretch_tells_its_running_from_its_waiting);
    tcase_add_test(tests, a_gate_judges_single_stretches);
    tcase_add_loop_test(tests, saved_stacks_with_times_have_a_timeline, 0, COUNT_OF(formats));
    tcase_add_test(tests, the_profilers_etl_has_a_row_for_each_call);
    tcase_add_test(tests, an_operation_keeps_only_the_times_that_threads_worked_for_it);
    tcase_add_test(tests, stacks_without_times_are_refused_with_the_reason);
    return suite;
}
