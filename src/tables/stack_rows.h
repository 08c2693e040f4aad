/* What the tables and reports on stacks share: running their query, and their heading. */
#ifndef STACKDIVE_TABLES_STACK_ROWS_H
#define STACKDIVE_TABLES_STACK_ROWS_H

#include "tables/table.h"

/* Returns the line above a table of stacks: "cpu: 1,204 of 3,000 ms". */
const char *result_heading(struct arena *arena, const struct result *result);
/* The same, with the option or key that shows idle time. */
const char *result_heading_with(struct arena *arena, const struct result *result,
                                const char *idle_switch);
/* Returns what follows an amount: " ms", " sample", or nothing for a plain count. */
const char *unit_after(struct arena *arena, double amount, const char *unit);
/* Gives the layout that heading, the result's unit and totals, and DEFAULT_ROW_LIMIT. */
void layout_set_stacks(struct table_layout *layout, const struct result *result,
                       struct arena *arena);
/* Returns whether the result is empty in a way that leaves a gate nothing to judge. */
bool result_lacks_data(const struct document *document, const struct query *query,
                       const struct result *result, struct warnings *blind_spots);

/* Runs a query for a table, and gives it the result's layout and warnings. NULL on failure. */
struct result *table_run_query(struct table *table, const struct query *query,
                               struct progress *progress, struct error *error);
/*
 * Returns the stacks of the table's own query, for rows that add them up by name. A view has them
 * already. Otherwise the query runs, and `*own` is the result to free.
 */
const struct result *table_stacks(struct table *table, struct result **own,
                                  struct progress *progress, struct error *error);
/* Returns the node of the viewer's tree where this name is heaviest, or 0. */
uint32_t table_node_named(const struct table *table, const char *name);

/* Returns "Namespace.Type.Method" as a short frame name would show it, or NULL for NULL. */
const char *short_method_name(struct arena *arena, const char *method);
/* Returns an exception's type, which may be NULL, without its namespace. */
const char *short_type_name(const char *type);

#endif
