/* From weighed stacks to a tree: groups, filters, folding and inversion, in that order. */
#ifndef STACKDIVE_QUERY_SAMPLES_RESHAPE_H
#define STACKDIVE_QUERY_SAMPLES_RESHAPE_H

#include "query/result.h"
#include "query/samples/frame_catalog.h"

/*
 * Fills the result's empty tree, all but its times and uniqueness. `layout` is a set of enum
 * layout_flag. Returns the node of each slot, NONE where no sample counts, for the caller to free;
 * or NULL on an error.
 */
uint32_t *reshape(struct weighed *weighed, struct catalog *catalog, const struct query *query,
                  unsigned layout, struct result *result, struct error *error);

/* Only takes MARK_SAMPLED from the stacks that the filters on frames drop. */
bool reshape_filter(struct weighed *weighed, const struct catalog *catalog,
                    const struct query *query, struct warnings *warnings, struct error *error);

#endif
