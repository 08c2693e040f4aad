/*
 * What a uniqueness mode keeps of a tree, worked out from its bare shape. Weights come afterwards,
 * so that millions of calls never need them for the sake of a few hundred rows.
 */
#ifndef STACKDIVE_QUERY_UNIQUE_PLAN_H
#define STACKDIVE_QUERY_UNIQUE_PLAN_H

#include "query/query.h"

/* These share a byte with enum node_flag. */
enum node_role {
    ROLE_NODE_FLAGS = NODE_MATCH | NODE_LOST_CHILDREN | NODE_ADOPTED | NODE_HAS_MORE,
    ROLE_OWNER = 16, /* ROOT, a process or a thread: never a repeat */
    ROLE_TARGET = 32, /* a match that the mode `first` starts from */
    ROLE_OPENED = 64, /* its children stay, whatever the mode says */
    ROLE_EXTRA = 128, /* there only for the sake of an opened node */
};

/* A tree in pre-order, with ROOT as node 0. */
struct outline {
    uint32_t count, method_count;
    const uint32_t *parent, *method;
    const uint8_t *roles;
    bool is_in_call_order; /* else the order of siblings means nothing */
    bool has_targets;
    bool keeps_callees; /* with targets: `first` also keeps what is new below a match */
};

/* The rows that are left, from ROOT on. In pre-order, though `adopt` first needs plan_sort(). */
struct plan {
    uint32_t count;
    uint32_t *parent; /* by row */
    uint32_t *node; /* by row: the first node that it stands for */
    uint8_t *flags; /* by row */
    uint32_t *row_of; /* by node: the row that stands for it, or NONE */
};

static inline uint32_t plan_add_row(struct plan *plan, uint32_t parent, uint32_t node,
                                    uint8_t flags)
{
    plan->parent[plan->count] = parent;
    plan->node[plan->count] = node;
    plan->flags[plan->count] = flags;
    return plan->count++;
}

/* Once the work is cancelled, the plan is fit only to be freed. */
struct plan plan_make(const struct outline *outline, enum uniqueness mode,
                      const struct progress *progress);
/* Puts the rows in pre-order, with siblings as in `sequence` (all rows), or as they are if NULL. */
void plan_sort(struct plan *plan, uint32_t node_count, const uint32_t *sequence);
/* By node: its row, or that of its nearest kept ancestor. The caller frees it. */
uint32_t *plan_holders(const struct plan *plan, const struct tree *from);
/* Regroups `from`'s times into `to`, by those rows. */
void plan_move_times(const struct plan *plan, const struct tree *from, struct tree *to);
void plan_free(struct plan *plan);

#endif
