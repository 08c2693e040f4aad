/* Which calls of a whole trace a query is about. Every step is one pass over a byte per call. */
#ifndef STACKDIVE_QUERY_CALLS_SELECT_H
#define STACKDIVE_QUERY_CALLS_SELECT_H

#include "query/calls/filter.h"

struct call_selection {
    const struct calls *calls;
    struct call_filter filter;
    uint8_t *marks; /* enum call_mark, by call */
    uint32_t chosen_count; /* calls in the chosen threads and times, before filters on frames */
};

/*
 * Marks the scope, the matches and the targets. With no filter, every call in scope matches.
 * Free the selection either way.
 */
bool call_select(struct call_selection *selection, const struct trace *trace,
                 const struct query *query, struct warnings *warnings, struct progress *progress,
                 struct error *error);
/* Gives MARK_DRAWN to the matches and the calls that lead to them, and to their threads. */
void call_select_tree(struct call_selection *selection);
/* Gives MARK_DRAWN to the targets alone. Both add callees if --descendants asks. */
void call_select_list(struct call_selection *selection);
/* Returns, for each call, how many calls in scope its subtree has. The caller frees it. */
uint32_t *call_selection_totals(const struct call_selection *selection);
void call_selection_free(struct call_selection *selection);

#endif
