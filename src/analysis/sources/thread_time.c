/* The sources "thread-time" and "ready-thread": every thread's wall-clock time, busy or waiting. */
#include "analysis/sources/table.h"
#include "analysis/sources/thread_states.h"

#define READY_MISSING_REASON \
    "the recording has no ReadyThread events with stacks. Only Windows records them: use " \
    "`PerfView /threadTime collect` or `wpr -start CPU`"

const struct analysis thread_time_analysis = {
    .name = "thread-time",
    .description = "each thread's wall-clock time, running or waiting",
    .unit = "ms",
    .kinds = THREAD_TIME_KINDS,
    .reads_fields = true,
    .state_size = sizeof(struct thread_states),
    .has_data = thread_states_has_data,
    .empty_advice = ADVICE_NO_THREAD_TIME,
    .begin = thread_states_begin,
    .take = thread_states_take,
    .prepare = thread_states_prepare,
    .replay = thread_states_replay,
    .finish = thread_states_finish,
    .free = thread_states_free,
};

static bool has_wakers(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_SWITCH) && event_stats_has(stats, KIND_READY);
}

static bool finish_with_wakers(struct job *job, struct error *error)
{
    bool ok = thread_states_finish(job, error);

    if (job->source->samples.count > 0 && !has_wakers(&job->recording->stats))
        warn_file(&job->source->warnings, WARNING_INCOMPLETE, job->recording->label,
                  "the source %s is plain thread time here: " READY_MISSING_REASON,
                  job->source->name);
    return ok;
}

const struct analysis ready_thread_analysis = {
    .name = "ready-thread",
    .description = "thread time, with who ended each wait and the wait for a CPU",
    .unit = "ms",
    .kinds = THREAD_TIME_KINDS | KIND_BIT(KIND_READY),
    .reads_fields = true,
    .state_size = sizeof(struct thread_states),
    .has_data = has_wakers,
    .empty_reason = READY_MISSING_REASON,
    .begin = thread_states_begin,
    .take = thread_states_take,
    .prepare = thread_states_prepare,
    .replay = thread_states_replay,
    .finish = finish_with_wakers,
    .free = thread_states_free,
};
