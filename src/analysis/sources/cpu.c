/* The source "cpu": where running threads were found. */
#include "analysis/sources/table.h"

/* Such a note has an address in `id`. The others have a count of intervals in `number`. */
enum { NOTE_AT_ADDRESS = KIND_COUNT };

static bool has_data(const struct event_stats *stats)
{
    return stats->has_busy_samples;
}

static void take(struct job *job, const struct record *record)
{
    if (record->kind == KIND_THREAD_SAMPLE) {
        if (record->sample.is_managed)
            job_note(job, record)->number = 1;
    } else if (record->sample.has_count) {
        job_note(job, record)->number = (double)record->sample.count;
    } else if (!recording_is_idle(job->recording, record->thread)) {
        struct note *note = job_note(job, record);
        note->kind = NOTE_AT_ADDRESS;
        note->id = record->sample.address;
    }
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
    bool has_address = note->kind == NOTE_AT_ADDRESS;
    double weight = job->recording->stats.sample_interval_ms * (has_address ? 1 : note->number);

    if (recording_is_idle(job->recording, note->thread))
        return;
    uint32_t stack = resolver_stack(&job->resolver, note);
    if (has_address && stack == resolver_thread(&job->resolver, note->thread))
        stack = add_own_address(job, note, stack);
    ARRAY_PUSH(job->source->samples, (struct sample){ note->time_ms, weight, stack, note->thread });
}

static bool finish(struct job *job, struct error *error)
{
    (void)error;
    job->source->is_time_metric = strcmp(job->source->unit, "ms") == 0;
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
    .kinds = KIND_BIT(KIND_SAMPLE) | KIND_BIT(KIND_THREAD_SAMPLE),
    .has_data = has_data,
    .empty_advice = ADVICE_NO_SAMPLES,
    .take = take,
    .replay = replay,
    .finish = finish,
};
