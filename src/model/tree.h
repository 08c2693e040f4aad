/*
 * A call tree as parallel arrays in pre-order, so the subtree of node n is [n, end[n]), its first
 * child is n + 1 and its next sibling end[n]. Node 0 is ROOT, which is never shown as a row: its
 * total is the tree's, and its children are the roots that the user sees.
 */
#ifndef STACKDIVE_MODEL_TREE_H
#define STACKDIVE_MODEL_TREE_H

#include "model/frames.h"

enum node_flag {
    NODE_MATCH = 1, /* picked out by the filters, as against an ancestor shown for context */
    NODE_LOST_CHILDREN = 2, /* a uniqueness mode removed some of its children */
    NODE_ADOPTED = 4, /* moved here by the uniqueness mode `adopt` */
    NODE_HAS_MORE = 8, /* a call whose callees are in the trace, but not all in this tree */
};

struct timed_weight {
    double time_ms, weight;
};

struct tree {
    struct frames frames; /* the tree's own; in a sampled tree no two have the same name */
    uint32_t count;
    uint32_t *parent; /* NONE for ROOT */
    uint32_t *end;
    uint32_t *frame;
    double *self; /* read it with tree_self(), since a tree of calls can do without */
    double *total;
    uint8_t *flags; /* enum node_flag */
    bool ranks_only_code; /* a list by name leaves out its processes and threads */

    /* Each of these arrays is NULL when the query has no use for it. */
    uint32_t *merged; /* how many frames the node stands for; else 1 */
    uint32_t *call; /* in a call trace, the node's index in the trace's calls */
    double *elapsed_ms; /* how long a node's calls really took; NAN where that is unknown */
    double *cpu; /* the part of `total` that was CPU_TIME, once time kinds are tidied away */
    double *unknown; /* beside `cpu`: the part that may have been running or waiting */
    /*
     * Samples by node: those of a subtree are times[first_time[n]] up to times[first_time[end[n]]].
     */
    uint32_t *first_time;
    struct timed_weight *times;

    _Atomic(uint32_t) *sharers; /* how many trees have these very nodes; NULL for one */
};

/* Fills `end` from `parent`. */
void tree_link(struct tree *tree);
/* Fills `total` from `self`. */
void tree_sum_totals(struct tree *tree);
/*
 * Returns a tree with the same nodes, which neither may change from then on. Each has frames and
 * times of its own, so the new one has no times yet. Any thread may free either.
 */
struct tree tree_share(struct tree *tree);
void tree_free(struct tree *tree);

static inline const char *tree_name(const struct tree *tree, uint32_t node)
{
    return frames_name(&tree->frames, tree->frame[node]);
}

static inline bool tree_is_owner(const struct tree *tree, uint32_t node)
{
    return frame_kind_is_owner(frames_kind(&tree->frames, tree->frame[node]));
}

/* Unless calls were folded into it, a call weighs 1, which is not worth storing millions of times.
 */
static inline double tree_self(const struct tree *tree, uint32_t node)
{
    if (tree->self)
        return tree->self[node];
    return node == 0 || tree_is_owner(tree, node) ? 0 : tree->merged ? tree->merged[node] : 1;
}

/* Returns whether `node` is `ancestor` or lies below it. */
static inline bool tree_holds(const struct tree *tree, uint32_t ancestor, uint32_t node)
{
    return node >= ancestor && node < tree->end[ancestor];
}

static inline bool tree_has_children(const struct tree *tree, uint32_t node)
{
    return tree->end[node] > node + 1;
}

/* Returns each node's depth, with ROOT's children at 0. The caller frees it. */
uint32_t *tree_depths(const struct tree *tree);

#endif
