/*
 * The finding `blind-spot`: the cause may lie in what was not recorded. Every recording lacks
 * something, so this speaks only where the other findings leave the question open.
 */
#include "findings/kinds.h"

#include "base/text.h"
#include "query/result.h"
#include "wpa/regions/regions.h"

#include <inttypes.h>

/* Returns what the findings of this kind account for. */
static double cost_of(const struct inquiry *inquiry, const char *kind)
{
    double ms = 0;

    for (size_t i = 0; i < inquiry->found.count; i++)
        if (strcmp(inquiry->found.items[i].kind->name, kind) == 0)
            ms += inquiry->found.items[i].cost_ms;
    return ms;
}

static bool blames_allocations(const struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->found.count; i++)
        if (inquiry->found.items[i].is_of_allocations)
            return true;
    return false;
}

static bool has_alarm(const struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->found.count; i++)
        if (inquiry->found.items[i].kind->is_alarm)
            return true;
    return false;
}

/* The rundown lists the methods that have ever run. */
static bool has_run(const struct trace *trace, const char *type_prefix)
{
    for (size_t i = 0; i < trace->methods.count; i++)
        if (text_starts_with(trace->methods.items[i].type, type_prefix))
            return true;
    return false;
}

static bool was_serving(const struct trace *trace)
{
    for (uint32_t i = 0; i < frames_count(&trace->frames); i++)
        if (strstr(frames_get(&trace->frames, i).method, "ProcessRequest") &&
            text_starts_with(frames_get(&trace->frames, i).type, "Microsoft.AspNetCore."))
            return true;
    return false;
}

/* An idle service logs no request either, but then its counters show that more was asked for. */
static bool lacks_requests(const struct recording *recording)
{
    if (recording_has_provider(recording, "Microsoft.AspNetCore.Hosting") ||
        recording_has_provider(recording, "System.Net.Http"))
        return false;
    return was_serving(recording->trace) ||
           (!recording_has_provider(recording, "System.Runtime") &&
            has_run(recording->trace, "System.Threading.ThreadPoolWorkQueue") &&
            (has_run(recording->trace, "System.Net.Http.") ||
             has_run(recording->trace, "System.Net.Sockets.NetworkStream") ||
             has_run(recording->trace, "Microsoft.AspNetCore.")));
}

/* Returns the command that records the same program again, with all that findings use. */
static const char *remedy(struct inquiry *inquiry)
{
    const struct recording *recording = inquiry->document->recording;
    const struct trace *trace = recording->trace;

    if (recording->format->is_of_windows)
        return "PerfView /threadTime /maxCollectSec:10 collect";
    if (recording_saw_start(recording) || trace->processes.count != 1)
        return "stackdive record -- COMMAND";
    return arena_format(inquiry->arena, "stackdive record --pid %" PRId64 " --duration 10s",
                        trace->processes.items[0].pid);
}

static double busy_ms(const struct inquiry *inquiry)
{
    return finding_threshold(inquiry, "busy_share") * inquiry->span_ms;
}

/* These two return the sentence, or NULL. */
static const char *missing_of_runtime(const struct inquiry *inquiry)
{
    const struct recording *recording = inquiry->document->recording;
    const struct event_stats *stats = &recording->stats;

    if (blames_allocations(inquiry) && !event_stats_has(stats, KIND_ALLOCATION) &&
        !event_stats_has(stats, KIND_SAMPLED_ALLOCATION))
        return "Allocations were not recorded, so this trace cannot show which types fill the heap.";
    if (has_alarm(inquiry) || cost_of(inquiry, "cpu") + cost_of(inquiry, "jit") >= busy_ms(inquiry))
        return NULL;
    if (!event_stats_has(stats, KIND_THREAD_SAMPLE))
        return "Threads were not sampled, so this trace cannot show where the time goes.";
    return lacks_requests(recording)
               ? "Requests and awaits were not recorded. A request that awaits a slow call holds "
                 "no thread, so this trace cannot show it."
               : NULL;
}

static const char *missing_of_machine(const struct inquiry *inquiry, struct error *error)
{
    const struct event_stats *stats = &inquiry->document->recording->stats;
    struct query query = inquiry->query;

    if (has_alarm(inquiry) || !stats->has_busy_samples || event_stats_has(stats, KIND_SWITCH))
        return NULL;
    query.selection.source.name = "cpu";
    query.shape.no_symbols = true;
    struct result *result = query_run(inquiry->document, &query, NULL, inquiry->progress, error);
    bool was_waiting = result && result->tree.total[0] < busy_ms(inquiry);
    result_free(result);
    return was_waiting ? "Context switches were not recorded. The process was mostly not running, "
                         "and this trace cannot show what it waited for."
                       : NULL;
}

static bool find_blind_spot(struct inquiry *inquiry, struct error *error)
{
    const struct recording *recording = inquiry->document->recording;
    struct error failure = { 0 };
    const char *text = NULL;

    /* A benchmark is recorded for one question, with all that it needs. */
    if (!recording || recording_has_provider(recording, BENCHMARK_PROVIDER))
        return true;
    if (recording->format->is_of_windows)
        text = missing_of_machine(inquiry, &failure);
    else if (recording_is_of_runtime(recording) && recording->events->has_ended)
        text = missing_of_runtime(inquiry);
    if (failure.kind != ERROR_NONE)
        *error = failure;
    if (!text)
        return failure.kind == ERROR_NONE;
    double share = has_alarm(inquiry) ? 0 : finding_threshold(inquiry, "rank_share");
    struct finding *finding = finding_add(inquiry, share * inquiry->span_ms, NULL, "%s", text);
    finding->remedy = remedy(inquiry);
    finding_show(inquiry, finding, "events", "--count", NULL);
    return true;
}

const struct finding_kind blind_spot_kind = { .name = "blind-spot", .find = find_blind_spot };
