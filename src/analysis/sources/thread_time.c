/* The sources "thread-time" and "ready-thread": every thread's wall-clock time, busy or waiting. */
#include "analysis/sources/table.h"
#include "analysis/sources/timeline.h"

#define READY_LACK \
    "the recording has no ReadyThread events with stacks. Only Windows records them: use " \
    "`PerfView /threadTime collect` or `wpr -start CPU`"

const struct analysis thread_time_analysis = {
    .name = "thread-time",
    .description = "each thread's wall-clock time, running or waiting",
    .unit = "ms",
    .kinds = TIMELINE_KINDS,
    .reads_fields = true,
    .state_size = sizeof(struct timeline),
    .has_data = timeline_has_data,
    .etl_lack = TIMELINE_ETL_LACK,
    .nettrace_lack = TIMELINE_NETTRACE_LACK,
    .begin = timeline_begin,
    .take = timeline_take,
    .prepare = timeline_prepare,
    .replay = timeline_replay,
    .finish = timeline_finish,
    .free = timeline_free,
};

static bool has_wakers(const struct census *census)
{
    return census_has(census, KIND_SWITCH) && census_has(census, KIND_READY);
}

static bool finish_with_wakers(struct job *job, struct error *error)
{
    bool ok = timeline_finish(job, error);

    if (job->source->samples.count > 0 && !has_wakers(&job->recording->census))
        warn(&job->source->warnings, WARNING_PLAIN,
             "%s: the source %s is plain thread time here: " READY_LACK, job->recording->label,
             job->source->name);
    return ok;
}

const struct analysis ready_thread_analysis = {
    .name = "ready-thread",
    .description = "thread time, with who ended each wait and the wait for a CPU",
    .unit = "ms",
    .kinds = TIMELINE_KINDS | KIND_BIT(KIND_READY),
    .reads_fields = true,
    .state_size = sizeof(struct timeline),
    .has_data = has_wakers,
    .etl_lack = READY_LACK,
    .nettrace_lack = READY_LACK,
    .begin = timeline_begin,
    .take = timeline_take,
    .prepare = timeline_prepare,
    .replay = timeline_replay,
    .finish = finish_with_wakers,
    .free = timeline_free,
};
