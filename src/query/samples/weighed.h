/*
 * A table of stacks with the weight that a query gives to each. Arrays are indexed by slot: 0 for
 * the empty stack, else 1 + the stack's id. A caller's slot is lower than its callees'.
 */
#ifndef STACKDIVE_QUERY_SAMPLES_WEIGHED_H
#define STACKDIVE_QUERY_SAMPLES_WEIGHED_H

#include "model/stacks.h"

enum stack_mark {
    MARK_SAMPLED = 1 << 0, /* samples that still count end here */
    MARK_LIVE = 1 << 1, /* they end here or below, as of weighed_mark_live() */
    MARK_CPU = 1 << 2, /* its samples were on the CPU */
    MARK_WAIT = 1 << 3, /* its samples were waiting */
    MARK_PICKED = 1 << 4, /* its last frame is one that the filters picked out */
    MARK_ABOVE_FOCUS = 1 << 5,
    MARK_ABSORBED = 1 << 6, /* its last frame was folded or merged into the caller */
    MARK_UNKNOWN = 1 << 7, /* its samples were in native code, which may have run or waited */
};

struct weighed {
    const struct stack *stacks; /* borrowed */
    uint32_t slots;
    double *weight;
    uint8_t *marks; /* enum stack_mark */
    /* By frame, from weighed_sum_frames(): more than 0 for those of the live stacks. Or NULL. */
    double *by_frame;
    bool borrows_weights;
};

struct weighed weighed_new(const struct stacks *stacks);
/* Returns a copy that has only its marks to itself. */
struct weighed weighed_borrow(const struct weighed *weighed);
void weighed_free(struct weighed *weighed);
void weighed_mark_live(struct weighed *weighed);
/* Does that for the first time, and sums the weight that passes through each frame. */
void weighed_sum_frames(struct weighed *weighed, uint32_t frame_count);
/* Returns the weight of the slots that have MARK_SAMPLED. */
double weighed_total(const struct weighed *weighed);

static inline uint32_t slot_of(uint32_t stack)
{
    return stack == NONE ? 0 : stack + 1;
}

/* These two need a stack that has a frame, so `slot` must not be 0, the empty stack. */
static inline uint32_t caller_slot(const struct weighed *weighed, uint32_t slot)
{
    return slot_of(weighed->stacks[slot - 1].caller);
}

static inline uint32_t slot_frame(const struct weighed *weighed, uint32_t slot)
{
    return weighed->stacks[slot - 1].frame;
}

static inline bool has_mark(const struct weighed *weighed, uint32_t slot, unsigned marks)
{
    return weighed->marks[slot] & marks;
}

static inline void set_mark(struct weighed *weighed, uint32_t slot, unsigned marks)
{
    weighed->marks[slot] |= (uint8_t)marks;
}

static inline void clear_mark(struct weighed *weighed, uint32_t slot, unsigned marks)
{
    weighed->marks[slot] &= (uint8_t)~marks;
}

#endif
