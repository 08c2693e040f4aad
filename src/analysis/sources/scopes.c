#include "analysis/sources/scopes.h"

#include <math.h>

#define SHORTEST_GAP_MS 1.0

/*
 * Activities that never stop nest without end, so a search of the ancestors leaps. The `jump` links
 * are skew-binary: a scope's leap is either one step, or that step and the next two leaps together.
 */
struct scope {
    uint32_t parent, top;
    uint32_t jump, jump_length; /* an ancestor, or NONE; and how many steps away it is */
    double last_stop_ms; /* of it and the ancestors that it leaps over; infinite until all stop */
    uint32_t live_ancestor; /* once it has stopped: a short cut towards the nearest live one */
    uint32_t stack, threads_stack;
    double stop_ms; /* infinite while it is live */

    /* Of a top-level scope. */
    uint32_t worker_count;
    double idle_since_ms;
    uint32_t last_gap; /* or NONE */
};

/* It is held back until its scope stops, since an await that ends later may explain it. */
struct gap {
    double start_ms, end_ms;
    uint32_t previous;
};

static uint32_t under_process(struct scopes *scopes, uint32_t thread, enum marker marker)
{
    struct resolver *resolver = &scopes->job->resolver;
    uint32_t process = resolver_process(resolver, process_of_thread(scopes->job->trace, thread));

    return resolver_marker(resolver, process, marker);
}

static uint32_t *worker_of(struct scopes *scopes, uint32_t thread)
{
    ARRAY_EXTEND(scopes->workers, (size_t)thread + 1);
    return &scopes->workers.items[thread];
}

static void set_jump(const struct scopes *scopes, struct scope *scope)
{
    const struct scope *list = scopes->list.items;
    uint32_t middle = scope->parent == NONE ? NONE : list[scope->parent].jump;
    bool joins = middle != NONE && list[middle].jump_length == list[scope->parent].jump_length;

    scope->jump = joins ? list[middle].jump : scope->parent;
    scope->jump_length = joins ? 1 + 2 * list[middle].jump_length : 1;
}

uint32_t scopes_start(struct scopes *scopes, const struct note *note, uint32_t parent)
{
    uint32_t index = (uint32_t)scopes->list.count;
    struct scope scope = { .parent = parent,
                           .top = parent == NONE ? index : scopes->list.items[parent].top,
                           .live_ancestor = parent,
                           .threads_stack = NONE,
                           .stop_ms = INFINITY,
                           .last_stop_ms = INFINITY,
                           .idle_since_ms = note->time_ms,
                           .last_gap = NONE };

    set_jump(scopes, &scope);
    scope.stack =
        job_add_label(scopes->job,
                      parent == NONE ? under_process(scopes, note->thread, MARKER_ACTIVITIES)
                                     : scopes->list.items[parent].stack,
                      note->detail);
    ARRAY_PUSH(scopes->list, scope);
    scopes_work_for(scopes, index, note->thread, note->time_ms);
    return index;
}

static void end_gap(struct scopes *scopes, struct scope *top, double time_ms)
{
    if (top->worker_count > 0 || !isinf(top->stop_ms) ||
        time_ms - top->idle_since_ms < SHORTEST_GAP_MS)
        return;
    ARRAY_PUSH(scopes->gaps, (struct gap){ top->idle_since_ms, time_ms, top->last_gap });
    top->last_gap = (uint32_t)scopes->gaps.count - 1;
}

void scopes_stop(struct scopes *scopes, uint32_t index, const struct note *note)
{
    struct scope *scope = &scopes->list.items[index];
    struct job *job = scopes->job;

    if (scope->parent == NONE)
        end_gap(scopes, scope, note->time_ms);
    scope->stop_ms = note->time_ms;
    for (; scope->last_gap != NONE;
         scope->last_gap = scopes->gaps.items[scope->last_gap].previous) {
        const struct gap *gap = &scopes->gaps.items[scope->last_gap];
        uint32_t stack = resolver_marker(&job->resolver, scope->stack, MARKER_UNKNOWN_ASYNC);
        ARRAY_PUSH(
            job->source->samples,
            (struct sample){ gap->start_ms, gap->end_ms - gap->start_ms, stack, note->thread });
    }
}

uint32_t scopes_parent(const struct scopes *scopes, uint32_t scope)
{
    return scopes->list.items[scope].parent;
}

/* Each level of the recursion halves the leap, so it is at most 32 deep. */
static double last_stop_in_leap(struct scope *list, uint32_t index)
{
    struct scope *scope = &list[index];

    if (isinf(scope->last_stop_ms)) {
        double last_ms = scope->stop_ms;
        for (uint32_t at = scope->parent; at != scope->jump && !isinf(last_ms); at = list[at].jump)
            last_ms = fmax(last_ms, last_stop_in_leap(list, at));
        scope->last_stop_ms = last_ms;
    }
    return scope->last_stop_ms;
}

uint32_t scopes_live_at(struct scopes *scopes, uint32_t scope, double time_ms)
{
    struct scope *list = scopes->list.items;

    while (scope != NONE && list[scope].stop_ms < time_ms)
        scope = last_stop_in_leap(list, scope) < time_ms ? list[scope].jump : list[scope].parent;
    return scope;
}

uint32_t scopes_live(struct scopes *scopes, uint32_t scope)
{
    struct scope *list = scopes->list.items;
    uint32_t live = scope;

    while (live != NONE && !isinf(list[live].stop_ms))
        live = list[live].live_ancestor;
    while (scope != live) {
        uint32_t next = list[scope].live_ancestor;
        list[scope].live_ancestor = live;
        scope = next;
    }
    return live;
}

uint32_t scopes_stack(struct scopes *scopes, uint32_t index, uint32_t thread)
{
    struct resolver *resolver = &scopes->job->resolver;

    if (index != NONE) {
        struct scope *scope = &scopes->list.items[index];
        if (scope->threads_stack == NONE)
            scope->threads_stack = resolver_marker(resolver, scope->stack, MARKER_THREADS);
        return scope->threads_stack;
    }
    uint32_t process = process_of_thread(scopes->job->trace, thread);
    size_t slot = process == NONE ? 0 : (size_t)process + 1;
    ARRAY_EXTEND(scopes->outside, slot + 1);
    if (!scopes->outside.items[slot])
        scopes->outside.items[slot] =
            1 + resolver_marker(resolver, under_process(scopes, thread, MARKER_NON_ACTIVITIES),
                                MARKER_THREADS);
    return scopes->outside.items[slot] - 1;
}

void scopes_work_for(struct scopes *scopes, uint32_t scope, uint32_t thread, double time_ms)
{
    uint32_t *worker = worker_of(scopes, thread);
    uint32_t now = scope == NONE ? 0 : scopes->list.items[scope].top + 1;

    if (*worker == now)
        return;
    if (*worker && --scopes->list.items[*worker - 1].worker_count == 0)
        scopes->list.items[*worker - 1].idle_since_ms = time_ms;
    if (now) {
        end_gap(scopes, &scopes->list.items[now - 1], time_ms);
        scopes->list.items[now - 1].worker_count++;
    }
    *worker = now;
}

void scopes_explain_by_await(struct scopes *scopes, uint32_t scope, double start_ms, double end_ms)
{
    if (scope == NONE)
        return;
    struct scope *top = &scopes->list.items[scopes->list.items[scope].top];
    top->idle_since_ms = end_ms;
    while (top->last_gap != NONE && scopes->gaps.items[top->last_gap].end_ms >= start_ms)
        top->last_gap = scopes->gaps.items[top->last_gap].previous;
}

void scopes_free(struct scopes *scopes)
{
    ARRAY_FREE(scopes->list);
    ARRAY_FREE(scopes->gaps);
    ARRAY_FREE(scopes->workers);
    ARRAY_FREE(scopes->outside);
}
