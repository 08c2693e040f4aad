/*
 * A hash index of dense ids whose keys are kept elsewhere, at 5 to 11 bytes an id. A search yields
 * the ids that may have the key, and the caller compares each. A zeroed index is empty.
 */
#ifndef STACKDIVE_BASE_ID_INDEX_H
#define STACKDIVE_BASE_ID_INDEX_H

#include "base/map.h"

/* A slot holds an id + 1 under the mask, and the rest of its hash above it. An empty one is 0. */
struct id_index {
    uint32_t *slots;
    uint32_t mask;
};

struct id_search {
    struct id_index index;
    uint32_t hash, at;
};

/*
 * Makes room for the ids below `count`, as it must before any search. Returns true if it had to
 * grow, which empties it.
 */
bool id_index_reserve(struct id_index *index, size_t count);
void id_index_free(struct id_index *index);

static inline struct id_search id_index_search(const struct id_index *index, uint64_t hash)
{
    return (struct id_search){ *index, (uint32_t)hash, (uint32_t)hash };
}

/* Returns the next id that may have the key, or NONE. Those of one hash come as they were put. */
static inline uint32_t id_search_next(struct id_search *search)
{
    uint32_t mask = search->index.mask, slot;

    while ((slot = search->index.slots[search->at & mask]) != 0) {
        search->at++;
        if (((slot ^ search->hash) & ~mask) == 0)
            return (slot & mask) - 1;
    }
    return NONE;
}

/* Gives `id` the key of a search that has returned NONE. Each id may be put once. */
static inline void id_search_put(struct id_search *search, uint32_t id)
{
    uint32_t mask = search->index.mask;

    search->index.slots[search->at & mask] = (search->hash & ~mask) | (id + 1);
}

/* Gives `id` the key and the place of the id that the search has just returned. */
static inline void id_search_replace(struct id_search *search, uint32_t id)
{
    search->at--;
    id_search_put(search, id);
}

#endif
