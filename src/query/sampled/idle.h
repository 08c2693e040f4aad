/*
 * Tells apart the stacks of thread time: on the CPU, waiting for something, or with nothing to do.
 */
#ifndef STACKDIVE_QUERY_SAMPLED_IDLE_H
#define STACKDIVE_QUERY_SAMPLED_IDLE_H

#include "model/source.h"
#include "query/sampled/catalog.h"

/* The traits of all kinds of time that are in use: 0 unless the stacks are thread time. */
unsigned time_kinds_in(struct catalog *catalog);

/* Sets MARK_CPU and MARK_WAIT. */
void mark_time_kinds(struct weighed *weighed, struct catalog *catalog);

enum idle_rule {
    IDLE_PARKED = 1, /* where the runtime's threads wait for work */
    IDLE_PROCESS_ZERO = 2,
    IDLE_UNMANAGED_THREADS = 4, /* the one stack that a thread spends nearly all its time in */
    IDLE_BLOCKED_THREADS = 8, /* the same for blocked time; blocks that never ended; and all
 framework waits of a thread that hardly ran */
};

/*
 * Takes MARK_SAMPLED from the stacks that `rules` call idle, and returns their weight. Threads are
 * judged on all of `source`, so a time range does not change which are idle. If nothing else would
 * be left it changes nothing, and sets `*is_all_idle`.
 */
double hide_idle(struct weighed *weighed, struct catalog *catalog, const struct source *source,
                 unsigned rules, bool *is_all_idle);

#endif
