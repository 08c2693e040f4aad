/* The uniqueness modes, on any tree. Each takes time in proportion to the tree. */
#ifndef STACKDIVE_QUERY_UNIQUE_H
#define STACKDIVE_QUERY_UNIQUE_H

#include "query/query.h"

/*
 * Replaces a finished sampled tree with what `mode` leaves of it, children still heaviest first.
 * A node keeps its true self and total, so its children may no longer add up to it, and an adopted
 * child can outweigh its new parent. The times of a removed node go to its nearest kept ancestor.
 * If some node has NODE_MATCH, `first` keeps the way to one match of each method.
 * False only when cancelled, and then the tree is still whole.
 */
bool unique_apply(struct tree *tree, enum uniqueness mode, struct progress *progress,
                  struct error *error);

#endif
