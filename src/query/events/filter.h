/*
 * Applies a query to events: --event, --where, --process, --thread, --start, --end, --region and
 * --unique. The last keeps the first event of each name; in mode `sibling` of each name on each
 * thread, and in mode `subtree` of each name and payload.
 */
#ifndef STACKDIVE_QUERY_EVENTS_FILTER_H
#define STACKDIVE_QUERY_EVENTS_FILTER_H

#include "query/query.h"

/* Whom an event is about. The ids are NO_ID and the names "" when unknown. */
struct event_party {
    int64_t pid, tid;
    const char *process_name, *thread_name;
};

struct event_party event_party_of(const struct document *document, const struct event *event);

/* Returns whether the query could leave any event out. */
bool event_filter_is_needed(const struct query *query);

struct event_filter;

/* It serves one pass, and borrows the document and the query. NULL after an error. */
struct event_filter *event_filter_new(struct document *document, const struct query *query,
                                      struct warnings *warnings, struct progress *progress,
                                      struct error *error);
bool event_filter_keeps(struct event_filter *filter, const struct event *event);
/* Returns false if the filter keeps no event of this type, and need not see them. */
bool event_filter_needs(struct event_filter *filter, const struct event_type *type);
/* Fails if a pattern could not be run, and warns of choices that matched nothing. */
bool event_filter_finish(const struct event_filter *filter, struct warnings *warnings,
                         struct error *error);
/* Calls picker_review() for the filter's processes and threads. */
void event_filter_review(struct event_filter *filter, struct warnings *warnings);
void event_filter_free(struct event_filter *filter);

#endif
