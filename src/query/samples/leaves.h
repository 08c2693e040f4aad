/* Moves samples whose last frame in the tree would say nothing, once the paths have been built. */
#ifndef STACKDIVE_QUERY_SAMPLES_LEAVES_H
#define STACKDIVE_QUERY_SAMPLES_LEAVES_H

#include "query/samples/shape.h"

/*
 * Charges the frames without a name or a module at the end of a stack to their nearest named
 * caller. In a nettrace they are the stubs through which managed code calls native code.
 */
void charge_unnamed_leaves(struct shape *shape, struct weighed *weighed,
                           const struct catalog *catalog);

/*
 * Gives a frame to each sample that would count as the self weight of a process or a thread:
 * `folded_name` if its code was folded away, and NO_STACK if it had none. With a NULL
 * `folded_name`, the former stay where they are.
 */
void name_bare_samples(struct shape *shape, struct frames *frames, const struct weighed *weighed,
                       const struct catalog *catalog, const char *folded_name);

#endif
