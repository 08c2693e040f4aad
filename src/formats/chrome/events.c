#include "formats/chrome/events.h"

#include "base/number.h"
#include "formats/chrome/trace_time.h"

#define UNMATCHED "events that only begin (counted to the end of the trace) or only end (left out)"

static void warn_of(struct warnings *warnings, enum warning_kind kind,
                    const struct read_request *request, uint64_t count, const char *what)
{
    if (count > 0)
        warn_file(warnings, kind, request->label, "%s: %s", what,
                  number_grouped((double)count, 0).text);
}

static struct source *add_span_source(const struct read_request *request, const char *name,
                                      struct span_stacks_request stacks)
{
    struct source *source = trace_add_source(request->trace, name, "ms");
    struct span_stacks_outcome outcome = span_stacks_add(stacks, source);
    warn_of(&request->trace->warnings, WARNING_PLAIN, request, outcome.overlaps,
            "events that overlap without nesting (each ends where the next begins)");
    if (outcome.is_too_tangled)
        warn_file(&source->warnings, WARNING_INCOMPLETE, request->label,
                  "the later part of '%s' is left out, since its events and samples combine into "
                  "too many stacks for the file's size",
                  name);
    return source;
}

static void add_thread_sources(struct chrome_events *events, const struct read_request *request,
                               int64_t origin)
{
    struct span_stacks_request stacks = { &events->spans, &events->profiles.samples, false,
                                          origin };
    add_span_source(request, "stacks", stacks);
    stacks.detailed = true;
    if (events->has_details)
        add_span_source(request, "details", stacks)->is_variant = true;
    if (events->profiles.samples.list.count > 0)
        add_span_source(request, "spans",
                        (struct span_stacks_request){ .spans = &events->spans, .origin = origin })
            ->is_variant = true;
}

/* Any recording of a browser cuts some of these short, which concerns only their own source. */
static void add_async_source(struct trace_spans *async, const struct read_request *request,
                             int64_t origin)
{
    size_t unmatched = spans_join_edges(async);
    if (async->list.count == 0)
        return;
    spans_sort(async);
    struct span_stacks_request stacks = { .spans = async, .origin = spans_earliest(async, origin) };
    warn_of(&add_span_source(request, "async", stacks)->warnings, WARNING_PLAIN, request, unmatched,
            UNMATCHED);
}

static int64_t earliest_time(const struct chrome_events *events)
{
    int64_t time = spans_earliest(&events->spans, TRACE_TIME_LIMIT);
    for (size_t i = 0; i < events->profiles.samples.list.count; i++)
        time = MIN(time, events->profiles.samples.list.items[i].time);
    return chrome_samples_earliest(&events->samples, time);
}

static void settle_spans(struct chrome_events *events, const struct read_request *request)
{
    struct warnings *warnings = &request->trace->warnings;
    struct trace_spans *spans = &events->spans;
    for (size_t i = 0; i < spans->list.count && events->callers_last > 0; i++)
        spans->list.items[i].order = INT64_MAX - spans->list.items[i].order;
    warn_of(warnings, WARNING_PLAIN, request, events->unmatched + spans_join_edges(spans),
            UNMATCHED);
    warn_of(warnings, WARNING_PLAIN, request, events->unfinished,
            "events with no duration (left out)");
    spans_sort(spans);
}

void chrome_events_add_sources(struct chrome_events *events, const struct read_request *request,
                               struct skipped *skipped)
{
    struct source *script = source_new("javascript", "ms");
    settle_spans(events, request);
    chrome_profiles_resolve(&events->profiles, &script->stacks, skipped, request->progress);
    warn_of(&request->trace->warnings, WARNING_INCOMPLETE, request, events->profiles.unstarted,
            "chunks of a JavaScript profile whose start is missing (left out; record a shorter "
            "time)");

    int64_t origin = earliest_time(events);
    if (events->spans.list.count > 0)
        add_thread_sources(events, request, origin);
    chrome_profiles_fill(&events->profiles, origin, script);
    script->is_variant = events->spans.list.count > 0;
    if (script->samples.count > 0)
        ARRAY_PUSH(request->trace->sources, script);
    else
        source_free(script);
    bool has_thread_time = request->trace->sources.count > 0;
    add_async_source(&events->async, request, origin);
    size_t first_sampled = request->trace->sources.count;
    chrome_samples_add_sources(&events->samples, request, origin, skipped);
    if (!has_thread_time && first_sampled < request->trace->sources.count)
        saved_make_default(request->trace, first_sampled);
}

void chrome_events_free(struct chrome_events *events)
{
    spans_free(&events->spans);
    spans_free(&events->async);
    chrome_profiles_free(&events->profiles);
    chrome_samples_free(&events->samples);
}
