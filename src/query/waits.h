/* Where threads waited, by the code that asked for the wait. */
#ifndef STACKDIVE_QUERY_WAITS_H
#define STACKDIVE_QUERY_WAITS_H

#include "model/trace.h"
#include "model/tree.h"

/* Frames are the tree's. */
struct wait_row {
    uint32_t caller; /* the nearest frame outside the core library, or else the thread */
    uint32_t callee; /* what it called to wait, such as Thread.Sleep; NONE if nothing is below it */
    uint32_t node; /* the caller's place in the heaviest of these stacks */
    double total;
    double rank; /* its total, or less if nothing explains the wait and its thread hardly ran */
};

struct waits {
    ARRAY(struct wait_row) rows;
};

/* By descending rank. `tree` is that of a query on thread time with the extra `only_waits`. */
struct waits waits_of(const struct tree *tree, const struct trace *trace);
void waits_free(struct waits *waits);

#endif
