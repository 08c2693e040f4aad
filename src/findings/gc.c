/* The finding `gc`: the collector's pauses matter, and who brings them about. */
#include "analysis/operations/operations.h"
#include "findings/heap.h"
#include "findings/kinds.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

enum { CAUSE_COUNT = GC_FOR_OTHER_CAUSE + 1 };

/* The figures of some collections. */
struct tally {
    double count, pause_ms;
    double first_ms, last_ms;
    const struct collection *longest; /* by its pause */
    double count_of[OLDEST_GENERATION + 1], pause_of[OLDEST_GENERATION + 1];
};

static void add_to_tally(struct tally *tally, const struct collection *gc)
{
    if (isnan(gc->pause_ms))
        return;
    if (tally->count++ == 0)
        tally->first_ms = gc->start_ms;
    tally->last_ms = gc->start_ms;
    tally->pause_ms += gc->pause_ms;
    if (!tally->longest || gc->pause_ms > tally->longest->pause_ms)
        tally->longest = gc;
    if (gc->generation <= OLDEST_GENERATION) {
        tally->count_of[gc->generation]++;
        tally->pause_of[gc->generation] += gc->pause_ms;
    }
}

/* A recording may outlast its load, so pauses are judged by the time in which they came. */
static double active_ms(const struct inquiry *inquiry, const struct tally *tally)
{
    double length_ms = (tally->last_ms - tally->first_ms) * tally->count / (tally->count - 1);
    double least_ms = finding_threshold(inquiry, "least_active_share") * inquiry->span_ms;

    return fmax(fmin(fmax(length_ms, least_ms), inquiry->span_ms), tally->pause_ms);
}

static bool is_heavy(const struct inquiry *inquiry, const struct tally *all)
{
    return all->pause_ms >= finding_threshold(inquiry, "least_ms") &&
           (all->pause_ms >= finding_threshold(inquiry, "least_share") * active_ms(inquiry, all) ||
            (all->longest->kind != GC_BACKGROUND &&
             all->longest->pause_ms >= finding_threshold(inquiry, "long_pause_ms")));
}

/* Full collections that a program need not have matter sooner. */
static bool is_needless(const struct inquiry *inquiry, const struct tally *tally)
{
    double count = tally->count_of[OLDEST_GENERATION];
    bool are_many = count >= finding_threshold(inquiry, "many_full");
    double least_ms = finding_threshold(inquiry, are_many ? "many_full_ms" : "least_ms");
    double share = finding_threshold(inquiry, are_many ? "many_full_share" : "full_share");

    return count >= finding_threshold(inquiry, "least_full") && tally->pause_ms >= least_ms &&
           tally->pause_ms >= share * active_ms(inquiry, tally);
}

static void add_culprit(struct buffer *text, const struct heap_culprit *culprit,
                        enum gc_cause cause)
{
    const char *size = cause == GC_FOR_LARGE_OBJECTS ? "large " : "";

    buffer_add_text(text, culprit->name);
    if (culprit->is_described)
        text->data[0] = (char)toupper((unsigned char)text->data[0]);
    if (cause == GC_INDUCED)
        buffer_add_text(text, " calls GC.Collect");
    else if (!isnan(culprit->bytes))
        buffer_format(text, " allocates %s MB of %s%s%s", megabytes(culprit->bytes).text, size,
                      culprit->type ? culprit->type : "objects",
                      culprit->has_other_types ? " and more" : "");
    else
        buffer_format(text, " allocates %sobjects", size);
    if (culprit->share < 0.9)
        buffer_format(text, " (%.0f%% of %s)", 100 * culprit->share,
                      cause == GC_INDUCED     ? "the calls"
                      : isnan(culprit->bytes) ? "the triggers"
                                              : "all");
    buffer_add_text(text, ": ");
}

static void add_pauses(struct buffer *text, struct inquiry *inquiry, const struct tally *tally)
{
    uint32_t costliest = 0;

    for (uint32_t generation = 1; generation <= OLDEST_GENERATION; generation++)
        if (tally->pause_of[generation] > tally->pause_of[costliest])
            costliest = generation;
    bool are_alike = tally->count_of[costliest] == tally->count;

    buffer_format(text, "%s ", number_grouped(tally->count, 0).text);
    if (are_alike)
        buffer_format(text, "generation %" PRIu32 " ", costliest);
    buffer_format(
        text, "collection%s (%s) paused %s of %s", plural(tally->count),
        tally->longest->reason ? tally->longest->reason : "of unknown reason",
        finding_time(inquiry, tally->pause_ms),
        finding_time(inquiry, tally->count > 1 ? active_ms(inquiry, tally) : inquiry->span_ms));
    if (!are_alike && tally->count_of[costliest] > 0)
        buffer_format(text, ", most in generation %" PRIu32, costliest);
    if (tally->count > 1)
        buffer_format(text, ", up to %s each", finding_time(inquiry, tally->longest->pause_ms));
    buffer_add_char(text, '.');
}

/* What makes a young collection slow is not its garbage but its survivors, which it must move. */
static void add_survival(struct buffer *text, const struct heap_case *heap)
{
    double survived = 0, freed = 0;

    for (size_t i = 0; i < heap->count; i++) {
        const struct collection *gc = &heap->rows[i].gc;
        if (gc->generation < OLDEST_GENERATION && !isnan(gc->before_bytes + gc->after_bytes)) {
            survived += gc->promoted_bytes;
            freed += fmax(gc->before_bytes - gc->after_bytes, 0);
        }
    }
    if (survived > finding_threshold(heap->inquiry, "surviving_share") * (survived + freed))
        buffer_add_text(text, " Many objects outlive generation 0.");
}

static bool report(const struct heap_case *heap, const struct tally *tally, struct error *error)
{
    enum gc_cause cause = tally->longest->cause;
    struct heap_culprit culprits[HEAP_CULPRITS] = { 0 };
    struct buffer text = { 0 };

    if (cause != GC_FOR_OTHER_CAUSE &&
        !heap_find_culprits(heap, cause, (struct span){ 0, INFINITY }, culprits, error))
        return false;
    if (culprits->frame)
        add_culprit(&text, culprits, cause);
    else if (cause == GC_INDUCED || cause == GC_FOR_LARGE_OBJECTS)
        buffer_add_text(&text, cause == GC_INDUCED ? "The program calls GC.Collect: "
                                                   : "The program allocates large objects: ");
    add_pauses(&text, heap->inquiry, tally);
    if (cause == GC_FOR_SMALL_OBJECTS)
        add_survival(&text, heap);
    heap_add_finding(heap, tally->pause_ms, culprits->frame, buffer_text(&text))
        ->is_of_allocations = cause != GC_INDUCED;
    buffer_free(&text);
    return true;
}

/* Each cause has another cure, so each that matters by itself gets a finding. */
static bool judge(const struct heap_case *heap, struct error *error)
{
    struct tally all = { 0 }, by_cause[CAUSE_COUNT] = { 0 }, *costliest = by_cause;

    for (size_t i = 0; i < heap->count; i++) {
        add_to_tally(&all, &heap->rows[i].gc);
        add_to_tally(&by_cause[heap->rows[i].gc.cause], &heap->rows[i].gc);
    }
    for (struct tally *tally = by_cause; tally < by_cause + CAUSE_COUNT; tally++)
        if (tally->pause_ms > costliest->pause_ms)
            costliest = tally;
    for (enum gc_cause cause = 0; cause <= GC_FOR_OTHER_CAUSE; cause++) {
        const struct tally *tally = &by_cause[cause];
        bool is_avoidable = cause == GC_INDUCED || cause == GC_FOR_LARGE_OBJECTS;

        if ((is_heavy(heap->inquiry, tally == costliest ? &all : tally) ||
             (is_avoidable && is_needless(heap->inquiry, tally))) &&
            !report(heap, tally, error))
            return false;
    }
    return true;
}

static bool find_gc(struct inquiry *inquiry, struct error *error)
{
    return heap_judge_each(inquiry, judge, error);
}

/* The source "alloc" is left to the few traces that turn out to have a finding. */
const struct finding_kind gc_kind = {
    .name = "gc",
    .is_alarm = true,
    .needs.collectors = { &collections_collector, &operations_collector },
    .find = find_gc,
};
