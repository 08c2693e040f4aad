/* A tree's weight by name. */
#ifndef STACKDIVE_QUERY_TOP_H
#define STACKDIVE_QUERY_TOP_H

#include "model/tree.h"

struct top_row {
    uint32_t frame; /* in the tree's frames: the first of this name */
    uint32_t node; /* where the name is heaviest: by self weight, then by total */
    const char *name; /* the tree's text */
    double self;
    double total; /* recursion counts once */
    double cpu; /* the part of `total` that was on the CPU; 0 without tree.cpu */
    double unknown; /* the part that may have been; 0 without tree.unknown */
};

struct top {
    ARRAY(struct top_row) rows;
};

enum top_order { TOP_BY_SELF, TOP_BY_TOTAL, TOP_BY_NAME };

/* A row for each name, in the order TOP_BY_SELF; for ROOT only if it has self weight. O(nodes). */
struct top top_of(const struct tree *tree);
/* Weights descend; ties go by the other weight and then by name. */
void top_sort(struct top *top, enum top_order order);
void top_free(struct top *top);

/*
 * Returns whether the row's self weight was spent in something that can be called hot: not in a
 * thread.
 */
bool top_row_is_hot(const struct tree *tree, const struct top_row *row);

/* For each frame id, the first frame of the same name. The caller frees it. */
uint32_t *first_frames_by_name(const struct frames *frames);

#endif
