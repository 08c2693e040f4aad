/*
 * The rounds of the .NET sampler. About once a millisecond it stops the runtime and logs every
 * thread that has a managed frame, so a thread that a round lacks is no longer where it was last
 * seen. A nettrace does not number the rounds; they are worked out here, from events in time order.
 */
#ifndef STACKDIVE_ANALYSIS_SOURCES_ROUNDS_H
#define STACKDIVE_ANALYSIS_SOURCES_ROUNDS_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

/* What the rounds know of one thread. Rounds are numbered from 1, and it starts zeroed. */
struct presence {
    uint32_t sampled_round; /* the last one that held the thread */
    uint32_t next_round; /* the first that began after it was last seen; 0 if it never was */
    double seen_ms;
    bool was_sample; /* it was last seen by the sampler, and not in another event */
};

/* A time in which the sampler took no round, as during a collection or in a stopped process. */
struct stall {
    double start_ms, end_ms;
};

/* It starts zeroed, but for `cores`. */
struct rounds {
    uint32_t cores; /* 0 when unknown */
    ARRAY(double) starts;
    double last_sample_ms;
    double shortest_ms; /* from one round to the next; 0 until there have been two */
    ARRAY(struct stall) stalls; /* in time order */
    bool has_stayer; /* this round holds a thread that the one before it held */

    /* The suspensions by one thread that no sample has followed, and the time of the first. */
    uint32_t suspensions, suspender;
    double suspended_ms;

    /* Samples of running threads: in this round; in all; and beyond one for each core. */
    uint32_t running_now, most_running;
    uint64_t running, queued;
};

/*
 * These two take a sample of a thread, or another event that shows where it is. They return when
 * its previous appearance stopped holding, or NAN if it held until now.
 */
double rounds_take_sample(struct rounds *rounds, struct presence *thread, double time_ms,
                          bool is_running);
double rounds_take_event(const struct rounds *rounds, struct presence *thread, double time_ms);

/* Takes a suspension that is not for a collection. It is the only sign of a round without samples.
 */
void rounds_take_suspension(struct rounds *rounds, uint32_t thread, double time_ms);

/* When the thread's last appearance stopped holding, once all events have been taken. */
double rounds_last_absence(const struct rounds *rounds, const struct presence *thread);

/* The first stall that ends after this time; one at infinity if there is none. */
struct stall rounds_next_stall(const struct rounds *rounds, double time_ms);

void rounds_free(struct rounds *rounds);

#endif
