/* The source "contention": time that threads waited for the runtime's locks. */
#include "analysis/sources/table.h"

#include "base/number.h"

#include <inttypes.h>

#define NS_PER_MS 1e6

struct lock_wait {
    enum { NEVER_WAITED, WAITING, DONE_WAITING } state;
    double start_ms;
    uint32_t stack;
};

struct contention {
    ARRAY(struct lock_wait) waits; /* by thread */
};

static bool has_data(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_CONTENTION) || event_stats_has(stats, KIND_CONTENTION_END);
}

static uint32_t start_label(struct job *job, const struct record *record)
{
    uint32_t label = job_label(job, NONE, MARKER_LOCK_FLAGS, "%s",
                               record->contention.is_native ? "Native" : "Managed");

    label = job_label(job, label, MARKER_LOCK_ID, "%" PRIu64, record->contention.lock);
    label = job_label(job, label, MARKER_LOCK_OBJECT, "%" PRIu64, record->contention.object);
    return job_label(job, label, MARKER_LOCK_OWNER, "%" PRIu64, record->contention.owner_tid);
}

static void take(struct job *job, const struct record *record)
{
    if (record->thread == NONE)
        return;
    if (record->kind == KIND_CONTENTION)
        job_note(job, record)->detail = start_label(job, record);
    else
        job_note(job, record)->number = record->contention.duration_ns;
}

static void add_wait(struct job *job, uint32_t thread, struct lock_wait wait, double ms,
                     uint32_t label)
{
    uint32_t stack = job_add_label(job, wait.stack, label);

    ARRAY_PUSH(job->source->samples, (struct sample){ wait.start_ms, ms, stack, thread });
}

static uint32_t duration_label(struct job *job, double ms)
{
    return job_label(job, NONE, MARKER_LOCK_DURATION, "%s", number_grouped(ms * NS_PER_MS, 0).text);
}

static void replay(struct job *job, const struct note *note)
{
    struct contention *contention = job->state;

    ARRAY_EXTEND(contention->waits, (size_t)note->thread + 1);
    struct lock_wait *wait = &contention->waits.items[note->thread];
    if (note->kind == KIND_CONTENTION) {
        if (wait->state == WAITING)
            add_wait(job, note->thread, *wait, 0,
                     job_label(job, NONE, MARKER_BROKEN_EVENT, "NO_CORRESPONDING_STOP"));
        uint32_t stack = job_add_label(job, resolver_stack(&job->resolver, note), note->detail);
        *wait = (struct lock_wait){ WAITING, note->time_ms, stack };
        return;
    }

    if (wait->state != WAITING) {
        wait->start_ms = wait->state == NEVER_WAITED ? 0 : note->time_ms;
        wait->stack = resolver_stack(&job->resolver, note);
    }
    double ms = note->number > 0 ? note->number / NS_PER_MS : note->time_ms - wait->start_ms;
    if (wait->state == DONE_WAITING)
        add_wait(job, note->thread, *wait, 0,
                 job_label(job, NONE, MARKER_BROKEN_EVENT, "NO_CORRESPONDING_START"));
    else
        add_wait(job, note->thread, *wait, ms, duration_label(job, ms));
    wait->state = DONE_WAITING;
}

static bool finish(struct job *job, struct error *error)
{
    struct contention *contention = job->state;

    (void)error;
    for (uint32_t thread = 0; thread < contention->waits.count; thread++) {
        struct lock_wait wait = contention->waits.items[thread];
        double ms = MAX(job->trace->duration_ms - wait.start_ms, 0);
        if (wait.state == WAITING)
            add_wait(job, thread, wait, ms, duration_label(job, ms));
    }
    return true;
}

static void free_contention(struct job *job)
{
    ARRAY_FREE(((struct contention *)job->state)->waits);
}

const struct analysis contention_analysis = {
    .name = "contention",
    .description = "time spent waiting for .NET locks",
    .unit = "ms",
    .kinds = KIND_BIT(KIND_CONTENTION) | KIND_BIT(KIND_CONTENTION_END),
    .state_size = sizeof(struct contention),
    .has_data = has_data,
    .empty_reason = "no thread waited for a lock",
    .take = take,
    .replay = replay,
    .finish = finish,
    .free = free_contention,
};
