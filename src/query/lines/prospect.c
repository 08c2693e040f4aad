#include "query/lines/prospect.h"

#include "analysis/process_table.h"
#include "base/text.h"
#include "model/perf_walk.h"
#include "query/own_code.h"
#include "symbols/symbols.h"

/* Reading so many takes about a fifth of a second. */
enum { QUICK_EVENTS = 1000000, QUICK_STACKS = 500000 };

/* Fills `modules` with the names of those that hold some of the user's managed code. */
static bool find_own_modules(const struct frames *frames, const struct query *query,
                             struct intern *modules, struct error *error)
{
    struct own_code *own = own_code_new(frames, NULL, query, error);

    if (!own)
        return false;
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        if (frames_kind(frames, id) != FRAME_CODE)
            continue;
        struct bytes module = bytes_of_text(frames_get(frames, id).module);
        if (intern_find(modules, module) == NONE && own_code_has(own, id))
            intern_add(modules, module);
    }
    own_code_free(own);
    return true;
}

/* The modules of a trace of Windows are named in lower case. */
static bool is_among(const struct intern *modules, struct bytes name)
{
    for (uint32_t id = 0; id < intern_count(modules); id++)
        if (intern_bytes(modules, id).size == name.size &&
            compare_any_case_n(intern_text(modules, id), (const char *)name.data, name.size) == 0)
            return true;
    return false;
}

bool lines_are_likely(struct document *document, const struct query *query, bool *are_likely,
                      struct progress *progress, struct error *error)
{
    const struct trace *trace = &document->trace;

    *are_likely = document->has_ended && !trace->calls && !document->events;
    if (!document->has_ended || !document->events || query->shape.no_symbols)
        return true;
    /* The user's native code has names only if its PDB was on the path. */
    *are_likely =
        document->events->format->has_native_stacks && query->shape.symbol_paths.count > 0;

    struct symbols *symbols = naming_symbols(document, query);
    struct intern modules = { 0 };
    bool ok = find_own_modules(&trace->frames, query, &modules, error);
    for (size_t i = 0; ok && !*are_likely && i < trace->assemblies.count; i++) {
        if (!is_among(&modules, program_name(trace->assemblies.items[i].path)))
            continue;
        uint32_t id = symbols_binary_of_assembly(symbols, &trace->assemblies.items[i]);
        ok = symbols_search(symbols, id, progress, error);
        *are_likely = symbols_binary(symbols, id)->finding.kind == FOUND_PDB;
    }
    intern_free(&modules);
    return ok;
}

/* Reading perf.data runs perf, which is never quick, and gives no lines. */
bool lines_are_quick(const struct document *document)
{
    const struct trace *trace = &document->trace;
    size_t stacks = 0;

    if (document->keeps_lines || document->with_lines)
        return true;
    if (document->events)
        return trace->event_count <= QUICK_EVENTS;
    for (size_t i = 0; i < trace->sources.count; i++) {
        const struct source *source = trace->sources.items[i];
        stacks += stacks_count(&source->stacks) + source->samples.count + source->packed_count;
    }
    return stacks <= QUICK_STACKS && !trace_is_from_perf(trace);
}
