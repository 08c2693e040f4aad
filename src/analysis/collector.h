/*
 * A collector gathers from records what is no source: collections, counters, operations. It runs as
 * a job like any source, so one pass can feed many of both, and the recording keeps its result
 * until it grows.
 */
#ifndef STACKDIVE_ANALYSIS_COLLECTOR_H
#define STACKDIVE_ANALYSIS_COLLECTOR_H

#include "analysis/job.h"

/*
 * Of the analysis it needs a name, `state_size`, `take`, and `kinds` or `takes_type`. It runs after
 * the opening pass, so all processes, threads, code and schemas are known.
 *
 * One that wants stacks also takes notes, and asks job->resolver for their stacks in `replay`.
 * If none of its events occur, there is no pass, and only `begin`, `finish` and `free` are called.
 */
struct collector {
    struct analysis analysis;
    /* Frees what the result holds, also of a job that failed. It may be NULL. */
    void (*release)(void *state);
};

struct collected {
    const struct collector *collector;
    void *state; /* the job's, as `finish` and `free` left it */
    struct source *source; /* has the stacks that it resolved, and any samples and warnings */
};

#endif
