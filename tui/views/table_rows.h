/*
 * The rows of a table as a view lists them. A job makes them, and the key loop then reads them. A
 * row's place is its number among those that --rows keeps. Of a scanned table, such as the events,
 * the key loop has only a window: a copy of the few screens of rows around the cursor.
 */
#ifndef STACKDIVE_TUI_VIEWS_TABLE_ROWS_H
#define STACKDIVE_TUI_VIEWS_TABLE_ROWS_H

#include "tables/table.h"
#include "tui/app/scene.h"

struct window_row {
    uint64_t key;
    struct spans spans;
    const struct cell *cells;
};

struct table_window {
    uint64_t first; /* the place of rows[0] */
    ARRAY(struct window_row) rows;
    struct arena arena;
};

/* A zeroed struct has no table yet. */
struct table_rows {
    struct table *table;
    const char *missing_reason; /* why the trace has nothing for it; then there are no rows */
    uint64_t count;
    ARRAY(uint64_t) picked; /* the row at each place; empty when every row has a place */
    ARRAY(uint64_t) keys; /* by place; empty if the rows are scanned, or are the tree's frames */
    struct foldout foldout; /* for rows that nest; a node is a place plus 1 */
    struct table_window window;
};

/* Returns what a view asks of a table, without its `stacks`. */
struct table_request table_request_for(const struct work *work);

/* These four are for the worker. Free `rows` and `window`, which start zeroed, either way. */
bool table_rows_make(struct table_rows *rows, const struct table_type *type,
                     const struct scene *scene, const struct work *work);
/* Returns the place of the row with this key; in a scanned table, failing that, of the next. */
uint64_t table_rows_find_key(const struct table_rows *rows, uint64_t key);
/* Copies the rows that are at most `reach` places from `place`. */
bool table_rows_read_window(const struct table_rows *rows, uint64_t place, uint64_t reach,
                            struct table_window *window, const struct work *work);
/* Moves `*place` to a match in a scanned table, as list_find() would, or else to NO_ROW. */
bool table_rows_search(const struct table_rows *rows, const char *pattern, int step,
                       uint64_t *place, const struct work *work);

void table_window_free(struct table_window *window);
void table_rows_free(struct table_rows *rows);

/* The rest are for the key loop, and take a place that table_rows_has(). */
bool table_rows_has(const struct table_rows *rows, uint64_t place);
uint64_t table_rows_row(const struct table_rows *rows, uint64_t place);
uint64_t table_rows_key(const struct table_rows *rows, uint64_t place);
struct cell table_rows_cell(const struct table_rows *rows, uint64_t place, size_t column,
                            struct arena *arena);
struct spans table_rows_spans(const struct table_rows *rows, uint64_t place, struct arena *arena);
/* Returns the row's node in the scene's tree, or 0. */
uint32_t table_rows_node(const struct table_rows *rows, uint64_t place);
bool table_rows_is_member(const struct table_rows *rows, uint64_t place);
/* A member matches only by what the row of its group does not show. */
bool table_rows_match(const struct table_rows *rows, uint64_t place, struct patterns *patterns);

/* Returns whether the search finds this cell. */
bool cell_is_found(const struct cell *cell, struct patterns *patterns);

#endif
