/*
 * The maps that the runtime logs for the code it compiles, which give the IL offset of each native
 * offset. Every version of a method's code has its own. A zeroed set is empty.
 */
#ifndef STACKDIVE_ANALYSIS_IL_MAPS_H
#define STACKDIVE_ANALYSIS_IL_MAPS_H

#include "decode/record.h"

struct il_maps {
    ARRAY(struct il_entry) entries;
    ARRAY(struct il_map) by_body;
    ARRAY(struct half_pair) by_thread;
};

/*
 * A map and the record of its code are paired by their order on one thread, since older runtimes
 * give all versions of a method the same ids. `body` is any dense id of the code.
 */
void il_maps_learn_body(struct il_maps *maps, const struct record *method, uint32_t body);
void il_maps_learn_map(struct il_maps *maps, const struct record *map);

/* Returns the IL offset at so many bytes into the body, IL_UNMAPPED or IL_UNKNOWN. */
uint32_t il_maps_find(const struct il_maps *maps, uint32_t body, uint64_t native_offset);
void il_maps_free(struct il_maps *maps);

#endif
