/* Which kinds of event a recording holds, and how many of each came with a stack. */
#ifndef STACKDIVE_ANALYSIS_WPA_CENSUS_H
#define STACKDIVE_ANALYSIS_WPA_CENSUS_H

#include "analysis/document.h"

struct census_entry {
    const struct event_type *type; /* NULL for a type that the pass did not deliver */
    uint64_t events, with_stack;
};

/* A zeroed census is empty. */
struct census {
    ARRAY(struct census_entry) entries; /* by event type */
    uint64_t kernel_flags; /* the first two group masks of the kernel's session, as recorded */
};

/* One pass. Release with ARRAY_FREE(census->entries) either way. */
bool census_take(struct document *document, struct census *census, struct progress *progress,
                 struct error *error);

#endif
