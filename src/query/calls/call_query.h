/*
 * A query on a call trace.
 *
 * The tree's roots are threads, unless they are merged, and siblings are in call order. A row's
 * `self` is the number of calls that it stands for, and its `total` adds all that they called,
 * drawn or not: it can be more than the row's self and its children's totals together. Only the
 * options that choose stacks (thread, process, time, through, drop, focus) change a total.
 */
#ifndef STACKDIVE_QUERY_CALLS_CALL_QUERY_H
#define STACKDIVE_QUERY_CALLS_CALL_QUERY_H

#include "query/result.h"

/*
 * Fills a zeroed result from trace->calls; the caller frees it either way. `extras` may be NULL.
 * It leaves --invert and PerfView's patterns, which merge calls into stacks, to the caller.
 */
bool call_query_run(const struct trace *trace, const struct query *query,
                    const struct result_extras *extras, struct result *result,
                    struct progress *progress, struct error *error);

/* Returns whether the query's source is the document's calls. */
bool call_query_applies(const struct document *document, const struct query *query);
/*
 * Returns whether the query picks out calls, as --include does; only then do nodes have NODE_MATCH.
 */
bool call_query_picks(const struct query *query);
/* Returns whether highlighting NODE_MATCH would tell the user anything. */
bool call_matches_stand_out(const struct query *query, const struct tree *tree);

#endif
