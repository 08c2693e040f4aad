/* The garbage collections that a query asks for. */
#ifndef STACKDIVE_QUERY_COLLECTIONS_H
#define STACKDIVE_QUERY_COLLECTIONS_H

#include "analysis/collections.h"
#include "base/number.h"
#include "query/query.h"

struct gc_row {
    struct collection gc;
    uint32_t process; /* or NONE */
    int64_t pid;
    double since_ms; /* when the last collection with another trigger started; 0 for the first */
    struct gc_trigger trigger;
    const struct frame *frame; /* the user's code on the trigger's stack, or NULL */
};

/* It borrows only the trace's text, so any thread may read it. */
struct gc_list {
    ARRAY(struct gc_row) rows; /* in order of starting */
    size_t unfiltered_count;
    double start_ms, end_ms; /* the part of the recording that was asked for */
    /* These are the figures of the built-in region "GC pauses" under the same query. */
    size_t pause_count;
    double pause_ms;
    struct warnings warnings;
    struct arena arena;
};

/* Applies the query's processes, threads, times and regions. Free the zeroed `list` either way. */
bool collections_select(struct document *document, const struct query *query, struct gc_list *list,
                        struct progress *progress, struct error *error);
void gc_list_free(struct gc_list *list);

/* Spells bytes as millions, with fewer decimals the more there are. */
struct number_text megabytes(double bytes);

#endif
