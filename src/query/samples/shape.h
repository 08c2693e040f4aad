/* Turns stacks into the paths of a tree: folding, merging, and laying the tree out. */
#ifndef STACKDIVE_QUERY_SAMPLES_SHAPE_H
#define STACKDIVE_QUERY_SAMPLES_SHAPE_H

#include "query/paths.h"
#include "query/samples/frame_catalog.h"

/* What becomes of a frame of the stacks. */
enum fate {
    FATE_SHOWN,
    FATE_FOLDED, /* charged to its caller, unless it is the first of its stack */
    FATE_ALWAYS_FOLDED, /* even then */
    FATE_SKIPPED, /* not shown, though --inc-pats can still see it */
};

struct shape {
    struct paths paths; /* their frames are the tree's */
    uint32_t *place; /* by slot: the path on which that stack ends, if it is live */
};

/*
 * Gives `frames` ROOT and one frame for each name that is shown, and sets MARK_ABSORBED. `fates`
 * is indexed by frame. False when cancelled. Free `shape` either way.
 */
bool shape_build(struct shape *shape, struct frames *frames, struct weighed *weighed,
                 const struct catalog *catalog, const uint8_t *fates, bool collapses_recursion,
                 struct error *error);
void shape_free(struct shape *shape);

/* Charges to its caller each frame whose name has less than `percent` of the total. */
void shape_fold_percent(struct shape *shape, const struct frames *frames, struct weighed *weighed,
                        double percent);

enum layout_flag {
    LAYOUT_WITH_CPU = 1, /* fill tree.cpu */
    LAYOUT_OWNERS_BY_CPU = 2, /* sort processes and threads by it */
    LAYOUT_WITH_UNKNOWN = 4, /* fill tree.unknown */
    /* reshape() acts on these two before the tree is laid out. */
    LAYOUT_WITHOUT_UNNAMED_LEAVES = 8,
    LAYOUT_WITH_BARE_SAMPLES_NAMED = 16,
};

/*
 * Fills a tree that has only its frames. Afterwards `place` holds the node of each slot that has
 * MARK_SAMPLED, and NONE for the others. False when cancelled.
 */
bool shape_lay_out(struct shape *shape, const struct weighed *weighed, unsigned flags,
                   struct tree *tree, struct progress *progress, struct error *error);

#endif
