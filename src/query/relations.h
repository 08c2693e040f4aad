/*
 * The callers and the callees of a frame as two trees, each merged by name. Callers of callers can
 * be far more than the call tree has nodes, so a row's own rows are made only when it is unfolded.
 */
#ifndef STACKDIVE_QUERY_RELATIONS_H
#define STACKDIVE_QUERY_RELATIONS_H

#include "query/callers.h"

enum direction { TO_CALLERS, TO_CALLEES, DIRECTION_COUNT };

struct relation_row {
    uint32_t node; /* the heaviest that it stands for; 0 for ROOT */
    const char *name; /* the tree's text */
    uint32_t depth; /* 0 next to the frame */
    uint64_t key; /* of the names that lead to it, so the same in another tree */
    double total, before;
    bool has_more, is_open;
    ARRAY(struct strand) strands;
};

struct relations {
    const struct tree *tree;
    struct callers callers;
    double before; /* the frame's own total in the baseline */
    /* In pre-order, the heaviest sibling first, and without what is folded. */
    ARRAY(struct relation_row) rows[DIRECTION_COUNT];

    double *share, *share_before; /* as in struct occurrences */
    uint32_t *first, *slot; /* by frame */
};

/*
 * Makes the rows that callers_of() has for `word`, all folded. `before` is each node's total in a
 * baseline, or NULL. The tree must outlast the result's unfolding. Free the result either way.
 */
bool relations_of(const struct tree *tree, const double *before, const char *word,
                  struct relations *relations, struct error *error);
void relations_unfold(struct relations *relations, enum direction direction, size_t row);
void relations_fold(struct relations *relations, enum direction direction, size_t row);
void relations_free(struct relations *relations);

#endif
