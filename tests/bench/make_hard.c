/*
 * make_hard SHAPE COUNT FILE
 *
 * Writes a file whose shape would make a careless step quadratic in COUNT. Every trace has
 * a method that "*Main*" matches, and the total weight COUNT.
 */
#include "base/number.h"
#include "tests/support/etl_builder.h"
#include "tests/support/nettrace_builder.h"

#include <stdlib.h>

enum { PID = 4000, TID = 5000, MODULE_ID = 1, METHOD_SIZE = 256, METHOD_RUNDOWN = 144 };
enum { MODULE_RUNDOWN = 154, INSTANCES_PER_REGION = 20 };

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

static void nettrace_threads(FILE *out, unsigned count)
{
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned sample = 0; sample < 2 * count; sample++) {
        nettrace_at(trace, sample + 1);
        nettrace_as(trace, PID, TID + sample / 2);
        nettrace_sample(trace, true, STACK(address_of(0)));
    }
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(1, MODULE_ID, CODE, METHOD_SIZE, "Program", "Main", "void  ()"));
    nettrace_finish(trace);
}

/* Each request has an id of its own in its path, and a sample. Eight are open at a time. */
static void nettrace_requests(FILE *out, unsigned count)
{
    enum { THREADS = 8 };
    const struct nettrace_kind start = { "Microsoft.AspNetCore.Hosting", 3, "RequestStart",
                                         .fields = "method:string path:string" };
    const struct nettrace_kind stop = { start.provider, 4, .name = "RequestStop" };
    struct nettrace_builder *trace = nettrace_begin((struct nettrace_options){ .out = out });
    for (unsigned step = 0; step < count + THREADS; step++) {
        unsigned ended = step + 1 - THREADS, begun = step + 1;
        struct guid id = { 0 };
        char path[32];
        nettrace_at(trace, 1 + step / (double)THREADS);
        nettrace_as(trace, PID, TID + step % THREADS);
        if (step >= THREADS) {
            memcpy(&id, &ended, sizeof ended);
            nettrace_activity(trace, id, (struct guid){ 0 });
            nettrace_event(trace, stop, NO_PAYLOAD, STACK(address_of(0)));
        }
        if (step >= count)
            continue;
        memcpy(&id, &begun, sizeof begun);
        snprintf(path, sizeof path, "/item/%u", step);
        nettrace_activity(trace, id, (struct guid){ 0 });
        nettrace_event(trace, start, PAYLOAD(WSTR("GET"), WSTR(path)), STACK(address_of(0)));
        nettrace_sample(trace, true, STACK(address_of(0)));
    }
    nettrace_rundown(trace, METHOD_RUNDOWN, 1,
                     CLR_METHOD(1, MODULE_ID, CODE, METHOD_SIZE, "Program", "Main", "void  ()"));
    nettrace_finish(trace);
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
