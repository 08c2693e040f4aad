/*
 * A tree that folds. Nodes are in pre-order, and node 0 is a root that is never shown. There is no
 * list of visible rows: each is found from its neighbour, so no key costs more for a larger tree.
 *
 * A row is a node, or a pool: the last, small children of one node, shown as one until opened.
 * The row of a node may also stand for a run of nodes, which opens with the pool of that node.
 */
#ifndef STACKDIVE_TUI_WIDGETS_FOLDOUT_H
#define STACKDIVE_TUI_WIDGETS_FOLDOUT_H

#include "base/array.h"
#include "base/map.h"

#define NO_ROW UINT64_MAX

enum fold { FOLD_CLOSE, FOLD_OPEN, FOLD_OPEN_POOL, FOLD_CLOSE_ALL, FOLD_OPEN_ALL };

struct pool {
    uint32_t first, count;
    double total;
};

/*
 * Each of these nodes but the first is the first child of the one before. While the run is shut,
 * the children of its last node follow the row of its first, and the other nodes' children are
 * hidden.
 */
struct run_of_nodes {
    uint32_t first, last;
};

struct foldout {
    uint32_t count;
    const uint32_t *parent, *end;
    uint32_t *own_arrays; /* holds those two, unless they are borrowed */
    uint8_t *state;
    ARRAY(struct pool) pools;
    struct map pool_of_parent;
    ARRAY(struct run_of_nodes) runs; /* in order, and none below another */

    /* The way down to the node last asked about, which is usually near the next one. */
    ARRAY(uint32_t) trail; /* without node 0 */
    ARRAY(uint32_t) forks; /* those on the trail that are shown with siblings */

    /* Hears of each foldout_fold(); may be NULL. */
    void (*on_fold)(void *context, uint32_t node, enum fold fold);
    void *context;
};

/* Both start with all folded. The first borrows its arrays; the second copies `parent`. */
void foldout_over(struct foldout *foldout, uint32_t count, const uint32_t *parent,
                  const uint32_t *end);
void foldout_of_parents(struct foldout *foldout, uint32_t count, const uint32_t *parent);
void foldout_add_pool(struct foldout *foldout, struct pool pool);
void foldout_free(struct foldout *foldout);

void foldout_fold(struct foldout *foldout, uint32_t node, enum fold fold);
/* Opens whatever hides the node. */
void foldout_reveal(struct foldout *foldout, uint32_t node);
/* A copy of all folds, to free; and going back to one. */
uint8_t *foldout_save(const struct foldout *foldout);
void foldout_restore(struct foldout *foldout, const uint8_t *saved);
bool foldout_is_open(const struct foldout *foldout, uint32_t node);

static inline bool foldout_has_children(const struct foldout *foldout, uint32_t node)
{
    return foldout->end[node] > node + 1;
}

static inline bool foldout_has_next_sibling(const struct foldout *foldout, uint32_t node)
{
    return foldout->end[node] < foldout->end[foldout->parent[node]];
}

/* Each gives a visible row, or NO_ROW. */
uint64_t foldout_first(const struct foldout *foldout);
uint64_t foldout_last(const struct foldout *foldout);
uint64_t foldout_next(const struct foldout *foldout, uint64_t row);
uint64_t foldout_previous(const struct foldout *foldout, uint64_t row);
uint64_t foldout_next_sibling(const struct foldout *foldout, uint64_t row);
uint64_t foldout_previous_sibling(const struct foldout *foldout, uint64_t row);
/* The row that is the node, or else the one that hides it. */
uint64_t foldout_row_showing(const struct foldout *foldout, uint32_t node);

/* The node of a row; of a pool, its first. */
static inline uint32_t row_node(uint64_t row)
{
    return (uint32_t)row;
}

/* NULL when the row is a node. */
const struct pool *foldout_pool(const struct foldout *foldout, uint64_t row);
/* Returns the shut run that the row stands for, or NULL. */
const struct run_of_nodes *foldout_run(const struct foldout *foldout, uint64_t row);
/* Shows each node of the shut run that the row stands for. */
void foldout_open_run(struct foldout *foldout, uint64_t row);
/* Sets `trail` and `forks` for the node. */
void foldout_trace(struct foldout *foldout, uint32_t node);

#endif
