/* The tables of collections and counters, and the findings about the heap, on built traces. */
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/support.h"

#include <math.h>

enum { MAIN = 0x1010, LOAD = 0x2010, CACHE = 0x3010 };
enum { PROGRAM = 101, COLLECTOR = 102, SAMPLER = 103 };
enum { SMALL = 0, INDUCED = 1, LARGE = 4 };
enum { BLOCKING, BACKGROUND, FOREGROUND };
enum { FOR_SAMPLER = 0, FOR_GC = 1, FOR_BACKGROUND = 6 };
enum { RESTARTED = 3, SUSPENDED = 8 };

static struct nettrace_builder *begin(void)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ 0 });
    static const char *const names[] = { "Main", "Load", "Cache" };

    nettrace_as(trace, 100, PROGRAM);
    nettrace_clr(trace, 152, 1, CLR_MODULE(1, "/app/Mill.dll"), NO_STACK);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        nettrace_clr(
            trace, 143, 1,
            CLR_METHOD(i + 1, 1, 0x1000 * (i + 1), 0x100, "Mill.Job", names[i], "void  ()"),
            NO_STACK);
    return trace;
}

static const char *saved(struct buffer file)
{
    const char *path = scratch_file("mill", buffer_bytes(&file));

    buffer_free(&file);
    return path;
}

static void at(struct nettrace_builder *trace, double ms, uint64_t tid)
{
    nettrace_at(trace, ms);
    nettrace_as(trace, 100, tid);
}

static void suspend(struct nettrace_builder *trace, double ms, uint64_t tid, uint32_t reason)
{
    at(trace, ms, tid);
    nettrace_clr(trace, 9, 1, PAYLOAD(U32(reason), U32(0), U16(0)), NO_STACK);
}

static void step(struct nettrace_builder *trace, double ms, uint64_t tid, uint32_t id)
{
    at(trace, ms, tid);
    nettrace_clr(trace, id, 1, PAYLOAD(U16(0)), NO_STACK);
}

static void start(struct nettrace_builder *trace, uint32_t number, uint32_t generation,
                  uint32_t reason, uint32_t kind)
{
    nettrace_clr(trace, 1, 1, PAYLOAD(U32(number), U32(generation), U32(reason), U32(kind), U16(0)),
                 NO_STACK);
}

static void finish(struct nettrace_builder *trace, uint32_t number, double after_mb, double kept_mb)
{
    nettrace_clr(trace, 2, 1, PAYLOAD(U32(number), U32(0), U16(0)), NO_STACK);
    nettrace_clr(trace, 4, 1,
                 PAYLOAD(ZEROS(32), U64(after_mb * 1e6), U64(kept_mb * 1e6), ZEROS(46)), NO_STACK);
}

struct collection {
    double ms, pause_ms;
    uint32_t generation, reason;
    double after_mb;
};

/* Job.Load sets it off. A full collection finds all of the heap alive. */
static void collect(struct nettrace_builder *trace, uint32_t number, struct collection gc)
{
    suspend(trace, gc.ms, PROGRAM, FOR_GC);
    nettrace_clr(trace, 35, 0, PAYLOAD(U32(gc.reason), U16(0)), STACK(LOAD, MAIN));
    start(trace, number, gc.generation, gc.reason, BLOCKING);
    at(trace, gc.ms + gc.pause_ms, PROGRAM);
    finish(trace, number, gc.after_mb, gc.generation == 2 ? gc.after_mb : 0);
    step(trace, gc.ms + gc.pause_ms, PROGRAM, RESTARTED);
}

static void allocate_in(struct nettrace_builder *trace, uint64_t method, double mb, bool is_large,
                        const char *type)
{
    nettrace_clr(trace, 10, 3, CLR_ALLOCATION(mb * 1e6, is_large, type), STACK(method, MAIN));
}

START_TEST(pauses_go_to_their_own_collections_however_they_overlap)
{
    struct nettrace_builder *trace = begin();

    /* The sampler's suspension ends within the first pause, which another thread ends. */
    suspend(trace, 9, SAMPLER, FOR_SAMPLER);
    suspend(trace, 10, PROGRAM, FOR_GC);
    step(trace, 11, SAMPLER, RESTARTED);
    step(trace, 12, PROGRAM, SUSPENDED);
    start(trace, 1, 2, LARGE, BACKGROUND);
    step(trace, 14, COLLECTOR, RESTARTED);
    /* The background collection asks for its later pause while a foreground one runs. */
    suspend(trace, 20, PROGRAM, FOR_GC);
    step(trace, 21, PROGRAM, SUSPENDED);
    start(trace, 2, 0, SMALL, FOREGROUND);
    suspend(trace, 22, COLLECTOR, FOR_BACKGROUND);
    at(trace, 23, PROGRAM);
    finish(trace, 2, 7, 1);
    step(trace, 23, PROGRAM, RESTARTED);
    step(trace, 24, COLLECTOR, SUSPENDED);
    step(trace, 30, COLLECTOR, RESTARTED);
    finish(trace, 1, 5, 4);
    /* The recording ends inside the last. */
    suspend(trace, 40, PROGRAM, FOR_GC);
    start(trace, 3, 1, INDUCED, BLOCKING);
    const char *path = saved(nettrace_finish(trace));

    ck_assert_str_eq(STACKDIVE("gcs", path, "--format", "csv").out,
                     "process,number,generation,reason,kind,start_ms,pause_ms,heap_before_bytes,"
                     "heap_after_bytes,promoted_bytes,allocated_bytes,frame\n"
                     "100,1,2,AllocLarge,background,12,12,,5000000,4000000,,\n"
                     "100,2,0,AllocSmall,foreground,21,3,,7000000,1000000,,\n"
                     "100,3,1,Induced,blocking,40,,,,,,\n");
    ck_assert_double_eq(json_number(STACKDIVE_JSON("gcs", path), "total"), 15);
    ck_assert_double_eq(json_number(STACKDIVE_JSON("summary", path), "gc/sum_ms"), 15);
    ck_assert_int_eq(STACKDIVE("gcs", path, "--fail-if", "pause_ms > 10").status, 1);
    ck_assert_int_eq(STACKDIVE("gcs", path, "--end", "35", "--fail-if", "pause_ms > 20").status, 0);
    assert_contains(STACKDIVE("gcs", path, "--fail-if", "pause_ms > 20").err, "pause_ms");
}
END_TEST

START_TEST(the_text_has_totals_and_the_heaps_outline)
{
    struct nettrace_builder *trace = begin();

    for (uint32_t i = 1; i <= 3; i++) {
        allocate_in(trace, LOAD, 2, false, "Row");
        collect(trace, i, (struct collection){ 100 * i, i == 2 ? 8 : 1, i / 3, SMALL, 10 * i });
    }
    ck_assert_str_eq(
        STACKDIVE("gcs", saved(nettrace_finish(trace)), "--ascii", "--by", "pause").out,
        "3 collections; 10 ms in 3 pauses, 3.3% of the time; sizes in MB\n"
        "GC  Gen  Reason         ms  Pause  Before  After  Kept  New  Set off in\n"
        " 2    0  AllocSmall  200.0   8.00       -   20.0   0.0  2.0  Job.Load\n"
        " 1    0  AllocSmall  100.0   1.00       -   10.0   0.0  2.0  Job.Load\n"
        " 3    1  AllocSmall  300.0   1.00       -   30.0   0.0  2.0  Job.Load\n"
        "Generation 0: 2 collections paused 9.0 ms, at most 8.0 ms.\n"
        "Generation 1: 1 collection paused 1.0 ms, at most 1.0 ms.\n"
        "Heap after collections: 10 MB _=# 30 MB\n");
}
END_TEST

START_TEST(a_gate_cannot_pass_on_what_was_not_recorded)
{
    const char *path = saved(nettrace_finish(begin()));
    struct run gcs = STACKDIVE("gcs", path, "--fail-if", "pause_ms > 1");
    struct run counters = STACKDIVE("counters", path, "--fail-if", "max > 1");

    ck_assert_int_gt(gcs.status, 1);
    assert_contains(gcs.err, "no collections");
    ck_assert_int_gt(counters.status, 1);
    assert_contains(counters.err, "EventCounterIntervalSec=1");
}
END_TEST

static void log_counter(struct etl_builder *etl, struct payload schema, struct payload payload)
{
    etl_event(etl,
              &(struct etl_event){ .provider = GUID(0x11111111, 0x2222, 0x3333, 0x4444, 0x5555),
                                   .provider_name = "Mill",
                                   .schema = schema,
                                   .payload = payload });
}

/* In a schema, 1 is text, 7 an integer, 12 a real, and 24 a struct of so many members. */
static void log_mean(struct etl_builder *etl, double mean, uint32_t count, double min, double max)
{
    log_counter(etl,
                PAYLOAD(ASTR("EventCounters"), ASTR("Payload"), U8(24 | 0x80), U8(6), ASTR("Name"),
                        U8(1), ASTR("Mean"), U8(12), ASTR("Count"), U8(7), ASTR("Min"), U8(12),
                        ASTR("Max"), U8(12), ASTR("DisplayUnits"), U8(1)),
                PAYLOAD(WSTR("job-time"), F64(mean), U32(count), F64(min), F64(max), WSTR("ms")));
}

static void log_increment(struct etl_builder *etl, double increment, double seconds)
{
    log_counter(etl,
                PAYLOAD(ASTR("EventCounters"), ASTR("Payload"), U8(24 | 0x80), U8(4), ASTR("Name"),
                        U8(1), ASTR("Increment"), U8(12), ASTR("IntervalSec"), U8(12),
                        ASTR("Series"), U8(1)),
                PAYLOAD(WSTR("jobs"), F64(increment), F64(seconds), WSTR("Interval=2000")));
}

START_TEST(counters_weigh_their_means_and_turn_increments_into_rates)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ 0 });

    etl_as(etl, 100, PROGRAM);
    etl_at(etl, 2000);
    log_mean(etl, 10, 3, 5, 20);
    log_increment(etl, 6, 2.01);
    etl_at(etl, 4000);
    log_mean(etl, 30, 1, 30, 30);
    log_increment(etl, 18, 1.99);
    /* Nothing was measured here, and the timer came late. */
    etl_at(etl, 8000);
    log_mean(etl, 0, 0, INFINITY, -INFINITY);
    log_increment(etl, 24, 4);
    const char *path = saved(etl_finish(etl));

    ck_assert_str_eq(STACKDIVE("counters", path, "--format", "csv").out,
                     "process,provider,name,unit,kind,min,mean,max,last,sum\n"
                     "100,Mill,job-time,ms,mean,5,15,30,30,\n"
                     "100,Mill,jobs,/s,incrementing,3,6,9,6,48\n");
    assert_contains(STACKDIVE("counters", path).out, "/s    ▁█▅    jobs\n");
    assert_contains(STACKDIVE("counters", path, "--ascii").out, "/s    _#=    jobs\n");
    ck_assert_double_eq(
        json_number(STACKDIVE_JSON("counters", path, "jobs", "--start", "3000"), "rows/0/min"), 6);
    ck_assert_int_eq(STACKDIVE("counters", path, "jobs", "--fail-if", "max > 8").status, 1);
    ck_assert_int_eq(STACKDIVE("counters", path, "jobs", "--fail-if", "max > 9").status, 0);
}
END_TEST

/* Returns the findings of a kind, a line each. */
static const char *found(const char *path, const char *kind)
{
    yajl_val summary = STACKDIVE_JSON("summary", path);
    const char *lines = "";

    for (size_t i = 0; i < json_length(summary, "findings"); i++) {
        yajl_val finding = json_at(summary, test_format("findings/%zu", i));
        if (strcmp(json_text(finding, "kind"), kind) == 0)
            lines = test_format("%s%s\n", lines, json_text(finding, "text"));
    }
    return lines;
}

/* Each has 20 collections, one every 500 ms. */
static const struct {
    struct collection gc;
    const char *text;
} pausing[] = {
    { { 0, 20, 0, SMALL, 10 }, "" },
    { { 0, 60, 1, SMALL, 10 },
      "Job.Cache allocates 160 MB of Row: 20 generation 1 collections (AllocSmall) paused 1.2 s of "
      "10 s, up to 60 ms each.\n" },
    { { 0, 3, 2, LARGE, 10 },
      "Job.Load allocates 60 MB of large Byte[]: 20 generation 2 collections (AllocLarge) paused 60 "
      "ms of 10 s, up to 3.0 ms each.\n" },
    { { 0, 20, 2, INDUCED, 10 },
      "Job.Load calls GC.Collect: 20 generation 2 collections (Induced) paused 400 ms of 10 s, up "
      "to 20 ms each.\n" },
    { { 0, 0.5, 2, INDUCED, 10 }, "" },
};

START_TEST(pauses_that_matter_are_blamed_on_their_cause)
{
    struct nettrace_builder *trace = begin();
    struct collection gc = pausing[_i].gc;

    for (uint32_t i = 1; i <= 20; i++) {
        allocate_in(trace, CACHE, 8, false, "Mill.Row");
        allocate_in(trace, LOAD, 3, true, "System.Byte[]");
        gc.ms = 500 * i;
        collect(trace, i, gc);
    }
    ck_assert_str_eq(found(saved(nettrace_finish(trace)), "gc"), pausing[_i].text);
}
END_TEST

START_TEST(a_method_keeps_its_spelling_at_the_start_of_a_sentence)
{
    struct nettrace_builder *trace = begin();

    nettrace_clr(trace, 143, 1, CLR_METHOD(4, 1, 0x4000, 0x100, "Mill.grind", "Invoke", "void  ()"),
                 NO_STACK);
    for (uint32_t i = 1; i <= 20; i++) {
        allocate_in(trace, 0x4010, 8, false, "Mill.Row");
        collect(trace, i, (struct collection){ 500 * i, 60, 1, SMALL, 10 });
    }
    assert_contains(found(saved(nettrace_finish(trace)), "gc"), "grind.Invoke allocates");
}
END_TEST

/* Collections come every 500 ms. The heap has 10 MB and a step for each, up to a ceiling. */
static const struct {
    uint32_t count, full_every;
    double step_mb, ceiling_mb, garbage_mb;
    bool is_starting;
    const char *alarm, *doubt;
} growing[] = {
    { 12, 4, 2, 100, 0, false,
      "The live heap rose from 18 to 34 MB in 4.0 s, 4 MB/s. Meanwhile Job.Cache allocated 16 MB "
      "(Row), Job.Load 400 MB (String).\n",
      NULL },
    { 12, 8, 2, 100, 0, false, "The live heap rose from 12 to 26 MB in 3.5 s", NULL },
    { 20, 2, 2, 100, 0, true, "The live heap rose from 22 to 50 MB", NULL },
    { 12, 99, 2, 100, 0, false, NULL, "The heap rose from 12 to 34 MB" },
    { 12, 2, 5, 30, 0, false, NULL, NULL }, /* a cache fills, and stays full */
    { 6, 1, 5, 100, 0, true, NULL, NULL }, /* the program starts */
    { 12, 4, 0, 100, 20, false, NULL, NULL }, /* each full collection frees what had piled up */
};

START_TEST(growth_is_an_alarm_only_when_full_collections_show_it_to_last)
{
    struct nettrace_builder *trace = begin();

    if (growing[_i].is_starting)
        nettrace_clr(trace, 187, 0, NO_PAYLOAD, NO_STACK);
    for (uint32_t i = 1; i <= growing[_i].count; i++) {
        uint32_t since_full = i % growing[_i].full_every;
        double live_mb = fmin(10 + i * growing[_i].step_mb, growing[_i].ceiling_mb);
        allocate_in(trace, CACHE, 2, false, "Mill.Row");
        allocate_in(trace, LOAD, 50, false, "System.String");
        collect(trace, i,
                (struct collection){ 500 * i, 1, since_full ? 0 : 2, SMALL,
                                     live_mb + since_full * growing[_i].garbage_mb });
    }
    const char *path = saved(nettrace_finish(trace));

    if (growing[_i].alarm)
        assert_contains(found(path, "heap-growth"), growing[_i].alarm);
    else
        ck_assert_str_eq(found(path, "heap-growth"), "");
    assert_contains_at(found(path, "blind-spot"), growing[_i].doubt ? growing[_i].doubt : "heap",
                       growing[_i].doubt != NULL, __FILE__, __LINE__);
}
END_TEST

START_TEST(only_a_cause_in_allocations_needs_them_recorded)
{
    struct nettrace_builder *trace = begin();

    for (uint32_t i = 1; i <= 5; i++)
        collect(trace, i, (struct collection){ 500 * i, 50, 2, _i ? LARGE : INDUCED, 10 });
    const char *path = saved(nettrace_finish(trace));

    assert_contains(found(path, "gc"), _i ? "Job.Load allocates large" : "Job.Load calls");
    assert_contains_at(found(path, "blind-spot"), "Allocations", _i, __FILE__, __LINE__);
}
END_TEST

Suite *gcs_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("gcs", &tests);

    tcase_add_test(tests, pauses_go_to_their_own_collections_however_they_overlap);
    tcase_add_test(tests, the_text_has_totals_and_the_heaps_outline);
    tcase_add_test(tests, a_gate_cannot_pass_on_what_was_not_recorded);
    tcase_add_test(tests, counters_weigh_their_means_and_turn_increments_into_rates);
    tcase_add_loop_test(tests, pauses_that_matter_are_blamed_on_their_cause, 0, COUNT_OF(pausing));
    tcase_add_test(tests, a_method_keeps_its_spelling_at_the_start_of_a_sentence);
    tcase_add_loop_test(tests, growth_is_an_alarm_only_when_full_collections_show_it_to_last, 0,
                        COUNT_OF(growing));
    tcase_add_loop_test(tests, only_a_cause_in_allocations_needs_them_recorded, 0, 2);
    return suite;
}
