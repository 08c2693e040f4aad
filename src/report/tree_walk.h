/* The rows of a tree that a report shows, each with the lines that are drawn before it. */
#ifndef STACKDIVE_REPORT_TREE_WALK_H
#define STACKDIVE_REPORT_TREE_WALK_H

#include "base/buffer.h"
#include "model/tree.h"

/* Set the first group of fields and zero the rest. */
struct tree_walk {
    const struct tree *tree;
    uint32_t max_depth;
    double min_total;
    bool flattens_chains; /* an only child stands straight below its parent */
    bool ascii;

    /* The current node. */
    uint32_t node, depth;
    bool is_shown;
    uint64_t too_deep, too_light; /* nodes so far that are not shown, by cause */

    ARRAY(struct walk_level) levels; /* the node's ancestors, and itself */
    ARRAY(bool) columns; /* one for each indented level: whether its line goes on below */
    bool is_indented;
    struct buffer guide;
};

/* Steps to the next node in pre-order, shown or not. False at the end. */
bool tree_walk_next(struct tree_walk *walk);
/* What goes before a shown node's name. Valid until the next call. */
const char *tree_walk_guide(struct tree_walk *walk);
/* The same for a line that stands for the node's children, if the depth limit cuts them off. */
const char *tree_walk_cut_guide(struct tree_walk *walk);
void tree_walk_free(struct tree_walk *walk);

#endif
