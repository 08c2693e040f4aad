/* The one view that lists any table, and the drawing of its rows (table_draw.c). */
#ifndef STACKDIVE_TUI_VIEWS_TABLE_VIEW_H
#define STACKDIVE_TUI_VIEWS_TABLE_VIEW_H

#include "tui/views/table_rows.h"
#include "tui/views/view.h"

/* Returns a view of the table, with a state of its own. */
struct view table_view_open(const struct table_type *type);
/* Returns the values of --by for the rows that such a view has now. */
const char *const *table_view_orders(const void *state);
/* These three are about the row under the cursor. The first is false if there is none. */
bool table_view_key(const void *state, uint64_t *key);
/* Returns a job whose data begins with the pane of the row's details, once it has run. */
struct worker_job table_view_details(const void *state);
/* Finds the function that it names, if any, and the source that has its stacks, or else NULL. */
bool table_view_function(const void *state, struct arena *arena, struct frame *function,
                         const char **source);
/* Returns the table that stands for `type` in a view of this scene. */
const struct table_type *table_shown_for(const struct table_type *type, const struct scene *scene);

/* The widest that each column has been seen. They only grow, so that scrolling is calm. */
struct table_widths {
    bool has_sample;
    int of_column[MOST_COLUMNS];
    int of_flow; /* of the cells that flow, without a last one such as a message */
    size_t scrolled; /* so many of the columns that scroll are off the left edge */
    bool has_more; /* and some are off the right */
};

/* Returns the place of one of the list's rows. */
static inline uint64_t place_in_list(const struct list *list, uint64_t row)
{
    return row - (list->foldout != NULL);
}

/* There must be rows. */
void table_draw(const struct view_context *context, const struct table_rows *rows,
                struct list *list, struct table_widths *widths, struct area area);
/* Draws the line about one row that stands below the list. */
void table_describe(const struct table_rows *rows, uint64_t place, struct line *line);

#endif
