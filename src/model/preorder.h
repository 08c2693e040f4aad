/* Puts the nodes of a forest into pre-order, in linear time and without recursion. */
#ifndef STACKDIVE_MODEL_PREORDER_H
#define STACKDIVE_MODEL_PREORDER_H

#include <stddef.h>
#include <stdint.h>

/* A parent must precede its children, and a root's parent is NONE. The caller frees each result. */

/* Returns how many nodes are below each. */
uint32_t *preorder_descendants(const uint32_t *parent, uint32_t count);
/*
 * Returns each node's index in pre-order. Siblings keep the order that they have in `sequence`, a
 * list of all the nodes; NULL stands for 0, 1, 2 and so on.
 */
uint32_t *preorder_places(const uint32_t *parent, uint32_t count, const uint32_t *sequence);

/* Frees `items`, and returns a copy with each item at its place. NULL stays NULL. */
void *preorder_move(void *items, size_t size, const uint32_t *place, uint32_t count);
/* Moves the array of parents likewise, and renumbers the parents in it. */
uint32_t *preorder_move_parents(uint32_t *parent, const uint32_t *place, uint32_t count);

#endif
