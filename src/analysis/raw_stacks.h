/*
 * The distinct raw stacks of one pass, each named by a dense id; NONE is no stack. Equal stacks are
 * found by one hash of their bytes, so a repeat costs no work per frame. A zeroed table is empty.
 */
#ifndef STACKDIVE_ANALYSIS_RAW_STACKS_H
#define STACKDIVE_ANALYSIS_RAW_STACKS_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/map.h"

/* Address ids, leaf first. */
struct walk_half {
    const uint32_t *items;
    uint32_t count;
};

struct walks {
    ARRAY(struct walk) list;
    ARRAY(uint32_t) steps;
    ARRAY(uint64_t) addresses; /* by address id */
    struct map by_hash, by_halves, address_ids;
};

uint32_t walks_add(struct walks *walks, struct bytes addresses, unsigned width);
/* A stack that is not known yet, and stays empty unless walks_fulfil() says what it is. */
uint32_t walks_promise(struct walks *walks);
void walks_fulfil(struct walks *walks, uint32_t promise, uint32_t walk);
/* The kernel's frames below the user's. Neither half is itself joined; either may be NONE. */
uint32_t walks_join(struct walks *walks, uint32_t kernel, uint32_t user);
/* Whether some part of it is still only promised. */
bool walks_is_promised(const struct walks *walks, uint32_t walk);
/* The same stack without promises: equal stacks get equal ids, and an empty one NONE. */
uint32_t walks_settle(struct walks *walks, uint32_t walk);
/* Of a settled walk: the inner half, then the outer one. */
void walks_halves(const struct walks *walks, uint32_t walk, struct walk_half halves[2]);
void walks_free(struct walks *walks);

#endif
