#include "findings/scope.h"

#include "analysis/recording.h"
#include "base/text.h"
#include "document/lookup.h"
#include "query/filter/picker.h"
#include "query/filter/region_filter.h"

#include <inttypes.h>
#include <math.h>

/* A process that runs managed code, or began during the recording, is more likely its subject. */
enum { LIKELIER = 4 };

enum { WINDOWS_SYSTEM_PID = 4 };

struct query query_for_findings(const struct query *query)
{
    struct query scope = { .selection = query->selection,
                           .filters = { .types = query->filters.types,
                                        .messages = query->filters.messages },
                           .shape = { .mine = query->shape.mine,
                                      .symbol_paths = query->shape.symbol_paths,
                                      .no_symbols = query->shape.no_symbols } };

    scope.selection.source = (struct source_choice){ .declared = query->selection.source.declared };
    return scope;
}

/* The kernel and the recorder work for every recording, and are the subject of none. */
static bool is_bystander(const struct recording *recording, const struct process *process)
{
    static const char *const recorders[] = {
        "PerfView", "PerfView64",   "wpr",
        "WPRUI",    "xperf",        "logman",
        "tracelog", "dotnet-trace", "StandardCollector.Service"
    };

    for (size_t i = 0; i < COUNT_OF(recorders); i++)
        if (compare_any_case(process->name, recorders[i]) == 0)
            return true;
    return process->pid <= 0 ||
           (recording->format->is_of_windows && process->pid == WINDOWS_SYSTEM_PID);
}

/* Returns the first process that ended with an exception unhandled, or NULL. */
static const struct process *crashed_process(const struct document *document)
{
    const struct trace *trace = &document->trace;

    for (size_t i = 0; i < trace->exceptions.count; i++) {
        const struct exception *thrown = &trace->exceptions.items[i];
        uint32_t index = thrown->status == EXCEPTION_INCOMPLETE
                             ? lookup_owner(document, thrown->pid, NO_ID, thrown->time_ms).process
                             : NONE;
        if (index != NONE && !isnan(trace->processes.items[index].end_ms) &&
            !is_bystander(document->recording, &trace->processes.items[index]))
            return &trace->processes.items[index];
    }
    return NULL;
}

static const struct process *likeliest_process(const struct recording *recording)
{
    const struct trace *trace = recording->trace;
    const struct process *best = NULL;
    double most = 0;

    for (size_t i = 0; i < trace->processes.count; i++) {
        const struct process *process = &trace->processes.items[i];
        double weight = (double)process->samples * (isnan(process->start_ms) ? 1 : LIKELIER) *
                        (recording->process_table.processes.items[i].is_managed ? LIKELIER : 1);
        if (weight > most && !is_bystander(recording, process)) {
            most = weight;
            best = process;
        }
    }
    return best;
}

static void choose_process(const struct document *document, struct query_selection *selection,
                           struct finding_scope *scope, struct arena *arena)
{
    const struct trace *trace = &document->trace;
    size_t sampled = 0;

    for (size_t i = 0; i < trace->processes.count; i++)
        sampled += trace->processes.items[i].samples > 0 && trace->processes.items[i].pid != 0;
    if (sampled < 2 || selection->processes.count || selection->threads.count)
        return;
    const struct process *process = crashed_process(document);
    process = process ? process : likeliest_process(document->recording);
    if (!process)
        return;
    scope->pid = arena_format(arena, "%" PRId64, process->pid);
    scope->process =
        arena_format(arena, "%s (%s)", *process->name ? process->name : "process", scope->pid);
    selection->processes = texts_with(arena, selection->processes, scope->pid);
}

/* Measures how long any of the selected processes lived within the selected time. */
static bool measure(const struct document *document, const struct query_selection *selection,
                    struct finding_scope *scope, struct error *error)
{
    const struct trace *trace = &document->trace;
    struct span life = { INFINITY, -INFINITY }, range = { 0, trace->duration_ms };
    struct owner_picker picker = { 0 };
    bool ok = owner_picker_init(&picker, selection->processes, selection->threads, error);

    if (document->recording && !document->recording->format->is_system_wide &&
        event_stats_shutdown_ms(&document->recording->stats) > 0)
        range.stop_ms = event_stats_shutdown_ms(&document->recording->stats);
    for (size_t i = 0; ok && selection->processes.count && i < trace->processes.count; i++) {
        const struct process *process = &trace->processes.items[i];
        if (picker_picks(&picker.processes, process->pid, process->name))
            life = (struct span){ fmin(life.start_ms, fmax(process->start_ms, 0)),
                                  fmax(life.stop_ms, fmin(process->end_ms, range.stop_ms)) };
    }
    if (ok && (selection->processes.count || selection->threads.count))
        owner_picker_offer_all(&picker, trace);
    scope->has_miss =
        ok && (picker_has_miss(&picker.processes) || picker_has_miss(&picker.threads));
    owner_picker_free(&picker);
    scope->start_ms = selection->start_ms;
    scope->end_ms = selection->end_ms;
    range = life.start_ms < life.stop_ms ? life : range;
    scope->span_ms =
        fmax(0, fmin(range.stop_ms, selection->end_ms.is_set ? selection->end_ms.value : INFINITY) -
                    fmax(range.start_ms, selection->start_ms.value));
    return ok;
}

bool finding_scope_choose(struct document *document, struct query *query,
                          struct finding_scope *scope, struct arena *arena,
                          struct progress *progress, struct error *error)
{
    struct query_selection *selection = &query->selection;

    if (document->recording && recording_has_provider(document->recording, BENCHMARK_PROVIDER) &&
        !selection->start_ms.is_set && !selection->end_ms.is_set && !query_has_spans(selection) &&
        !selection->region_files.count) {
        struct regions *regions = query_regions(document, query, progress, error);
        if (!regions)
            return false;
        struct region_figures measured = regions_named(regions, BENCHMARK_REGION)->figures;
        scope->iterations = measured.spans.count ? measured.count : 0;
        if (scope->iterations) {
            /* The bounds leave out nothing more, but rates and shares are taken of them. */
            struct spans spans = measured.spans;
            selection->regions = texts_with(arena, selection->regions, BENCHMARK_REGION);
            selection->start_ms = (struct optional){ true, spans.items[0].start_ms };
            selection->end_ms = (struct optional){ true, spans.items[spans.count - 1].stop_ms };
        }
        regions_free(regions);
    }
    if (document->recording)
        choose_process(document, selection, scope, arena);
    return measure(document, selection, scope, error);
}
