/* A result beside that of its baseline, as the viewer shows the two. The joining is diff.h's. */
#ifndef STACKDIVE_QUERY_DIFF_BASELINE_H
#define STACKDIVE_QUERY_DIFF_BASELINE_H

#include "query/diff/diff.h"

/* What the nodes and names of a joined tree weighed before. */
struct baseline {
    double *self, *total; /* by node; total[0] is the whole baseline's */
    double *name_self, *name_total; /* by frame id, as in a row of top */
    /* By node: a total in which each stack counts with the greater of its two weights. */
    double *extent;
    const char **patterns; /* by frame: matches its names in both traces; NULL if its own does */
    struct arena arena;
};

/*
 * Gives `after` the tree of a diff with `before`, in which what has gone weighs nothing. The tree
 * keeps its times and matches, and has no single calls. With `normalize`, weights become percent.
 */
struct baseline baseline_join(struct result *after, const struct result *before, bool normalize);
void baseline_free(struct baseline *baseline);

/* Returns the end of the path that leads from `from` to the largest change, or else `from`. */
uint32_t baseline_largest_change(const struct baseline *baseline, const struct tree *tree,
                                 uint32_t from);

#endif
