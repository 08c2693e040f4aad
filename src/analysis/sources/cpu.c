/* The source "cpu": where running threads were found. */
#include "analysis/sources/table.h"
#include "document/overview.h"

#include "base/cursor.h"

static bool has_data(const struct event_stats *stats)
{
    return stats->has_busy_samples;
}

static void take(struct job *job, const struct sighting *sighting)
{
    const struct event *event = sighting->event;
    struct cursor c = cursor_over(event->payload);

    if (sighting->kind == KIND_SAMPLE && !job_is_idle(job, sighting->thread))
        job_note(job, sighting)->id = cursor_pointer(&c, event->pointer_size);
    else if (sighting->kind == KIND_THREAD_SAMPLE && sample_is_managed(event))
        job_note(job, sighting)->number = 1;
    else if (sighting->kind == KIND_UNIVERSAL_CPU)
        job_note(job, sighting)->number = (double)cursor_varint(&c);
}

/* A profile sample without a stack still has the address that it interrupted. */
static uint32_t add_own_address(struct job *job, const struct note *note, uint32_t stack)
{
    struct place place = { process_of_thread(job->trace, note->thread), note->id, note->time_ms,
                           false };
    double valid_until_ms = note->time_ms;

    stack = resolver_marker(&job->resolver, stack, MARKER_UNRECORDED);
    return stacks_push(&job->source->stacks, stack,
                       code_frame(&job->recording->code, place, &valid_until_ms));
}

static void replay(struct job *job, const struct note *note)
{
    bool is_profiled = note->kind == KIND_SAMPLE;
    double weight = is_profiled ? job->recording->stats.sample_interval_ms : note->number;

    if (job_is_idle(job, note->thread))
        return;
    uint32_t stack = resolver_stack(&job->resolver, note);
    if (is_profiled && stack == resolver_thread(&job->resolver, note->thread))
        stack = add_own_address(job, note, stack);
    ARRAY_PUSH(job->source->samples, (struct sample){ note->time_ms, weight, stack, note->thread });
}

static bool finish(struct job *job, struct error *error)
{
    (void)error;
    job->source->is_time_metric = job_is_etl(job);
    if (event_stats_has(&job->recording->stats, KIND_THREAD_SAMPLE))
        warn(&job->source->warnings, WARNING_NOTE,
             "the cpu source of a nettrace counts managed samples only: native code, the GC and "
             "the JIT are missing, and a sample is not a millisecond. --source thread-time has "
             "all of the time");
    return true;
}

const struct analysis cpu_analysis = {
    .name = "cpu",
    .description = "where running threads were sampled",
    .unit = "ms",
    .nettrace_unit = "samples",
    .kinds = KIND_BIT(KIND_SAMPLE) | KIND_BIT(KIND_THREAD_SAMPLE) | KIND_BIT(KIND_UNIVERSAL_CPU),
    .has_data = has_data,
    .etl_missing_reason = "the recording has no profile samples. Record with `wpr -start CPU` or "
                          "`PerfView collect`",
    .nettrace_missing_reason = "no thread was sampled in managed code. Record the provider "
                               "Microsoft-DotNETCore-SampleProfiler, as `stackdive record` does",
    .take = take,
    .replay = replay,
    .finish = finish,
};
