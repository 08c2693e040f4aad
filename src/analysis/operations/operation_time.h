/*
 * The source "activities", tidied: thread time and awaits under the names of operations. All
 * operations of one name share a tree, and each sample remembers whose it is.
 */
#ifndef STACKDIVE_ANALYSIS_OPERATIONS_OPERATION_TIME_H
#define STACKDIVE_ANALYSIS_OPERATIONS_OPERATION_TIME_H

#include "analysis/operations/operations.h"
#include "analysis/sources/rounds.h"

/* A time in which a thread worked for an operation, and for none inside it. */
struct stint {
    double start_ms, stop_ms;
    uint32_t operation, thread;
};

struct operation_time {
    struct operations operations; /* the same as those of operations_collector */
    struct sample_tags owners; /* by sample of the collector's source: its operation, or NONE */
    ARRAY(struct stint) stints;
    ARRAY(struct stall) stalls; /* of the sampler, in time order */
    ARRAY(uint32_t) compiled; /* by operation: how many methods were compiled for it */
};

extern const struct collector operation_time_collector;

const struct operation_time *operation_time_of(const struct collected *collected);

#endif
