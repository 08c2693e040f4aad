/* The operations that a query selects, by name and with their figures. */
#ifndef STACKDIVE_QUERY_OPERATIONS_H
#define STACKDIVE_QUERY_OPERATIONS_H

#include "analysis/operations/operations.h"
#include "query/query.h"

struct timed_operation {
    double ms;
    uint32_t index; /* in the list of all */
    bool is_inside; /* --operation did not name it, but one around it */
};

/* An unfinished operation counts with the time that it had lasted by the end. */
struct operation_row {
    const struct operation_group *group;
    const struct timed_operation *instances; /* the slowest first */
    uint32_t count, unfinished, guesses;
    double sum_ms, p50_ms, p99_ms, max_ms;
};

/* It borrows from the document, until that advances. */
struct operation_rows {
    const struct operations *all; /* NULL for a file without events */
    ARRAY(struct operation_row) list; /* the largest sum first */
    ARRAY(struct timed_operation) instances; /* those of all rows */
};

/*
 * An operation is selected whole: by the thread and the region in which it starts, and if any of it
 * lies in the time range. Free the rows either way.
 */
bool query_operations(struct document *document, const struct query *query,
                      struct operation_rows *rows, struct warnings *warnings,
                      struct progress *progress, struct error *error);
void operation_rows_free(struct operation_rows *rows);

/* Sorts by qsort, the slowest first. */
int compare_timed_operations(const void *left, const void *right);

#endif
