/* The sources "any" and "all-events": every event, under its stack. */
#include "analysis/sources/table.h"

struct any {
    bool needs_stacks;
    ARRAY(uint32_t) labels; /* by event type: 1 + its label, or 0 */
};

static bool has_stacks(const struct event_stats *stats)
{
    return stats->has_visible_stacks;
}

static bool has_events(const struct event_stats *stats)
{
    return stats->has_visible_events;
}

static bool begin_any(struct job *job, struct error *error)
{
    (void)error;
    ((struct any *)job->state)->needs_stacks = true;
    return true;
}

uint32_t event_label(struct job *job, const struct event_type *type)
{
    return job_label(job, NONE, MARKER_EVENT, "%s/%s", type->provider_name, type->name);
}

static void take(struct job *job, const struct record *record)
{
    struct any *any = job->state;
    const struct event_type *type = record->event->type;

    if (record->is_bookkeeping || recording_is_idle(job->recording, record->thread) ||
        (any->needs_stacks && !job->recording->format->has_late_stacks &&
         record->raw_stack == NONE))
        return;
    ARRAY_EXTEND(any->labels, (size_t)type->index + 1);
    if (!any->labels.items[type->index])
        any->labels.items[type->index] = 1 + event_label(job, type);

    struct note *note = job_note(job, record);
    note->detail = any->labels.items[type->index] - 1;
    note->needs_stack = any->needs_stacks;
}

static void replay(struct job *job, const struct note *note)
{
    if (!recording_is_idle(job->recording, note->thread) &&
        !(note->needs_stack &&
          raw_stacks_settle(job->resolver.raw_stacks, note->raw_stack) == NONE))
        job_add_sample(job, note, 1);
}

static void free_any(struct job *job)
{
    ARRAY_FREE(((struct any *)job->state)->labels);
}

const struct analysis any_analysis = {
    .name = "any",
    .description = "every event that has a stack",
    .unit = "count",
    .kinds = ALL_KINDS,
    .reads_fields = true,
    .state_size = sizeof(struct any),
    .has_data = has_stacks,
    .empty_advice = ADVICE_NO_STACKS,
    .begin = begin_any,
    .take = take,
    .replay = replay,
    .free = free_any,
};

static bool finish_all(struct job *job, struct error *error)
{
    (void)error;
    if (job->source->samples.count > 0 && !has_stacks(&job->recording->stats))
        warn_file(
            &job->source->warnings, WARNING_NOTE, job->recording->label,
            " has no stacks, since its recorder was not asked for any, so events are counted by "
            "process and thread. %s",
            job->recording->format->advice[ADVICE_RECORD_STACKS]);
    return true;
}

const struct analysis all_events_analysis = {
    .name = "all-events",
    .description = "every event, with or without a stack",
    .unit = "count",
    .kinds = ALL_KINDS,
    .reads_fields = true,
    .state_size = sizeof(struct any),
    .has_data = has_events,
    .empty_reason = "the recording holds only its own bookkeeping, which the events report lists",
    .take = take,
    .replay = replay,
    .finish = finish_all,
    .free = free_any,
};
