/* Who calls a frame, and what it calls. */
#ifndef STACKDIVE_QUERY_CALLERS_H
#define STACKDIVE_QUERY_CALLERS_H

#include "base/error.h"
#include "base/texts.h"
#include "model/tree.h"

struct relative {
    uint32_t frame; /* in the tree's frames; a root's caller is ROOT, the frame of node 0 */
    const char *name; /* the tree's text */
    double total;
};

/* Each list is heaviest first. */
struct callers {
    ARRAY(struct relative) chosen; /* the names that stand as one frame; empty if none matched */
    ARRAY(struct relative) above, below;
    double self, total;
    uint32_t node; /* the heaviest place of a chosen frame, or NONE */
};

/*
 * Finds the callers and callees of the frames that `words` name. A word chooses the frame of
 * exactly that name, else the frames that it matches as a pattern, else, if it is plain, those that
 * contain it. A stack that holds the frame k times gives a k-th of its weight at each place, so
 * `above` adds up to `total`. Free the result either way.
 */
bool callers_of(const struct tree *tree, struct texts words, struct callers *callers,
                struct error *error);
void callers_free(struct callers *callers);

struct occurrence {
    uint32_t node, share; /* the second is its index among the shares */
};

/* The nodes that callers and callees were counted from. */
struct occurrences {
    /* For each node from a chosen frame down, in their order: the frame's weight through it. */
    ARRAY(double) shares;
    ARRAY(struct occurrence) starts, callees;
};

/* Does the same, and fills the zeroed `occurrences`, whose arrays the caller frees either way. */
bool callers_locate(const struct tree *tree, struct texts words, struct callers *callers,
                    struct occurrences *occurrences, struct error *error);

#endif
