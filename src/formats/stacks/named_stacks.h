/*
 * A tree as its distinct stacks of names, which is what most formats store. A call tree may hold
 * one path many times, and two names may become one when written.
 */
#ifndef STACKDIVE_FORMATS_STACKS_NAMED_STACKS_H
#define STACKDIVE_FORMATS_STACKS_NAMED_STACKS_H

#include "base/buffer.h"
#include "formats/format.h"

struct named_stacks {
    struct intern names; /* each line of a function has its own, which goes on after a NUL */
    ARRAY(uint32_t) frames; /* by name: a frame of the tree that has it */
    struct stacks stacks; /* whose frames are ids in `names` */
    ARRAY(double) weights; /* by stack: its self weight */
    double root_weight; /* of the empty stack */
    uint32_t *stack_of_node; /* NONE for ROOT */
};

/*
 * `respell`, which may be NULL, changes a name in place to what the format can hold. When the work
 * is cancelled, only some of the stacks are there.
 */
struct named_stacks named_stacks_of(const struct write_request *request,
                                    void (*respell)(char *name));
void named_stacks_free(struct named_stacks *named);

static inline const char *named_stacks_name(const struct named_stacks *named, uint32_t stack)
{
    return intern_text(&named->names, stacks_get(&named->stacks, stack).frame);
}

struct weighted_stack {
    uint32_t stack;
    double weight;
    size_t position;
};

/* Steps a zeroed `at` through the stacks that have weight, the empty one among them. */
bool named_stacks_next(const struct named_stacks *named, struct weighted_stack *at);

/* Writes the text out and clears it. */
void write_out(struct buffer *text, FILE *file);

#endif
