/* The EventCounters that a query asks for, each summed up over the time that it selects. */
#ifndef STACKDIVE_QUERY_COUNTERS_H
#define STACKDIVE_QUERY_COUNTERS_H

#include "analysis/counters.h"
#include "model/series.h"
#include "query/query.h"

/* The figures of an incrementing counter are rates in a second. All are NAN without readings. */
struct counter_row {
    int64_t pid;
    const char *provider, *name;
    const char *title, *unit; /* either may be "" */
    bool is_incrementing;
    double min, mean, max, last;
    double sum; /* of the increments; NAN for any other counter */
    struct series series; /* a point for each reading, at the end of its interval */
};

/* It borrows only the trace's text, so any thread may read it. */
struct counter_list {
    ARRAY(struct counter_row) rows; /* by process, provider and name */
    size_t unfiltered_count;
    struct warnings warnings;
    struct arena arena;
};

/* Applies the query's processes, threads, times and regions. Free the zeroed `list` either way. */
bool counters_select(struct document *document, const struct query *query,
                     struct counter_list *list, struct progress *progress, struct error *error);
void counter_list_free(struct counter_list *list);

#endif
