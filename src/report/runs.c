#include "report/runs.h"

#include "model/perf_walk.h"

size_t runs_count(const struct report_run *run)
{
    return run->request->runs ? run_count(run->request->sides) : 0;
}

void runs_init(struct report_run *run)
{
    run->runs = arena_allocate(&run->arena, runs_count(run), sizeof *run->runs);
    for (size_t i = 0; i < runs_count(run); i++)
        run->runs[i].document = run->request->runs[i];
}

void runs_free(struct report_run *run)
{
    for (size_t i = 0; i < runs_count(run); i++)
        warnings_free(&run->runs[i].warnings);
}

struct document *run_open(struct report_run *run, size_t index, struct error *error)
{
    const struct report_request *request = run->request;
    struct compared_run *compared = &run->runs[index];

    if (!compared->document)
        compared->document = request->open_run(request->context, index, error);
    if (!compared->document)
        return NULL;
    compared->name = arena_text(&run->arena, input_name(compared->document->input));
    compared->duration_ms = compared->document->trace.duration_ms;
    compared->has_events = compared->document->events != NULL;
    compared->is_from_perf = trace_is_from_perf(&compared->document->trace);
    return compared->document;
}

void run_close(struct report_run *run, size_t index)
{
    struct compared_run *compared = &run->runs[index];

    if (!compared->document || run->request->runs[index])
        return;
    warnings_add_all(&compared->warnings, &compared->document->trace.warnings);
    document_close(compared->document);
    compared->document = NULL;
}

const struct warnings *run_trace_warnings(const struct compared_run *compared)
{
    return compared->document ? &compared->document->trace.warnings : &compared->warnings;
}
