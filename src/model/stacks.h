/*
 * Distinct stacks, each (caller's stack, frame). A stack's id is greater than its caller's, so one
 * forward loop visits callers first. NONE is the empty stack. A zeroed table is empty.
 */
#ifndef STACKDIVE_MODEL_STACKS_H
#define STACKDIVE_MODEL_STACKS_H

#include "base/array.h"
#include "base/map.h"

struct stack {
    uint32_t caller, frame;
};

struct stacks {
    ARRAY(struct stack) list;
    /* The index leaves out each stack that directly follows its caller, as most do. */
    uint32_t *slots;
    size_t slot_count, indexed_count;
};

/* Returns the stack of `caller` with `frame` called from it. */
uint32_t stacks_push(struct stacks *stacks, uint32_t caller, uint32_t frame);
/* Frees the index that stacks_push() needs; a later push rebuilds it. */
void stacks_seal(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

static inline uint32_t stacks_count(const struct stacks *stacks)
{
    return (uint32_t)stacks->list.count;
}

static inline struct stack stacks_get(const struct stacks *stacks, uint32_t id)
{
    return stacks->list.items[id];
}

#endif
