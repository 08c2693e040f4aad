/* The fields of one call, which the rows of `frames` and of a call `tree` share. */
#ifndef STACKDIVE_TABLES_CALL_CELLS_H
#define STACKDIVE_TABLES_CALL_CELLS_H

#include "query/calls/label.h"
#include "tables/cell.h"

enum call_cell {
    CALL_CELL_THREAD,
    CALL_CELL_SEQUENCE,
    CALL_CELL_NAME,
    CALL_CELL_MODULE,
    CALL_CELL_KIND,
    CALL_CELL_PARAMETERS,
    CALL_CELL_RETURN,
    CALL_CELL_FUNCTION_ID,
    CALL_CELL_PROCESS,
    CALL_CELL_TIME,
    CALL_CELL_DURATION,
    CALL_CELL_COUNT,
};

/* What the cells of the latest row borrow from. */
struct call_cells {
    struct call_label label;
    bool needs_fields; /* whether anything will look at more than the label */
    struct frame frame;
    struct buffer parameters, shown_parameters, result, value;
    char function_id[24];
    ARRAY(size_t) marks;
};

/* Fills in CALL_CELL_COUNT columns, which only programs see until they are given titles. */
void call_columns(struct column *columns);
/* Lets a gate on `kind` be checked for a misspelt value. */
void call_choices(struct table_layout *layout);
/* Null for a call that was not seen to end, which a gate then cannot pass. */
struct cell call_duration_cell(const struct calls *calls, uint32_t call, double duration_ms);

/* Free it either way. */
bool call_cells_init(struct call_cells *maker, const struct trace *trace, const struct query *query,
                     const struct display *display, bool needs_fields, struct error *error);
/* Fills in CALL_CELL_COUNT cells, and `maker->label`, which the caller may add to. */
void call_cells_fill(struct call_cells *maker, uint32_t call, const struct call_thread *thread,
                     struct cell *cells);
/* The label as a cell for people, with its matching values marked. */
struct cell call_cells_label(struct call_cells *maker);
void call_cells_free(struct call_cells *maker);

#endif
