/* The path that answers "what is hot?". */
#ifndef STACKDIVE_QUERY_HOT_PATH_H
#define STACKDIVE_QUERY_HOT_PATH_H

#include "model/tree.h"

/*
 * The last node of the hot path that starts at `from` (0 for the whole tree); the path is that
 * node's ancestors. It always enters a process and a thread, then follows the heaviest child while
 * that holds 5% of `from` and at least its parent's self weight. In thread time, a thread that is
 * less than half of the whole sets the scale itself.
 */
uint32_t hot_path_end(const struct tree *tree, uint32_t from);

#endif
