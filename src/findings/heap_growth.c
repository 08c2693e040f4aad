/*
 * The finding `heap-growth`: what is alive keeps rising. After any collection, no more is alive
 * than the heap holds, but only a full one tells how much really is. So a rise counts from the heap
 * after any collection to the survivors of a later, full one.
 */
#include "analysis/operations/operations.h"
#include "findings/heap.h"
#include "findings/kinds.h"
#include "model/series.h"

#include <math.h>

enum { THIRDS = 3 };

/* Collections that tell the size of the heap, in order of starting. */
struct sizes {
    ARRAY(const struct collection *) list;
};

/* A background collection counts some survivors twice. */
static double kept_bytes(const struct collection *gc)
{
    return gc->generation == OLDEST_GENERATION ? fmin(gc->promoted_bytes, gc->after_bytes)
                                               : gc->after_bytes;
}

/* Objects that are in use at one moment only add, so the lowest of several says most. */
static const struct collection *lowest(const struct sizes *sizes, size_t first, size_t end)
{
    const struct collection *low = sizes->list.items[first];

    for (size_t i = first + 1; i < end; i++)
        if (kept_bytes(sizes->list.items[i]) < kept_bytes(low))
            low = sizes->list.items[i];
    return low;
}

static const struct collection *lowest_of_third(const struct sizes *sizes, size_t third)
{
    size_t count = sizes->list.count;

    return lowest(sizes, count * third / THIRDS, count * (third + 1) / THIRDS);
}

/* A heap that fills and then stays as it is fails this. */
static bool keeps_rising(const struct inquiry *inquiry, const struct sizes *sizes)
{
    if (sizes->list.count < THIRDS)
        return false;
    double first = kept_bytes(lowest_of_third(sizes, 0));
    double middle = kept_bytes(lowest_of_third(sizes, 1));
    double last = kept_bytes(lowest_of_third(sizes, 2));

    return last > first && fmin(middle - first, last - middle) >=
                               finding_threshold(inquiry, "least_step_share") * (last - first);
}

static bool is_of_large_objects(const struct collection *from, const struct collection *to)
{
    return to->large_bytes - from->large_bytes > (kept_bytes(to) - kept_bytes(from)) / 2;
}

static bool is_much(const struct inquiry *inquiry, const struct collection *from,
                    const struct collection *to)
{
    double rise = kept_bytes(to) - kept_bytes(from);
    const char *least_mb = is_of_large_objects(from, to) ? "least_large_mb" : "least_mb";

    return to->start_ms - from->start_ms >= finding_threshold(inquiry, "least_ms") &&
           rise >= 1e6 * finding_threshold(inquiry, least_mb) &&
           rise >= finding_threshold(inquiry, "least_share") * kept_bytes(from);
}

/*
 * A trace does not say which objects survive. But a method that allocated about as much as the heap
 * gained is a likelier cause than one that allocated far more, so it is moved to the front.
 */
static void put_likeliest_first(struct heap_culprit *culprits, double rise)
{
    for (size_t i = 0; i < HEAP_CULPRITS && culprits[i].frame; i++) {
        struct heap_culprit match = culprits[i];
        if (match.bytes >= rise * 2 / 3 && match.bytes <= rise * 3 / 2) {
            memmove(culprits + 1, culprits, i * sizeof *culprits);
            culprits[0] = match;
            return;
        }
    }
}

static void add_allocator(struct buffer *text, const struct heap_culprit *culprit, const char *verb)
{
    buffer_format(text, "%s%s %s MB", culprit->name, verb, megabytes(culprit->bytes).text);
    if (culprit->type)
        buffer_format(text, " (%s%s)", culprit->has_other_types ? "mostly " : "", culprit->type);
}

static void add_culprits(struct buffer *text, const struct heap_culprit *culprits, double rise)
{
    if (isnan(culprits->bytes)) {
        buffer_format(text, " Most allocation, kept or not, is in %s%s%s.", culprits->name,
                      culprits[1].frame ? " and " : "", culprits[1].frame ? culprits[1].name : "");
        return;
    }
    buffer_add_text(text, " Meanwhile ");
    add_allocator(text, culprits, " allocated");
    if (culprits[1].frame && culprits[1].bytes >= rise / 2) {
        buffer_add_text(text, ", ");
        add_allocator(text, &culprits[1], "");
    }
    buffer_add_char(text, '.');
}

/* Without `is_proven`, what the heap gained may be garbage. */
static bool report(const struct heap_case *heap, const struct collection *from,
                   const struct collection *to, bool is_proven, struct error *error)
{
    enum gc_cause cause =
        is_of_large_objects(from, to) ? GC_FOR_LARGE_OBJECTS : GC_FOR_SMALL_OBJECTS;
    double rise = kept_bytes(to) - kept_bytes(from), length_ms = to->start_ms - from->start_ms;
    struct heap_culprit culprits[HEAP_CULPRITS];
    struct buffer text = { 0 };
    /* It ranks just above the pauses that it causes. */
    double cost_ms = 1;

    if (!heap_find_culprits(heap, cause, (struct span){ from->start_ms, to->start_ms }, culprits,
                            error))
        return false;
    for (size_t i = 0; i < heap->count; i++)
        cost_ms += heap->rows[i].gc.cause == cause ? fmax(heap->rows[i].gc.pause_ms, 0) : 0;
    buffer_format(&text, "The %sheap rose from %s to %s MB in %s", is_proven ? "live " : "",
                  megabytes(kept_bytes(from)).text, megabytes(kept_bytes(to)).text,
                  finding_time(heap->inquiry, length_ms));
    if (is_proven)
        buffer_format(&text, ", %s MB/s.", number_scaled(rise / length_ms / 1000).text);
    else
        buffer_add_text(&text, "; only a longer recording, with more full collections, can tell "
                               "a leak from garbage.");
    put_likeliest_first(culprits, rise);
    if (culprits->frame)
        add_culprits(&text, culprits, rise);

    struct finding *finding = heap_add_finding(heap, is_proven ? cost_ms : heap->inquiry->span_ms,
                                               culprits->frame, buffer_text(&text));
    finding->kind = is_proven ? finding->kind : &blind_spot_kind;
    finding->is_of_allocations = is_proven;
    buffer_free(&text);
    return true;
}

/* A program that has just started must still be growing once it has had time to settle. */
static double settled_ms(const struct heap_case *heap)
{
    const struct inquiry *inquiry = heap->inquiry;
    const struct document *document = inquiry->document;
    uint32_t process = heap->rows->process;
    double start_ms = process == NONE ? NAN : document->trace.processes.items[process].start_ms;

    if (!document->recording->format->is_system_wide && recording_saw_start(document->recording))
        start_ms = 0;
    return start_ms + finding_threshold(inquiry, "startup_ms");
}

static bool judge_sizes(const struct heap_case *heap, const struct sizes *all,
                        const struct sizes *full, struct error *error)
{
    const struct inquiry *inquiry = heap->inquiry;
    size_t count = full->list.count;
    if (all->list.count < THIRDS)
        return true;

    /* Of many full collections the last few count, and of a few the last. */
    const struct collection *to = count ? lowest(full, count - 1 - count / 10, count) : NULL;
    const struct collection *from = lowest_of_third(count >= THIRDS ? full : all, 0);
    bool is_recent =
        to && ARRAY_LAST(full->list)->start_ms >= all->list.items[all->list.count / 2]->start_ms;
    bool is_rising = count >= THIRDS
                         ? keeps_rising(inquiry, full) && (is_recent || keeps_rising(inquiry, all))
                         : keeps_rising(inquiry, all);
    /* Two full collections that agree show that the rest was garbage. */
    bool is_refuted = count == 2 && kept_bytes(to) - kept_bytes(full->list.items[0]) <
                                        (kept_bytes(to) - kept_bytes(from)) / 10;

    if (!is_rising || is_refuted)
        return true;
    if (to && is_much(inquiry, from, to))
        return report(heap, from, to, true, error);
    if (count < THIRDS && is_much(inquiry, from, ARRAY_LAST(all->list)))
        return report(heap, from, ARRAY_LAST(all->list), false, error);
    return true;
}

static bool judge(const struct heap_case *heap, struct error *error)
{
    struct sizes all = { 0 }, full = { 0 };
    double from_ms = settled_ms(heap);

    for (size_t i = 0; i < heap->count; i++) {
        const struct collection *gc = &heap->rows[i].gc;
        if (isnan(gc->after_bytes) || gc->start_ms < from_ms)
            continue;
        ARRAY_PUSH(all.list, gc);
        if (gc->generation == OLDEST_GENERATION)
            ARRAY_PUSH(full.list, gc);
    }
    bool ok = judge_sizes(heap, &all, &full, error);
    ARRAY_FREE(all.list);
    ARRAY_FREE(full.list);
    return ok;
}

static bool find_heap_growth(struct inquiry *inquiry, struct error *error)
{
    return heap_judge_each(inquiry, judge, error);
}

const struct finding_kind heap_growth_kind = {
    .name = "heap-growth",
    .is_alarm = true,
    .needs.collectors = { &collections_collector, &operations_collector },
    .find = find_heap_growth,
};
