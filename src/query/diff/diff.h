/*
 * Compares two results. Frames are joined by what stays the same from run to run, so process and
 * thread ids, CPU= figures, arguments, activity ids and addresses make no difference.
 */
#ifndef STACKDIVE_QUERY_DIFF_DIFF_H
#define STACKDIVE_QUERY_DIFF_DIFF_H

#include "query/result.h"

/* One tree with every path of either side; the children that changed most come first. */
struct diff {
    struct tree tree; /* its weights are those after */
    double *before_self, *before_total;
};

/* Weights before are multiplied by `before_scale`, and those after by `after_scale`. */
struct diff diff_of(const struct tree *before, double before_scale, const struct tree *after,
                    double after_scale);
void diff_free(struct diff *diff);

/*
 * What the nodes and names of a tree weighed before. Where several are one to a diff, as threads
 * are, they share that weight in proportion to their own.
 */
struct baseline {
    double *self, *total; /* by node; total[0] is the whole baseline's */
    double *name_self, *name_total; /* by frame id, as in a row of top */
};

struct baseline baseline_of(const struct tree *before, const struct tree *after);
void baseline_free(struct baseline *baseline);

/*
 * Runs `query` on the baseline, with the source of `document` that gave `after`. Sources that
 * measure different things, or in different units, are refused.
 */
struct result *diff_run_baseline(struct document *baseline, const struct document *document,
                                 const struct query *query, const struct result *after,
                                 struct progress *progress, struct error *error);

#endif
