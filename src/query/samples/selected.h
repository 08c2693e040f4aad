/* The part of a source that a query selects and that is not hidden as idle, as a source. */
#ifndef STACKDIVE_QUERY_SAMPLES_SELECTED_H
#define STACKDIVE_QUERY_SAMPLES_SELECTED_H

#include "query/query.h"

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
