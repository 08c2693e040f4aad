#include "formats/chrome/spans.h"

#include "formats/stacks/open_frames.h"
#include "formats/stacks/stoppable_sort.h"

static int compare_edges(const void *left, const void *right)
{
    const struct trace_span *a = &((const struct span_edge *)left)->span;
    const struct trace_span *b = &((const struct span_edge *)right)->span;
    if (a->track != b->track)
        return COMPARE(a->track, b->track);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->order, b->order);
}

/* The file's order settles ties, unless time shows that it means nothing. Then ends go first. */
static void sort_edges(struct trace_spans *spans)
{
    struct span_edge *edges = spans->edges.items;
    size_t count = spans->edges.count;
    stoppable_sort(edges, count, sizeof *edges, compare_edges, spans->progress);
    for (size_t first = 0, end; first < count; first = end) {
        bool is_shuffled = false;
        for (end = first + 1; end < count && edges[end].span.track == edges[first].span.track;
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

static int64_t latest_time(const struct trace_spans *spans)
{
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < spans->list.count; i++)
        latest = MAX(latest, spans->list.items[i].end);
    for (size_t i = 0; i < spans->edges.count; i++)
        latest = MAX(latest, spans->edges.items[i].span.start);
    return latest;
}

static void add_joined(struct trace_spans *spans, size_t start_edge, int64_t end)
{
    struct trace_span span = spans->edges.items[start_edge].span;
    span.end = end;
    ARRAY_PUSH(spans->list, span);
}

size_t spans_join_edges(struct trace_spans *spans)
{
    struct open_frames open = { 0 };
    size_t unmatched = 0, start;
    int64_t latest = latest_time(spans);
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

        bool ends_track =
            i + 1 == spans->edges.count || spans->edges.items[i + 1].span.track != edge.span.track;
        for (; ends_track && open_frames_leave(&open, NONE, &start); unmatched++)
            add_joined(spans, start, latest);
    }
    open_frames_free(&open);
    ARRAY_FREE(spans->edges);
    return unmatched;
}

static int compare_spans(const void *left, const void *right)
{
    const struct trace_span *a = left, *b = right;
    if (a->track != b->track)
        return COMPARE(a->track, b->track);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->order, b->order);
}

void spans_sort(struct trace_spans *spans)
{
    stoppable_sort(spans->list.items, spans->list.count, sizeof *spans->list.items, compare_spans,
                   spans->progress);
}

int64_t spans_earliest(const struct trace_spans *spans, int64_t limit)
{
    for (size_t i = 0; i < spans->list.count; i++)
        limit = MIN(limit, spans->list.items[i].start);
    return limit;
}

void spans_free(struct trace_spans *spans)
{
    ARRAY_FREE(spans->list);
    ARRAY_FREE(spans->edges);
    ARRAY_FREE(spans->threads);
}
