/* A query on sampled stacks. Its cost is a few passes over the samples and the table of stacks. */
#ifndef STACKDIVE_QUERY_SAMPLES_SAMPLE_QUERY_H
#define STACKDIVE_QUERY_SAMPLES_SAMPLE_QUERY_H

#include "query/query.h"
#include "query/result.h"

/* Fills a zeroed result; the caller frees it either way. */
bool sampled_query_run(struct document *document, const struct source *source,
                       const struct query *query, const struct result_extras *extras,
                       struct result *result, struct progress *progress, struct error *error);

/*
 * Copies the part of a source that the query selects and does not hide as idle. `selected` gets one
 * sample, without a time or a thread, for each stack. It owns those and its warnings about the
 * choice, and borrows the rest from `source`. Free it either way.
 */
bool source_select(struct document *document, const struct source *source,
                   const struct query *query, struct source *selected, struct progress *progress,
                   struct error *error);
void selected_free(struct source *selected);

#endif
