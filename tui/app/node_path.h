/*
 * Names one node of a tree, for --frame: some of its callers, outermost first, and then itself,
 * parted by ';'. Of several such nodes it means the heaviest, or with "#N" at its end the Nth.
 */
#ifndef STACKDIVE_TUI_APP_NODE_PATH_H
#define STACKDIVE_TUI_APP_NODE_PATH_H

#include "base/arena.h"
#include "model/tree.h"

/* Returns 0 if there is no such node. */
uint32_t node_of_path(const struct tree *tree, const char *path);
/* Names only as many callers as it takes to tell the node from its namesakes. */
const char *path_of_node(struct arena *arena, const struct tree *tree, uint32_t node);

#endif
