/* --operation takes PATTERN[@instance=N]. It chooses operations by name, and all inside them. */
#ifndef STACKDIVE_QUERY_FILTER_OPERATION_FILTER_H
#define STACKDIVE_QUERY_FILTER_OPERATION_FILTER_H

#include "analysis/operations/operation_time.h"
#include "query/query.h"

enum operation_choice { OPERATION_LEFT_OUT, OPERATION_INSIDE_CHOSEN, OPERATION_CHOSEN };

/*
 * Returns an enum operation_choice for each operation, for the caller to free; or NULL after a
 * usage error. Without selectors all are chosen. One that matches nothing gets a warning.
 */
uint8_t *choose_operations(const struct operations *operations, struct texts selectors,
                           struct warnings *warnings, struct error *error);
/* The same for the query's selectors and the operations of `*time`, which it gathers. */
uint8_t *choose_timed_operations(struct document *document, const struct query *query,
                                 const struct operation_time **time, struct warnings *warnings,
                                 struct progress *progress, struct error *error);

/* Returns the selector of all operations of that name, or unless `number` is 0 of that one. */
const char *operation_selector(struct arena *arena, const char *name, uint32_t number);

/* Whether the query's source is that of operation_time_collector. */
bool query_wants_operation_time(const struct document *document, const struct query *query);

#endif
