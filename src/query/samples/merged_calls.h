/* A call trace as stacks, each call weighing 1, for the options that merge calls. */
#ifndef STACKDIVE_QUERY_SAMPLES_MERGED_CALLS_H
#define STACKDIVE_QUERY_SAMPLES_MERGED_CALLS_H

#include "query/result.h"

/* Returns whether the query has --invert or one of PerfView's patterns. */
bool query_merges_calls(const struct query *query);
/* Replaces the tree that a call query gave with what those options and --unique make of it. */
bool merge_calls(const struct query *query, struct result *result, struct progress *progress,
                 struct error *error);

#endif
