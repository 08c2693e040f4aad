/* The source "contention": time that threads waited for the runtime's locks. */
#include "analysis/sources/table.h"

#include "base/cursor.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>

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

static uint32_t start_label(struct job *job, const struct event *event)
{
    static const enum marker fields[] = { MARKER_LOCK_ID, MARKER_LOCK_OBJECT, MARKER_LOCK_OWNER };
    struct cursor c = cursor_over(event->payload);
    uint32_t label =
        job_label(job, NONE, MARKER_LOCK_FLAGS, "%s", cursor_u8(&c) ? "Native" : "Managed");

    cursor_skip(&c, 2);
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        uint64_t value = i < 2 ? cursor_pointer(&c, event->pointer_size) : cursor_u64(&c);
        label = job_label(job, label, fields[i], "%" PRIu64, value);
    }
    return label;
}

static void take(struct job *job, const struct sighting *sighting)
{
    struct cursor c = cursor_over(sighting->event->payload);

    if (sighting->thread == NONE)
        return;
    if (sighting->kind == KIND_CONTENTION) {
        uint32_t label = start_label(job, sighting->event);
        job_note(job, sighting)->detail = label;
        return;
    }
    cursor_skip(&c, 3);
    double ns = cursor_f64(&c);
    job_note(job, sighting)->number = isfinite(ns) && ns > 0 ? ns : 0;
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
    .etl_missing_reason = "no thread waited for a lock, or that was not recorded. Record "
                          "Microsoft-Windows-DotNETRuntime with the Contention and Stack keywords "
                          "(0x40004000)",
    .nettrace_missing_reason =
        "no thread waited for a lock, or that was not recorded. Record "
        "Microsoft-Windows-DotNETRuntime with the Contention keyword (0x4000)",
    .take = take,
    .replay = replay,
    .finish = finish,
    .free = free_contention,
};
