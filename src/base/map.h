/* A hash map from 64-bit keys to 32-bit values, most often indexes. A zeroed map is empty. */
#ifndef STACKDIVE_BASE_MAP_H
#define STACKDIVE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* "No such id", for every kind of 32-bit id. A map cannot hold it as a value. */
#define NONE UINT32_MAX

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

static inline uint64_t key_of_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* Spreads every bit of `value` over the result; one to one. */
static inline uint64_t hash_number(uint64_t value)
{
    value = (value ^ (value >> 32)) * 0x9E3779B97F4A7C15U;
    value = (value ^ (value >> 29)) * 0xBF58476D1CE4E5B9U;
    return value ^ (value >> 32);
}

/* NONE when absent. */
uint32_t map_get(const struct map *map, uint64_t key);
void map_put(struct map *map, uint64_t key, uint32_t value);
/* The key's value; an absent key first gets `value`. */
uint32_t map_get_or_put(struct map *map, uint64_t key, uint32_t value);
/* Starts to fetch the key's place from memory, so that many look-ups can wait at once. */
void map_prefetch(const struct map *map, uint64_t key);
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

#endif
