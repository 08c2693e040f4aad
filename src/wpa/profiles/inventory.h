/* Which kinds of event a recording holds, and how many of each came with a stack. */
#ifndef STACKDIVE_WPA_PROFILES_INVENTORY_H
#define STACKDIVE_WPA_PROFILES_INVENTORY_H

#include "analysis/recording.h"

struct inventory_entry {
    const struct event_type *type; /* NULL for a type that the pass did not deliver */
    uint64_t events, with_stack;
};

/* A zeroed inventory is empty. */
struct inventory {
    ARRAY(struct inventory_entry) entries; /* by event type */
};

/* Takes one pass, unless `recording` is NULL. Release with ARRAY_FREE(inventory->entries) either
 * way. */
bool inventory_take(struct recording *recording, struct inventory *inventory,
                    struct progress *progress, struct error *error);

#endif
