/* The filters that keep or drop whole samples. Each is one pass over the stacks. */
#ifndef STACKDIVE_QUERY_SAMPLES_SAMPLE_FILTER_H
#define STACKDIVE_QUERY_SAMPLES_SAMPLE_FILTER_H

#include "query/samples/frame_catalog.h"

/* Fails on an option that has a meaning only in a call trace. */
bool sample_filter_accepts(const struct query *query, struct error *error);
/* Returns whether the query has a filter that can drop a sample for its frames. */
bool sample_filter_is_needed(const struct query *query);

/*
 * Takes MARK_SAMPLED from the stacks that the query drops, and sets MARK_MATCH and
 * MARK_ABOVE_FOCUS. `masks` holds what the filter makes of each frame.
 */
bool sample_filter_apply(struct weighed *weighed, const struct catalog *catalog,
                         const struct query *query, struct frame_filter *filter, uint8_t *masks,
                         struct error *error);
/* Applies --inc-pats. They come later because a frame with MARK_ABSORBED does not satisfy them. */
bool sample_filter_by_kept_frames(struct weighed *weighed, const struct catalog *catalog,
                                  const struct query *query, struct warnings *warnings,
                                  struct error *error);

#endif
