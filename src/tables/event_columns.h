/* The view of events that are all of one kind has a column for each field, and sorts by any. */
#ifndef STACKDIVE_TABLES_EVENT_COLUMNS_H
#define STACKDIVE_TABLES_EVENT_COLUMNS_H

#include "query/events/list.h"
#include "tables/table.h"

/* The table's own fields are below this. */
enum { FIRST_EVENT_FIELD = 100 };

/* A zeroed struct has no columns. All of it lies in the table's arena. */
struct event_columns {
    const char *names[MOST_COLUMNS]; /* by field, from FIRST_EVENT_FIELD on */
    uint64_t *sorted; /* the list's rows in the order of --by; NULL for the order of time */
};

/*
 * Adds the fields to the table's columns, and makes each one of its orders. The table's columns
 * that scroll go after the fields that tell most.
 */
bool event_columns_add(struct event_columns *columns, struct table *table, struct event_list *list,
                       struct progress *progress, struct error *error);
/* `values` is an event_row's. */
struct cell event_columns_cell(const struct event_columns *columns, const char *values,
                               unsigned field, struct arena *arena);

#endif
