/* The uniqueness modes, on a sampled tree. Each takes time in proportion to the tree. */
#ifndef STACKDIVE_QUERY_UNIQUE_UNIQUE_H
#define STACKDIVE_QUERY_UNIQUE_UNIQUE_H

#include "query/query.h"

struct node_list {
    uint32_t *items; /* any of them may be NONE */
    size_t count;
};

/*
 * Replaces a tree that has no times yet with what `mode` leaves of it, children still heaviest
 * first. A node keeps its true self and total, so its children may no longer add up to it, and an
 * adopted child can outweigh its new parent. If some node has NODE_MATCH, `first` keeps the way to
 * one match of each method. Each of `nodes` gets its new number, or if it was removed that of its
 * nearest kept ancestor. False only when cancelled, and then nothing has changed.
 */
bool unique_apply(struct tree *tree, enum uniqueness mode, struct node_list nodes,
                  struct progress *progress, struct error *error);

#endif
