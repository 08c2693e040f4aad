/*
 * Compares results. Frames are joined by what stays the same from run to run, so process and
 * thread ids, CPU= figures, arguments, activity ids and addresses make no difference.
 */
#ifndef STACKDIVE_QUERY_DIFF_DIFF_H
#define STACKDIVE_QUERY_DIFF_DIFF_H

#include "query/diff/noise.h"
#include "query/result.h"

/* One tree with every path of any run; the children that changed most come first. */
struct diff {
    struct tree tree; /* its weights are those of the last run */
    struct sides sides;
    double **self, **total; /* by run, then by node */
    uint32_t **node_of, **frame_of; /* by run, then by the node or frame of that run's own tree */
};

/* Returns what the weights of a run are multiplied by, of which `whole` is the unfiltered sum. */
double diff_scale(double whole, bool normalize);
/* Takes a tree for each run, and what its weights are multiplied by. */
struct diff diff_of(const struct tree *const *trees, const double *scales, struct sides sides);
/* Copies a node's weight in each run. `weights` is a diff's `self` or `total`. */
void diff_read_node(double *const *weights, struct sides sides, uint32_t node, double *values);
/*
 * Returns the self or total weight of each name as top has it, by frame and then by run, for the
 * caller to free. Sets `is_met` for each frame that top would list.
 */
double *diff_weigh_frames(const struct diff *diff, bool by_total, bool *is_met);
void diff_free(struct diff *diff);

/*
 * Runs `query` on the baseline, with the source of `document` that gave `after`. Sources that
 * measure different things, or in different units, are refused. Both sides are to be run with
 * `no_inlined`: what is inlined changes from build to build, and an export holds none of it.
 */
struct result *diff_run_baseline(struct document *baseline, const struct document *document,
                                 const struct query *query, const struct result *after,
                                 struct progress *progress, struct error *error);

#endif
