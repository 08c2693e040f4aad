/* The times in which nothing keeps an operation busy, and the awaits that explain them. */
#include "analysis/operations/timing.h"

uint32_t timing_open_around(const struct timing *timing, uint32_t index)
{
    while (index != NONE && !timing->operations[index].is_open)
        index = operation_at(timing, index)->parent;
    return index;
}

void timing_add_sample(struct timing *timing, struct sample sample, uint32_t operation)
{
    if (sample.weight <= 0)
        return;
    ARRAY_PUSH(timing->states.job->source->samples, sample);
    ARRAY_PUSH(timing->result.owners.list, operation);
}

uint32_t timing_await_stack(struct timing *timing, uint32_t lineage, uint32_t base)
{
    lineage = lineage_before_network(timing->lineages, lineage);
    return resolver_marker(&timing->states.job->resolver,
                           lineage_graft(timing->lineages, lineage, base), MARKER_AWAIT_TIME);
}

static uint32_t gap_stack(struct timing *timing, struct operation_state *state)
{
    const struct pending_task *tasks = timing->tasks.items;
    struct job *job = timing->states.job;

    while (state->awaits != NONE && tasks[state->awaits].is_over)
        state->awaits = tasks[state->awaits].next;
    if (state->awaits != NONE)
        return timing_await_stack(timing, tasks[state->awaits].context.origin, state->stack);
    if (state->start_lineage != NONE)
        return timing_await_stack(timing, state->start_lineage, state->stack);
    if (state->resumed != NONE)
        return resolver_marker(&job->resolver,
                               stacks_push(&job->source->stacks, state->stack, state->resumed),
                               MARKER_AWAIT_TIME);
    return resolver_marker(&job->resolver, state->stack, MARKER_UNKNOWN_ASYNC);
}

void timing_end_gap(struct timing *timing, uint32_t index, double time_ms)
{
    struct operation_state *state = &timing->operations[index];

    if (state->busy == 0 && time_ms > state->idle_since_ms) {
        timing_add_sample(timing,
                          (struct sample){ state->idle_since_ms, time_ms - state->idle_since_ms,
                                           gap_stack(timing, state),
                                           operation_at(timing, index)->thread },
                          index);
        state->idle_since_ms = time_ms;
    }
    state->resumed = NONE;
}

void timing_hold(struct timing *timing, uint32_t index, double time_ms)
{
    if (index == NONE)
        return;
    timing_end_gap(timing, index, time_ms);
    timing->operations[index].busy++;
}

void timing_let_go(struct timing *timing, uint32_t index, double time_ms)
{
    if (index != NONE && --timing->operations[index].busy == 0)
        timing->operations[index].idle_since_ms = time_ms;
}

void timing_close(struct timing *timing, uint32_t index, double time_ms)
{
    struct operation_state *state = &timing->operations[index];

    timing_end_gap(timing, index, time_ms);
    state->is_open = false;
    if (state->holds_parent)
        timing_let_go(timing, operation_at(timing, index)->parent, time_ms);
}
