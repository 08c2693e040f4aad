/*
 * Which code lay at an address at a given time, in each of several address spaces. Ranges may
 * overlap, since freed addresses are used again. A zeroed map is empty.
 */
#ifndef STACKDIVE_SYMBOLS_CODE_MAP_H
#define STACKDIVE_SYMBOLS_CODE_MAP_H

#include "base/array.h"
#include "base/id_index.h"

struct code_range {
    uint32_t space;
    bool lingers; /* it still names its addresses after `until_ms`, if nothing else does */
    uint64_t start, size;
    double from_ms, until_ms; /* infinite where the trace does not say */
};

struct code_map {
    ARRAY(struct code_range) ranges;
    struct id_index latest; /* the last range of each space and start */
    ARRAY(struct code_entry) sorted;
};

/* Ranges are numbered from 0, and added in time order. One still open at the same start ends. */
uint32_t code_map_add(struct code_map *map, struct code_range range, double now_ms);
/* The last range added with this start, or NONE. Its times may be changed. */
uint32_t code_map_latest(const struct code_map *map, uint32_t space, uint64_t start);

/*
 * The range that held the address at that time; else the next to hold it, since code can run before
 * it is reported; else one that lingers; else NONE. Lowers `*valid_until_ms` to a time up to which
 * the answer stays the same. The first call after an addition sorts the map.
 */
uint32_t code_map_find(struct code_map *map, uint32_t space, uint64_t address, double time_ms,
                       double *valid_until_ms);
void code_map_free(struct code_map *map);

#endif
