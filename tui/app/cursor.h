/* The frame that all views of the tree have their cursor on, and how it follows a new query. */
#ifndef STACKDIVE_TUI_APP_CURSOR_H
#define STACKDIVE_TUI_APP_CURSOR_H

#include "tui/app/places.h"

/* Where the user last put the cursor. It stays while a filter hides that place. */
struct anchor {
    uint32_t place;
    uint64_t name_hash;
};

/* Where the cursor is to go once the tree of the present query is there. */
struct goal {
    enum { GOAL_NONE, GOAL_HOT_PATH, GOAL_NAME, GOAL_CALL, GOAL_RENAMED } kind;
    const char *name; /* a whole name or a pattern; for GOAL_RENAMED, the module that got names */
    uint32_t call;
};

struct tree_cursor {
    struct places places;
    uint32_t node; /* 0 in an empty tree */
    struct anchor anchor;
    struct goal goal;
    bool stays_in_pool; /* while a grown scene is taken over: it is on a pool, which stays shut */
};

/* Where a scene opens when the user has no place in it. */
uint32_t cursor_opening_node(const struct scene *scene);
/* The user has moved to this node. */
void cursor_set(struct tree_cursor *cursor, uint32_t node);
/*
 * Gives the scene its folds, and finds the anchor in it or the next best node. `has_new_paths` says
 * that the same frames now hang from other roots.
 */
void cursor_settle(struct tree_cursor *cursor, struct scene *scene, bool has_new_paths);
/* Does the same for a scene of the same query, after the file has grown. */
void cursor_keep(struct tree_cursor *cursor, struct scene *scene);
/* Goes to the goal, if there is one. False when the scene does not have it. */
bool cursor_reach_goal(struct tree_cursor *cursor);

#endif
