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

static void take(struct job *job, const struct sighting *sighting)
{
    struct any *any = job->state;
    const struct event_type *type = sighting->event->type;

    if (sighting->is_bookkeeping || job_is_idle(job, sighting->thread) ||
        (any->needs_stacks && !job_is_etl(job) && sighting->raw_stack == NONE))
        return;
    ARRAY_EXTEND(any->labels, (size_t)type->index + 1);
    if (!any->labels.items[type->index])
        any->labels.items[type->index] = 1 + event_label(job, type);

    struct note *note = job_note(job, sighting);
    note->detail = any->labels.items[type->index] - 1;
    note->needs_stack = any->needs_stacks;
}

static void replay(struct job *job, const struct note *note)
{
    if (!job_is_idle(job, note->thread) &&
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
    .etl_missing_reason =
        "no event has a stack. Ask for stacks in the WPR profile, or with xperf's "
        "-stackwalk; --source all-events shows the events without",
    .nettrace_missing_reason =
        "no event has a stack. Record without DOTNET_EventPipeEnableStackwalk=0; "
        "--source all-events shows the events without",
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
            job_is_etl(job) ? "`wpr -start CPU` and `PerfView collect` record stacks"
                            : "`stackdive record` records stacks");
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
    .etl_missing_reason =
        "the recording holds only its own bookkeeping, which the events report lists",
    .nettrace_missing_reason =
        "the recording holds only its own bookkeeping, which the events report lists",
    .take = take,
    .replay = replay,
    .finish = finish_all,
    .free = free_any,
};
