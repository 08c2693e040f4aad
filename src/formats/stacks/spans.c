#include "formats/stacks/spans.h"

#include "formats/stacks/open_frames.h"
#include "formats/stacks/stoppable_sort.h"

#include <math.h>

/* Writers round a start and a duration apart, so nested spans can be off by this much. */
#define SLACK_MICROSECONDS 1.001

static int compare_edges(const void *left, const void *right)
{
    const struct span *a = &((const struct span_edge *)left)->span;
    const struct span *b = &((const struct span_edge *)right)->span;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->order, b->order);
}

/* The file's order settles ties, unless time shows that it means nothing. Then ends go first. */
static void sort_edges(struct spans *spans)
{
    struct span_edge *edges = spans->edges.items;
    size_t count = spans->edges.count;
    stoppable_sort(edges, count, sizeof *edges, compare_edges, spans->progress);
    for (size_t first = 0, end; first < count; first = end) {
        bool is_shuffled = false;
        for (end = first + 1; end < count && edges[end].span.thread == edges[first].span.thread;
             end++)
            is_shuffled |= edges[end].span.order < edges[end - 1].span.order;
        if (!is_shuffled)
            continue;
        for (size_t i = first; i < end; i++) {
            if (edges[i].is_end && edges[i].span.frame == NONE)
                edges[i].span.order = -1;
        }
        stoppable_sort(edges + first, end - first, sizeof *edges, compare_edges, spans->progress);
    }
}

static double latest_time(const struct spans *spans)
{
    double latest = -INFINITY;
    for (size_t i = 0; i < spans->list.count; i++)
        latest = fmax(latest, spans->list.items[i].end);
    for (size_t i = 0; i < spans->edges.count; i++)
        latest = fmax(latest, spans->edges.items[i].span.start);
    return latest;
}

static void add_joined(struct spans *spans, size_t start_edge, double end)
{
    struct span span = spans->edges.items[start_edge].span;
    span.end = end;
    ARRAY_PUSH(spans->list, span);
}

size_t spans_join_edges(struct spans *spans)
{
    struct open_frames open = { 0 };
    size_t unmatched = 0, start;
    double latest = latest_time(spans);
    sort_edges(spans);
    for (size_t i = 0; i < spans->edges.count && !progress_cancelled(spans->progress); i++) {
        struct span_edge edge = spans->edges.items[i];
        if (!edge.is_end)
            open_frames_enter(&open, edge.span.frame, i);
        else if (open_frames_leave(&open, edge.span.frame, &start) ||
                 open_frames_leave(&open, NONE, &start))
            add_joined(spans, start, edge.span.start);
        else
            unmatched++;

        bool ends_thread = i + 1 == spans->edges.count ||
                           spans->edges.items[i + 1].span.thread != edge.span.thread;
        for (; ends_thread && open_frames_leave(&open, NONE, &start); unmatched++)
            add_joined(spans, start, latest);
    }
    open_frames_free(&open);
    ARRAY_FREE(spans->edges);
    return unmatched;
}

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->order, b->order);
}

void spans_sort(struct spans *spans)
{
    stoppable_sort(spans->list.items, spans->list.count, sizeof *spans->list.items, compare_spans,
                   spans->progress);
}

struct running {
    double end;
    uint32_t stack;
};

struct sweep {
    struct source *source;
    double origin, now;
    uint32_t thread;
    ARRAY(struct running) running; /* outermost first */
    size_t overlaps;
};

/* Charges the time up to `time` to the innermost span. */
static void advance(struct sweep *sweep, double time)
{
    /* Less than a nanosecond is the rounding of start + duration. */
    double length = round((time - sweep->now) * 1e3) / 1e6;
    if (length > 0 && sweep->running.count > 0) {
        struct sample sample = { (sweep->now - sweep->origin) / 1e3, length,
                                 ARRAY_LAST(sweep->running).stack, sweep->thread };
        ARRAY_PUSH(sweep->source->samples, sample);
    }
    sweep->now = fmax(sweep->now, time);
}

static void end_innermost(struct sweep *sweep, double no_later_than)
{
    advance(sweep, fmin(ARRAY_LAST(sweep->running).end, no_later_than));
    sweep->running.count--;
}

static void start_span(struct sweep *sweep, const struct span *span, uint32_t frame)
{
    double end = span->end;
    while (sweep->running.count > 0) {
        double caller_end = ARRAY_LAST(sweep->running).end;
        double inside = caller_end - span->start, outside = end - caller_end;
        if (outside <= SLACK_MICROSECONDS && inside > fmax(outside, 0)) {
            end = fmin(end, caller_end);
            break;
        }
        sweep->overlaps += inside > SLACK_MICROSECONDS;
        end_innermost(sweep, span->start);
    }
    advance(sweep, span->start);
    uint32_t caller = sweep->running.count > 0 ? ARRAY_LAST(sweep->running).stack : NONE;
    uint32_t stack = stacks_push(&sweep->source->stacks, caller, frame);
    ARRAY_PUSH(sweep->running, (struct running){ end, stack });
}

size_t spans_nest(const struct spans *spans, bool detailed, struct source *source)
{
    struct sweep sweep = { .source = source, .origin = INFINITY, .thread = NONE };
    for (size_t i = 0; i < spans->list.count; i++)
        sweep.origin = fmin(sweep.origin, spans->list.items[i].start);
    for (size_t i = 0; i < spans->list.count && !progress_cancelled(spans->progress); i++) {
        const struct span *span = &spans->list.items[i];
        if (span->thread != sweep.thread) {
            sweep.thread = span->thread;
            sweep.now = span->start;
        }
        start_span(&sweep, span, detailed ? span->detailed_frame : span->frame);
        bool ends_thread = i + 1 == spans->list.count || span[1].thread != span->thread;
        while (ends_thread && sweep.running.count > 0)
            end_innermost(&sweep, INFINITY);
    }
    ARRAY_FREE(sweep.running);
    source->has_times = source->is_time_metric = true;
    return sweep.overlaps;
}

void spans_free(struct spans *spans)
{
    ARRAY_FREE(spans->list);
    ARRAY_FREE(spans->edges);
}
