#include "base/map.h"

#include "base/memory.h"

#include <stdlib.h>

/* Open addressing with linear probing. */
struct map_slot {
    uint64_t key;
    uint32_t value;
    bool used;
};

static size_t home_of(const struct map *map, uint64_t key)
{
    return hash_number(key) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it belongs. */
static inline struct map_slot *find(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);
    while (map->slots[at].used && map->slots[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(struct map *map)
{
    struct map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 8;
    map->slots = allocate(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].used)
            *find(map, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}

static inline struct map_slot *claim(struct map *map, uint64_t key, uint32_t value)
{
    if (map->count * 4 >= map->capacity * 3)
        grow(map);
    struct map_slot *slot = find(map, key);
    if (!slot->used) {
        *slot = (struct map_slot){ key, value, true };
        map->count++;
    }
    return slot;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    if (map->count == 0)
        return NONE;
    const struct map_slot *slot = find(map, key);
    return slot->used ? slot->value : NONE;
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
    claim(map, key, value)->value = value;
}

uint32_t map_get_or_put(struct map *map, uint64_t key, uint32_t value)
{
    return claim(map, key, value)->value;
}

void map_prefetch(const struct map *map, uint64_t key)
{
    if (map->slots)
        __builtin_prefetch(&map->slots[home_of(map, key)]);
}

void map_remove(struct map *map, uint64_t key)
{
    if (map_get(map, key) == NONE)
        return;

    /* Later entries move back into the hole, so that no search stops short at it. */
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(find(map, key) - map->slots);
    for (size_t at = (hole + 1) & mask; map->slots[at].used; at = (at + 1) & mask) {
        if (((at - home_of(map, map->slots[at].key)) & mask) >= ((at - hole) & mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].used = false;
    map->count--;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){ 0 };
}
