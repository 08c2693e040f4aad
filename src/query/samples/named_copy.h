/* A copy of a query's stacks whose frames have their names, with a frame for each inlined call. */
#ifndef STACKDIVE_QUERY_SAMPLES_NAMED_COPY_H
#define STACKDIVE_QUERY_SAMPLES_NAMED_COPY_H

#include "query/samples/frame_catalog.h"

/* A zeroed copy is empty. */
struct named_copy {
    struct frames frames;
    struct stacks stacks;
    uint32_t *slots; /* by slot of the original; NONE where no sample counts */
};

/* Copies the live stacks. False when cancelled. Free the copy either way. */
bool named_copy_make(struct named_copy *copy, const struct weighed *weighed,
                     const struct catalog *catalog, struct error *error);
/* Moves the weights and marks to the copy's slots, after which `weighed` is of its stacks. */
void named_copy_take_weights(struct named_copy *copy, struct weighed *weighed);
void named_copy_free(struct named_copy *copy);

#endif
