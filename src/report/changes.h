/* Prints what a diff has found: a list of rows, or the paths of a tree. */
#ifndef STACKDIVE_REPORT_CHANGES_H
#define STACKDIVE_REPORT_CHANGES_H

#include "report/report.h"

/* What is compared, with the totals of each run. */
struct comparison {
    const char *subject; /* for the heading: "cpu, by self" */
    const char *unit;
    struct sides sides;
    double whole[2 * MOST_RUNS]; /* before frame filters */
    double shown[2 * MOST_RUNS]; /* what the filters leave of it */
};

struct change {
    const char *name;
    const char *other_name; /* as in struct cell */
    uint32_t frame; /* in `changes.frames`, if there are any */
    struct estimate weight; /* already scaled */
    double count_before, count_after;
};

struct changes {
    ARRAY(struct change) rows;
    const struct frames *frames; /* NULL when the names are not frames */
    bool has_counts;
};

/* Gives what multiplies the weights of each run: 1, or under --normalize what gives percent. */
void comparison_scales(const struct comparison *comparison, const struct display *display,
                       double *scales);
/* Gives what each run shows in all, after that scaling. */
void comparison_totals(const struct comparison *comparison, const struct display *display,
                       double *totals);

/* Sorts the rows and writes them. Those that did not change are shown only when asked for. */
bool changes_write(struct report_run *run, const struct comparison *comparison,
                   struct changes *changes, struct error *error);
/* Writes the paths that lead to what changed. `weights` is the diff's `self` or `total`. */
bool changes_write_tree(struct report_run *run, const struct comparison *comparison,
                        const struct diff *diff, double *const *weights, struct error *error);

#endif
