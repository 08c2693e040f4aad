/* A table beside the same table of a baseline, for the viewer. */
#ifndef STACKDIVE_TABLES_COMPARED_H
#define STACKDIVE_TABLES_COMPARED_H

#include "tables/table.h"

/* Returns whether the table's rows can be joined with those of another trace. */
bool table_can_be_compared(const struct table *table);
/*
 * Returns a table that owns the two, with the rows of both and the columns Before and Change. Its
 * first order, "delta", has the largest changes first.
 */
struct table *table_compare(struct table *before, struct table *after);

#endif
