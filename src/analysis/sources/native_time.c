#include "analysis/sources/native_time.h"

#include <math.h>

/* A stack seen for less than this stays near its prior share of one half, and so unknown. */
#define EVIDENCE_MS 15.0
#define MOST_BLOCKED_IN_WORK 0.3
#define LEAST_BLOCKED_IN_WAIT 0.8

enum { SWEEPS = 25 };

/* The time from one reading of a thread to its next. */
struct activity_span {
    double start_ms, end_ms;
    double active_ms; /* on a CPU or waiting for one, which the sampler too counts as running */
    uint32_t thread, next;
};

void native_time_take(struct native_time *native, const struct record *record)
{
    if (record->thread == NONE || !record->is_whole)
        return;
    ARRAY_EXTEND(native->last_spans, (size_t)record->thread + 1);
    uint32_t *last = &native->last_spans.items[record->thread];
    double end_ms = record->event->time_ms, start_ms = end_ms - record->thread_cpu.interval_ms;
    if (*last) {
        native->spans.items[*last - 1].next = (uint32_t)native->spans.count;
        start_ms = native->spans.items[*last - 1].end_ms;
    }
    double active_ms = record->thread_cpu.cpu_ms + record->thread_cpu.ready_ms;
    ARRAY_PUSH(native->spans,
               (struct activity_span){ start_ms, end_ms, active_ms, record->thread, NONE });
    *last = (uint32_t)native->spans.count;
}

/*
 * A cause of blocked time is an unmanaged stack, or else a thread's managed time, or its time
 * without any sample. A term is the time that one cause has in one span.
 */
struct term {
    uint32_t cause, span;
    double ms;
};

struct fit {
    ARRAY(struct term) terms;
    double *unexplained; /* by span: the blocked time that the shares do not account for */
    double *shares; /* by cause */
};

static int compare_terms(const void *left, const void *right)
{
    const struct term *a = left, *b = right;
    return a->cause != b->cause ? COMPARE(a->cause, b->cause) : COMPARE(a->span, b->span);
}

static void join_terms(struct fit *fit)
{
    struct term *terms = fit->terms.items;
    size_t kept = 0;
    ARRAY_SORT(fit->terms, compare_terms);
    for (size_t i = 0; i < fit->terms.count; i++) {
        if (kept > 0 && compare_terms(&terms[kept - 1], &terms[i]) == 0)
            terms[kept - 1].ms += terms[i].ms;
        else
            terms[kept++] = terms[i];
    }
    fit->terms.count = kept;
}

/* The samples of one thread are in time order, so each thread's spans are walked once. */
static void list_terms(struct fit *fit, const struct native_time *native,
                       const struct source *source, uint32_t unmanaged)
{
    const struct activity_span *spans = native->spans.items;
    uint32_t first_of_threads = stacks_count(&source->stacks);
    uint32_t *current = allocate(native->last_spans.count, sizeof *current);
    double *seen = allocate(native->spans.count, sizeof *seen);
    double *managed = allocate(native->spans.count, sizeof *managed);
    memset(current, 0xFF, native->last_spans.count * sizeof *current);
    for (uint32_t span = (uint32_t)native->spans.count; span-- > 0;)
        current[spans[span].thread] = span;

    for (size_t i = 0; i < source->samples.count; i++) {
        const struct sample *sample = &source->samples.items[i];
        if (sample->thread >= native->last_spans.count || sample->stack == NONE)
            continue;
        bool is_unmanaged = stacks_get(&source->stacks, sample->stack).frame == unmanaged;
        double end_ms = sample->time_ms + sample->weight;
        for (uint32_t *at = &current[sample->thread]; *at != NONE; *at = spans[*at].next) {
            double ms = MIN(end_ms, spans[*at].end_ms) - MAX(sample->time_ms, spans[*at].start_ms);
            if (ms > 0 && is_unmanaged)
                ARRAY_PUSH(fit->terms, (struct term){ sample->stack, *at, ms });
            seen[*at] += MAX(ms, 0);
            managed[*at] += is_unmanaged ? 0 : MAX(ms, 0);
            if (end_ms < spans[*at].end_ms)
                break;
        }
    }
    for (uint32_t span = 0; span < native->spans.count; span++) {
        uint32_t cause = first_of_threads + 2 * spans[span].thread;
        double unseen = spans[span].end_ms - spans[span].start_ms - seen[span];
        if (seen[span] > 0 && managed[span] > 0)
            ARRAY_PUSH(fit->terms, (struct term){ cause, span, managed[span] });
        if (seen[span] > 0 && unseen > 0)
            ARRAY_PUSH(fit->terms, (struct term){ cause + 1, span, unseen });
    }
    free(current);
    free(seen);
    free(managed);
}

/* One round of least squares, a cause at a time. A share is kept as its distance from one half. */
static void sweep(struct fit *fit)
{
    const struct term *terms = fit->terms.items;
    for (size_t first = 0, end = 0; first < fit->terms.count; first = end) {
        double *share = &fit->shares[terms[first].cause];
        double weight = EVIDENCE_MS * EVIDENCE_MS, pull = -weight * *share;
        for (; end < fit->terms.count && terms[end].cause == terms[first].cause; end++) {
            weight += terms[end].ms * terms[end].ms;
            pull += terms[end].ms * fit->unexplained[terms[end].span];
        }
        double step = fmax(-0.5, fmin(0.5, *share + pull / weight)) - *share;
        *share += step;
        for (size_t i = first; i < end; i++)
            fit->unexplained[terms[i].span] -= step * terms[i].ms;
    }
}

void native_time_settle(const struct native_time *native, struct source *source,
                        struct frames *frames)
{
    if (native->spans.count == 0)
        return;
    uint32_t unmanaged = frames_add_marker(frames, MARKER_UNMANAGED_TIME);
    uint32_t work = frames_add_marker(frames, MARKER_NATIVE_WORK);
    uint32_t wait = frames_add_marker(frames, MARKER_NATIVE_WAIT);
    struct fit fit = {
        .unexplained = allocate(native->spans.count, sizeof *fit.unexplained),
        .shares = allocate(stacks_count(&source->stacks) + 2 * native->last_spans.count,
                           sizeof *fit.shares),
    };
    for (size_t i = 0; i < native->spans.count; i++) {
        const struct activity_span *span = &native->spans.items[i];
        fit.unexplained[i] = (span->end_ms - span->start_ms) / 2 - span->active_ms;
    }
    list_terms(&fit, native, source, unmanaged);
    join_terms(&fit);
    for (int round = 0; round < SWEEPS; round++)
        sweep(&fit);

    for (size_t i = 0; i < source->samples.count; i++) {
        uint32_t *stack = &source->samples.items[i].stack;
        double blocked = *stack == NONE ? 0.5 : 0.5 + fit.shares[*stack];
        if (blocked <= MOST_BLOCKED_IN_WORK || blocked >= LEAST_BLOCKED_IN_WAIT)
            *stack = stacks_push(&source->stacks, stacks_get(&source->stacks, *stack).caller,
                                 blocked < 0.5 ? work : wait);
    }
    ARRAY_FREE(fit.terms);
    free(fit.unexplained);
    free(fit.shares);
}

void native_time_free(struct native_time *native)
{
    ARRAY_FREE(native->spans);
    ARRAY_FREE(native->last_spans);
}
