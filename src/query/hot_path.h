/* The path that answers "what is hot?". */
#ifndef STACKDIVE_QUERY_HOT_PATH_H
#define STACKDIVE_QUERY_HOT_PATH_H

#include "query/result.h"

struct hot_step {
    uint32_t node; /* in the thread that holds most of the path's end */
    double total; /* of this frame in all the stacks that the path follows */
};

struct hot_path {
    ARRAY(struct hot_step) steps; /* outermost first; it skips frames in which its stacks differ */
    size_t own_end; /* in thread time, 1 + the last step in the user's own code; else 0 */
    size_t thread_count; /* of the threads in which the path ends */
};

/*
 * Returns the hot path below `from`, which is 0 for the whole tree. It enters one process, takes
 * its threads as one, and follows the heaviest callee while that holds 5% of the whole and at least
 * its caller's self weight.
 */
struct hot_path hot_path_of(const struct tree *tree, uint32_t from);
void hot_path_free(struct hot_path *path);

/* Returns the node of that path's last step, or `from` if it has none. */
uint32_t hot_path_end(const struct tree *tree, uint32_t from);

/*
 * Returns whether so little happened beside the idle time that no path deserves to be called hot.
 */
bool result_looks_idle(const struct result *result, double span_ms);

#endif
