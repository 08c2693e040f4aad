/* Which kinds of event a recording holds, and how many of each came with a stack. */
#ifndef STACKDIVE_WPA_PROFILES_INVENTORY_H
#define STACKDIVE_WPA_PROFILES_INVENTORY_H

#include "document/document.h"

struct inventory_entry {
    const struct event_type *type; /* NULL for a type that the pass did not deliver */
    uint64_t events, with_stack;
};

/* A zeroed inventory is empty. */
struct inventory {
    ARRAY(struct inventory_entry) entries; /* by event type */
    uint64_t kernel_flags; /* the first two group masks of the kernel's session, as recorded */
};

/* One pass. Release with ARRAY_FREE(inventory->entries) either way. */
bool inventory_take(struct document *document, struct inventory *inventory,
                    struct progress *progress, struct error *error);

#endif
