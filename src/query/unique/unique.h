/*
 * The uniqueness modes. What one keeps of a tree is planned from its bare shape, in linear time.
 * Weights come afterwards, so that millions of calls never need them for a few hundred rows.
 */
#ifndef STACKDIVE_QUERY_UNIQUE_UNIQUE_H
#define STACKDIVE_QUERY_UNIQUE_UNIQUE_H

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
    bool lacks_root; /* those two are of a forest, in which node n has the index n - 1 */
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

/* Once the work is cancelled, the plan is fit only to be freed. */
struct plan plan_make(const struct outline *outline, enum uniqueness mode,
                      const struct progress *progress);
/* Puts the rows in pre-order, with siblings as in `sequence` (all rows), or as they are if NULL. */
void plan_sort(struct plan *plan, uint32_t node_count, const uint32_t *sequence);
/* Regroups `from`'s times into `to`, each under its node's row or nearest kept ancestor. */
void plan_move_times(const struct plan *plan, const struct tree *from, struct tree *to);
void plan_free(struct plan *plan);

struct node_list {
    uint32_t *items; /* any of them may be NONE */
    size_t count;
};

/*
 * Replaces a sampled tree that has no times yet with what `mode` leaves of it, children still
 * heaviest first. A node keeps its true self and total, so its children may no longer add up to it,
 * and an adopted child can outweigh its new parent. If some node has NODE_MATCH, `first` keeps the
 * way to one match of each method. Each of `nodes` gets its new number, or if it was removed that
 * of its nearest kept ancestor. False only when cancelled, and then nothing has changed.
 */
bool unique_apply(struct tree *tree, enum uniqueness mode, struct node_list nodes,
                  struct progress *progress, struct error *error);

#endif
