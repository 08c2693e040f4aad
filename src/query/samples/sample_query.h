/* A query on sampled stacks. Its cost is a few passes over the samples and the table of stacks. */
#ifndef STACKDIVE_QUERY_SAMPLES_SAMPLE_QUERY_H
#define STACKDIVE_QUERY_SAMPLES_SAMPLE_QUERY_H

#include "query/result.h"

/* Fills a zeroed result; the caller frees it either way. */
bool sampled_query_run(struct document *document, const struct source *source,
                       const struct query *query, const struct result_extras *extras,
                       struct result *result, struct progress *progress, struct error *error);

#endif
