/*
 * The distinct raw stacks of one pass, each named by a dense id; NONE is no stack. Equal stacks are
 * found by one hash of their bytes, so a repeat costs no work per frame. A zeroed table is empty.
 */
#ifndef STACKDIVE_DECODE_RAW_STACKS_H
#define STACKDIVE_DECODE_RAW_STACKS_H

#include "base/array.h"
#include "base/map.h"
#include "events/event.h"

/* Address ids, leaf first. */
struct raw_stack_half {
    const uint32_t *items;
    uint32_t count;
};

enum { RAW_STACK_CACHE_SIZE = 4096 };

struct raw_stacks {
    ARRAY(struct raw_stack) list;
    ARRAY(uint32_t) steps;
    ARRAY(uint64_t) addresses; /* by address id */
    struct map by_hash, by_halves, address_ids;
    struct {
        uint64_t key;
        uint32_t raw_stack;
    } cache[RAW_STACK_CACHE_SIZE]; /* by the `stack_key` of an event */
};

/* `hash` is the bytes_hash() of the addresses, or 0 if the caller does not have it. */
uint32_t raw_stacks_add(struct raw_stacks *raw_stacks, struct bytes addresses, unsigned width,
                        uint64_t hash);
/* Starts to fetch from memory what adding the stack with this hash will need. */
void raw_stacks_prefetch(const struct raw_stacks *raw_stacks, uint64_t hash, unsigned width);
/* Adds the stack that the event itself carries. */
uint32_t raw_stacks_add_event(struct raw_stacks *raw_stacks, const struct event *event);
/* Adds a stack that is not known yet. It stays empty unless raw_stacks_fulfil() sets it. */
uint32_t raw_stacks_promise(struct raw_stacks *raw_stacks);
void raw_stacks_fulfil(struct raw_stacks *raw_stacks, uint32_t promise, uint32_t raw_stack);
/* Puts the kernel's frames below the user's. Neither half may be joined; either may be NONE. */
uint32_t raw_stacks_join(struct raw_stacks *raw_stacks, uint32_t kernel, uint32_t user);
/* Whether some part of it is still only promised. */
bool raw_stacks_is_promised(const struct raw_stacks *raw_stacks, uint32_t raw_stack);
/* Returns the same stack without promises: equal stacks get equal ids, and an empty one NONE. */
uint32_t raw_stacks_settle(struct raw_stacks *raw_stacks, uint32_t raw_stack);
/* Gives the inner half of a settled stack, and then the outer one. */
void raw_stacks_halves(const struct raw_stacks *raw_stacks, uint32_t raw_stack,
                       struct raw_stack_half halves[2]);
void raw_stacks_free(struct raw_stacks *raw_stacks);

#endif
