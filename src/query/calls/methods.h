/* The methods that a trace names, with how often each was called. */
#ifndef STACKDIVE_QUERY_CALLS_METHODS_H
#define STACKDIVE_QUERY_CALLS_METHODS_H

#include "query/query.h"

struct method_row {
    struct frame frame; /* `id` is the FunctionID; the text lasts as long as the list and trace */
    uint32_t trace_frame; /* in the trace's frames, as calls->frame has it; else NONE */
    /* These count only calls that pass the query's filters, and are NAN when unknown. */
    double calls;
    double total; /* calls of it and below it; recursion counts once */
    double elapsed_ms; /* in calls of it that were seen to end; recursion counts once */
};

/* A zeroed list is empty. */
struct method_list {
    ARRAY(struct method_row) rows; /* in the trace's order */
    double call_count; /* of all rows together */
    struct arena arena;
    struct warnings warnings;
};

/*
 * The methods of a call trace, or else the managed methods that an event trace names, less those
 * that the query's filters refuse. Free the list either way.
 */
bool method_list_make(struct method_list *list, struct document *document,
                      const struct query *query, struct progress *progress, struct error *error);
void method_list_free(struct method_list *list);

#endif
