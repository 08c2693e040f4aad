/* `diff --tree`: the paths that lead to what changed. */
#ifndef STACKDIVE_REPORT_DIFF_TREE_H
#define STACKDIVE_REPORT_DIFF_TREE_H

#include "query/diff/diff.h"
#include "report/diff_table.h"

bool diff_tree_write(struct report_run *run, const struct comparison *comparison,
                     const struct diff *diff, bool by_total, struct error *error);

#endif
