/*
 * make_hard SHAPE COUNT FILE
 *
 * Writes a file whose shape would make a careless step quadratic in COUNT. Unless its shape
 * says what it counts, a trace has a method that "*Main*" matches, and the total weight COUNT.
 */
#include "base/memory.h"
#include "base/number.h"
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"
#include "tests/support/portable_pdb_builder.h"

#include <stdlib.h>

enum { PID = 4000, TID = 5000, MODULE_ID = 1, METHOD_SIZE = 256, METHOD_RUNDOWN = 144 };
enum { MODULE_RUNDOWN = 154, CORE_ID = 2, INSTANCES_PER_REGION = 20, LINES_PER_METHOD = 50 };
enum { GC_START = 1, GC_END, RESTART_END, HEAP_STATS, SUSPEND_START = 9, ALLOCATION_TICK };
enum { THROW = 80, CONTENTION_START, CONTENTION_STOP = 91, IL_MAP_RUNDOWN = 150, CATCH = 250 };

static const struct guid pdb_guid = GUID(1, 2, 3, 4, 5);

static const uint64_t KERNEL = UINT64_C(0xFFFFF80000001000), CODE = UINT64_C(0x7FF800000000);

static void folded_children(FILE *out, unsigned count)
{
    for (unsigned child = 0; child < count; child++)
        fprintf(out, "app!Program.Main;app!Type%u.Method%u 1\n", child / 10, child);
}

/* Half of the frames are distinct, and the others recur. */
static void folded_depth(FILE *out, unsigned count)
{
    fputs("app!Program.Main", out);
    for (unsigned depth = 1; depth < count; depth++)
        fprintf(out, ";app!Type.Method%u", depth % 2 ? depth : depth % 10);
    fprintf(out, " %u\n", count);
}

/* Names on which a backtracking matcher would try every split for *a*a*a*a*b. */
static void folded_letters(FILE *out, unsigned count)
{
    char letters[1001] = { 0 };
    memset(letters, 'a', sizeof letters - 1);
    for (unsigned name = 0; name < count; name++)
        fprintf(out, "app!Program.Main;app!Type.b%s%u 1\n", letters, name);
}

static void begin_calls(FILE *out, unsigned method_count)
{
    fputs("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<Root><Methods>\n", out);
    for (unsigned method = 1; method <= method_count; method++)
        fprintf(out,
                "<MethodInfo FunctionID=\"%X\" MethodName=\"%s\" TypeName=\"Type%u\" "
                "ModulePath=\"app.dll\" />\n",
                method, method == 1 ? "Main" : "Step", method);
    fputs("</Methods><Frames>\n", out);
}

static void open_call(FILE *out, unsigned method, unsigned sequence)
{
    fprintf(out, "<MethodFrame FunctionID=\"%X\" Sequence=\"%u\">", method, sequence);
}

static void calls_children(FILE *out, unsigned count)
{
    begin_calls(out, count);
    fputs("<RootFrame ThreadId=\"1\">", out);
    for (unsigned call = 1; call <= count; call++) {
        open_call(out, call, call);
        fputs(call > 1 ? "</MethodFrame>\n" : "", out);
    }
    fputs("</MethodFrame></RootFrame></Frames></Root>\n", out);
}

static void calls_depth(FILE *out, unsigned count)
{
    begin_calls(out, count);
    fputs("<RootFrame ThreadId=\"1\">", out);
    for (unsigned call = 1; call <= count; call++)
        open_call(out, call % 2 ? call : call % 10 + 2, call);
    for (unsigned call = 1; call <= count; call++)
        fputs("</MethodFrame>\n", out);
    fputs("</RootFrame></Frames></Root>\n", out);
}

static void calls_threads(FILE *out, unsigned count)
{
    begin_calls(out, 1);
    for (unsigned thread = 1; thread <= count; thread++) {
        fprintf(out, "<RootFrame ThreadId=\"%u\">", thread);
        open_call(out, 1, 1);
        fputs("</MethodFrame></RootFrame>\n", out);
    }
    fputs("</Frames></Root>\n", out);
}

static uint64_t address_of(unsigned method)
{
    return CODE + (uint64_t)method * METHOD_SIZE + 16;
}

static struct etl_builder *begin_etl(FILE *out)
{
    struct etl_builder *etl = etl_begin((struct etl_options){ .out = out });
    etl_process(etl, ETL_RUNDOWN_START, PID, "app.exe", "app.exe");
    etl_thread(etl, ETL_RUNDOWN_START, PID, TID);
    etl_sample_interval(etl, 1);
    etl_as(etl, PID, TID);
    return etl;
}

static void finish_etl(struct etl_builder *etl, unsigned method_count)
{
    for (unsigned method = 0; method < method_count; method++) {
        char name[32];
        snprintf(name, sizeof name, "Method%u", method);
        etl_clr_rundown(etl, METHOD_RUNDOWN, 1,
                        CLR_METHOD(method + 1, MODULE_ID, CODE + (uint64_t)method * METHOD_SIZE,
                                   METHOD_SIZE, "Program", method ? name : "Main", "void  ()"));
    }
    etl_clr_rundown(etl, MODULE_RUNDOWN, 1, CLR_MODULE(MODULE_ID, "C:\\app.dll"));
    etl_finish(etl);
}

static void etl_threads(FILE *out, unsigned count)
{
    struct etl_builder *etl = begin_etl(out);
    for (unsigned thread = 1; thread <= count; thread++) {
        etl_at(etl, thread);
        etl_thread(etl, ETL_START, PID, TID + 4 * thread);
        etl_as(etl, PID, TID + 4 * thread);
        etl_sample_with_stack(etl, STACK(address_of(0)));
    }
    finish_etl(etl, 1);
}

static void etl_methods(FILE *out, unsigned count)
{
    struct etl_builder *etl = begin_etl(out);
    for (unsigned method = 1; method <= count; method++) {
        etl_at(etl, method);
        etl_sample_with_stack(etl, STACK(address_of(method), address_of(0)));
    }
    finish_etl(etl, count + 1);
}

/* Every sample is in the kernel, and one user half at the very end completes them all. */
static void etl_waiting(FILE *out, unsigned count)
{
    struct etl_builder *etl = begin_etl(out);
    for (unsigned sample = 1; sample <= count; sample++) {
        etl_at(etl, sample);
        etl_sample_with_stack(etl, STACK(KERNEL + sample % 100 * 16, KERNEL));
    }
    etl_stack(etl, count, STACK(address_of(0)));
    finish_etl(etl, 1);
}

/* The runtime's own methods lie below those of the program. */
static const uint64_t ENTER_LOCK = CODE - METHOD_SIZE + 16;

static void name_method(struct nettrace_builder *trace, unsigned method)
{
    char name[32];
    snprintf(name, sizeof name, "Method%u", method);
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     PAYLOAD(U64(method + 1), U64(MODULE_ID), U64(address_of(method) - 16),
                             U32(METHOD_SIZE), U32(0x06000001 + method), U32(8), WSTR("Program"),
                             WSTR(method ? name : "Main"), WSTR("void  ()"), U16(0)));
}

static void finish_nettrace(struct nettrace_builder *trace, unsigned method_count)
{
    for (unsigned method = 0; method < method_count; method++)
        name_method(trace, method);
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(0, CORE_ID, ENTER_LOCK - 16, METHOD_SIZE,
                                "System.Threading.Monitor", "Enter", "void  ()"));
    nettrace_rundown(trace, MODULE_RUNDOWN, 1, CLR_MODULE(CORE_ID, "/System.Private.CoreLib.dll"));
    nettrace_rundown(trace, MODULE_RUNDOWN, 2,
                     PAYLOAD(U64(MODULE_ID), U64(MODULE_ID), U32(0), U32(0), WSTR("/app.dll"),
                             WSTR(""), U16(0), RAW(&pdb_guid, sizeof pdb_guid), U32(1),
                             WSTR("/app.pdb"), ZEROS(20), WSTR("")));
    nettrace_finish(trace);
}

/* Each thread is in two rounds of the sampler, which are half a millisecond apart. */
static void nettrace_threads(FILE *out, unsigned count)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned sample = 0; sample < 2 * count; sample++) {
        unsigned round = (sample + 1) / 2;
        nettrace_at(trace, 1 + round * 0.5);
        nettrace_as(trace, PID, TID + sample / 2);
        nettrace_sample(trace, true, STACK(address_of(0)));
    }
    finish_nettrace(trace, 1);
}

static const struct nettrace_kind
    request_start = { "Microsoft.AspNetCore.Hosting", 3, "RequestStart",
                      .fields = "method:string path:string" },
    request_stop = { "Microsoft.AspNetCore.Hosting", 4, .name = "RequestStop" },
    call_start = { "System.Net.Http", 1, "RequestStart",
                   .fields = "scheme:string host:string port:i32 pathAndQuery:string" },
    call_stop = { "System.Net.Http", 2, .name = "RequestStop" };

static void set_activity(struct nettrace_builder *trace, unsigned id, unsigned related)
{
    struct guid ids[2] = { 0 };
    memcpy(&ids[0], &id, sizeof id);
    memcpy(&ids[1], &related, sizeof related);
    nettrace_activity(trace, ids[0], ids[1]);
}

/* Each request has an id of its own in its path, and a sample. Eight are open at a time. */
static void nettrace_requests(FILE *out, unsigned count)
{
    enum { THREADS = 8 };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned step = 0; step < count + THREADS; step++) {
        unsigned ended = step + 1 - THREADS, begun = step + 1;
        char path[32];
        nettrace_at(trace, 1 + step / (double)THREADS);
        nettrace_as(trace, PID, TID + step % THREADS);
        if (step >= THREADS) {
            set_activity(trace, ended, 0);
            nettrace_event(trace, request_stop, NO_PAYLOAD, STACK(address_of(0)));
        }
        if (step >= count)
            continue;
        snprintf(path, sizeof path, "/item/%u", step);
        set_activity(trace, begun, 0);
        nettrace_event(trace, request_start, PAYLOAD(WSTR("GET"), WSTR(path)),
                       STACK(address_of(0)));
        nettrace_sample(trace, true, STACK(address_of(0)));
    }
    finish_nettrace(trace, 1);
}

/* Each digit becomes a word, so that no segment looks like a value. */
static void spell_route(unsigned route, char *path)
{
    for (; route > 0; route /= 5)
        path += sprintf(path, "/word%c", 'v' + route % 5);
}

/* COUNT routes have two requests each, which call out. A tenth of COUNT are open at a time. */
static void nettrace_routes(FILE *out, unsigned count)
{
    enum { THREADS = 16 };
    unsigned requests = 2 * count, open = count / 10;
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned step = 0; step < requests + open; step++) {
        unsigned ended = step + 1 - open, begun = step + 1, method = 1 + step % count;
        char path[128];
        nettrace_at(trace, 1 + step / (double)THREADS);
        nettrace_as(trace, PID, TID + step % THREADS);
        if (step >= open) {
            set_activity(trace, requests + ended, 0);
            nettrace_event(trace, call_stop, NO_PAYLOAD, NO_STACK);
            set_activity(trace, ended, 0);
            nettrace_event(trace, request_stop, NO_PAYLOAD, STACK(address_of(0)));
        }
        if (step >= requests)
            continue;
        spell_route(method, path);
        set_activity(trace, begun, 0);
        nettrace_event(trace, request_start, PAYLOAD(WSTR("GET"), WSTR(path)),
                       STACK(address_of(0)));
        nettrace_sample(trace, true, STACK(address_of(method), address_of(0)));
        set_activity(trace, requests + begun, begun);
        nettrace_event(trace, call_start, PAYLOAD(WSTR("http"), WSTR("bank"), U32(80), WSTR(path)),
                       STACK(address_of(method), address_of(0)));
    }
    finish_nettrace(trace, count + 1);
}

static void start_contention(struct nettrace_builder *trace, unsigned owner, struct addresses stack)
{
    nettrace_clr(trace, CONTENTION_START, 2,
                 PAYLOAD(U8(0), U16(0), PTR(owner + 1), PTR(owner + 1), U64(TID + owner)), stack);
}

/* COUNT threads have a method each, in which they take turns at a lock with a partner. */
static void write_waits(FILE *out, unsigned count, bool is_logged)
{
    enum { ROUNDS = 20, ROUND_MS = 50 };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned round = 0; round < ROUNDS + 2; round++) {
        for (unsigned thread = 0; thread < count; thread++) {
            struct addresses waiting = STACK(ENTER_LOCK, address_of(1 + thread), address_of(0));
            bool has_turn = (round + thread) % 2 == 0, waits = !has_turn && round < ROUNDS;
            nettrace_at(trace, 1 + ROUND_MS * round + thread / (double)count);
            nettrace_as(trace, PID, TID + thread);
            if (is_logged && waits)
                start_contention(trace, thread ^ 1, waiting);
            if (is_logged && has_turn && round > 0 && round <= ROUNDS)
                nettrace_clr(trace, CONTENTION_STOP, 1, PAYLOAD(U8(0), U16(0), F64(0)), NO_STACK);
            nettrace_sample(trace, !waits,
                            waits ? waiting : STACK(address_of(1 + thread), address_of(0)));
        }
    }
    finish_nettrace(trace, count + 1);
}

static void nettrace_waits(FILE *out, unsigned count)
{
    write_waits(out, count, true);
}

/* Without the runtime's events, each holder must be inferred from the samples. */
static void nettrace_unlogged(FILE *out, unsigned count)
{
    write_waits(out, count, false);
}

/* COUNT threads form one deadlock, in which each waits for the next. */
static void nettrace_deadlock(FILE *out, unsigned count)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned round = 0; round < 4; round++) {
        for (unsigned thread = 0; thread < count; thread++) {
            struct addresses stack = STACK(ENTER_LOCK, address_of(1 + thread), address_of(0));
            nettrace_at(trace, 1 + 2000 * round + thread / (double)count);
            nettrace_as(trace, PID, TID + thread);
            if (round == 0)
                start_contention(trace, (thread + 1) % count, stack);
            nettrace_sample(trace, false, stack);
        }
    }
    finish_nettrace(trace, count + 1);
}

/* Each of COUNT methods is switched out once. A tenth as many threads wake each other in a ring. */
static void etl_switches(FILE *out, unsigned count)
{
    unsigned threads = count / 10;
    struct etl_builder *etl = begin_etl(out);
    for (unsigned thread = 1; thread < threads; thread++)
        etl_thread(etl, ETL_RUNDOWN_START, PID, TID + 4 * thread);
    for (unsigned step = 1; step <= count + threads; step++) {
        unsigned running = TID + 4 * ((step - 1) % threads), next = TID + 4 * (step % threads);
        struct addresses stack = STACK(address_of(1 + step % count), address_of(0));
        etl_at(etl, step);
        etl_as(etl, PID, running);
        etl_sample_with_stack(etl, stack);
        etl_at(etl, step + 0.25);
        etl_ready_thread(etl, next);
        etl_stack(etl, step + 0.25, stack);
        etl_at(etl, step + 0.5);
        etl_as(etl, PID, next);
        etl_context_switch(etl, running, next);
        etl_stack(etl, step + 0.5, stack);
    }
    finish_etl(etl, count + 1);
}

/* Each of COUNT collections follows an allocation of its own type, and leaves a larger heap. */
static void nettrace_gcs(FILE *out, unsigned count)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned gc = 1; gc <= count; gc++) {
        struct addresses stack = STACK(address_of(gc), address_of(0));
        char type[32];
        snprintf(type, sizeof type, "Type%u", gc);
        nettrace_as(trace, PID, TID + gc % 4);
        nettrace_at(trace, 2.0 * gc);
        nettrace_sample(trace, true, stack);
        nettrace_clr(trace, ALLOCATION_TICK, 3, CLR_ALLOCATION(100000, 0, type), stack);
        nettrace_at(trace, 2.0 * gc + 0.5);
        nettrace_clr(trace, SUSPEND_START, 1, PAYLOAD(U32(1), U32(gc), U16(0)), NO_STACK);
        nettrace_clr(trace, GC_START, 1, CLR_GC_START(gc, gc % 3, 0), NO_STACK);
        nettrace_at(trace, 2.0 * gc + 1.5);
        nettrace_clr(trace, GC_END, 1, PAYLOAD(U32(gc), U32(gc % 3), U16(0)), NO_STACK);
        nettrace_clr(trace, HEAP_STATS, 1, PAYLOAD(ZEROS(32), U64(gc * UINT64_C(50000)), ZEROS(54)),
                     NO_STACK);
        nettrace_clr(trace, RESTART_END, 1, PAYLOAD(U16(0)), NO_STACK);
    }
    finish_nettrace(trace, count + 1);
}

/* Each of COUNT methods throws an exception, which Main catches. A hundred share a type. */
static void nettrace_throws(FILE *out, unsigned count)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    nettrace_as(trace, PID, TID);
    for (unsigned method = 1; method <= count; method++) {
        struct addresses stack = STACK(address_of(method), address_of(0));
        char type[32];
        snprintf(type, sizeof type, "Failure%u", method / 100);
        nettrace_at(trace, 1 + 5000.0 * method / count);
        nettrace_sample(trace, true, stack);
        nettrace_clr(trace, THROW, 1, CLR_EXCEPTION(type, "failed", 0), stack);
        nettrace_clr(trace, CATCH, 0, CLR_CATCH(address_of(0), 1, "Program::Main()"), NO_STACK);
    }
    finish_nettrace(trace, count + 1);
}

/* Each of COUNT counters is read ten times. */
static void nettrace_counters(FILE *out, unsigned count)
{
    const struct nettrace_kind kind = { "Bench", 1, "EventCounters",
                                        .fields = "Name:string Mean:f64 Count:i32" };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    nettrace_as(trace, PID, TID);
    for (unsigned step = 0; step < 10 * count; step++) {
        char name[32];
        snprintf(name, sizeof name, "counter-%u", step % count);
        nettrace_at(trace, 1 + 1000.0 * step / count);
        nettrace_event(trace, kind, PAYLOAD(WSTR(name), F64(step), U32(1)), NO_STACK);
    }
    nettrace_sample(trace, true, STACK(address_of(0)));
    finish_nettrace(trace, 1);
}

/* Each of COUNT lines has a sample. Line N of a method is at IL offset N, and takes 4 bytes. */
static void nettrace_lines(FILE *out, unsigned count)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    struct buffer offsets = { 0 };
    nettrace_as(trace, PID, TID);
    for (unsigned line = 0; line <= count; line++) {
        nettrace_at(trace, 1 + line);
        nettrace_sample(
            trace, true,
            STACK(address_of(line % count / LINES_PER_METHOD) + line % LINES_PER_METHOD * 4 + 1));
    }
    for (unsigned line = 0; line < LINES_PER_METHOD; line++)
        put_number(&offsets, line, 4);
    for (unsigned line = 0; line < LINES_PER_METHOD; line++)
        put_number(&offsets, 16 + line * 4, 4);
    for (unsigned method = 0; method < count / LINES_PER_METHOD; method++) {
        nettrace_rundown(trace, IL_MAP_RUNDOWN, 0,
                         PAYLOAD(U64(method + 1), U64(0), U8(0), U16(LINES_PER_METHOD),
                                 RAW(offsets.data, offsets.size), U16(0)));
        name_method(trace, method);
    }
    buffer_free(&offsets);
    finish_nettrace(trace, 0);
}

static void lines_pdb(FILE *out, unsigned count)
{
    struct portable_point *points = allocate(count, sizeof *points);
    for (unsigned line = 0; line < count; line++)
        points[line] = (struct portable_point){ 1 + line / LINES_PER_METHOD,
                                                line % LINES_PER_METHOD, 1 + line, 0 };
    struct buffer pdb = portable_pdb_build(
        &(struct portable_plan){ pdb_guid, .documents = { { .path = "/src/Program.cs" } },
                                 .many_points = points, .many_count = count, .is_large = true });
    fwrite(pdb.data, 1, pdb.size, out);
    buffer_free(&pdb);
    free(points);
}

/* Region N runs from event 2N to event 2N + 1 of this provider. */
#define PROVIDER_TEXT "{00000007-0000-0000-0000-000000000000}"

static void etl_regions(FILE *out, unsigned count)
{
    struct etl_builder *etl = begin_etl(out);
    struct etl_event event = { 0 };
    guid_parse(PROVIDER_TEXT, &event.provider);
    for (unsigned step = 0; step < 2 * count * INSTANCES_PER_REGION; step++) {
        etl_at(etl, step + 1);
        event.id = (uint16_t)(step % (2 * count));
        etl_event(etl, &event);
    }
    finish_etl(etl, 1);
}

static void region_definitions(FILE *out, unsigned count)
{
    fputs("<InstrumentationManifest><Instrumentation><Regions>\n"
          "<RegionRoot Guid=\"{ffffffff-0000-0000-0000-000000000000}\" Name=\"Root\">\n",
          out);
    for (unsigned region = 0; region < count; region++)
        fprintf(out,
                "<Region Guid=\"{%08x-0000-0000-0000-000000000001}\" Name=\"Region%u\">"
                "<Start><Event Provider=\"" PROVIDER_TEXT "\" Id=\"%u\"/></Start>"
                "<Stop><Event Provider=\"" PROVIDER_TEXT "\" Id=\"%u\"/></Stop></Region>\n",
                region, region, 2 * region, 2 * region + 1);
    fputs("</RegionRoot></Regions></Instrumentation></InstrumentationManifest>\n", out);
}

static const struct shape {
    const char *name;
    void (*write)(FILE *out, unsigned count);
} shapes[] = {
    { "folded-children", folded_children },
    { "folded-depth", folded_depth },
    { "folded-letters", folded_letters },
    { "calls-children", calls_children },
    { "calls-depth", calls_depth },
    { "calls-threads", calls_threads },
    { "etl-threads", etl_threads },
    { "etl-methods", etl_methods },
    { "etl-waiting", etl_waiting },
    { "nettrace-threads", nettrace_threads },
    { "etl-regions", etl_regions },
    { "region-definitions", region_definitions },
    { "nettrace-requests", nettrace_requests },
    { "nettrace-routes", nettrace_routes },
    { "nettrace-waits", nettrace_waits },
    { "nettrace-unlogged", nettrace_unlogged },
    { "nettrace-deadlock", nettrace_deadlock },
    { "etl-switches", etl_switches },
    { "nettrace-gcs", nettrace_gcs },
    { "nettrace-throws", nettrace_throws },
    { "nettrace-counters", nettrace_counters },
    { "nettrace-lines", nettrace_lines },
    { "lines-pdb", lines_pdb },
};

int main(int argc, char **argv)
{
    const struct shape *shape = NULL;
    uint64_t count;
    for (size_t i = 0; argc == 4 && i < COUNT_OF(shapes); i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            shape = &shapes[i];
    if (!shape || !parse_unsigned(argv[2], &count)) {
        fputs("usage: make_hard SHAPE COUNT FILE\n", stderr);
        return 2;
    }
    FILE *out = fopen(argv[3], "wb");
    if (out)
        shape->write(out, (unsigned)count);
    if (!out || ferror(out) | fclose(out)) {
        perror(argv[3]);
        return 1;
    }
    return 0;
}
