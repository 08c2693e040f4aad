/* The one view that lists any table. */
#ifndef STACKDIVE_TUI_VIEWS_TABLE_VIEW_H
#define STACKDIVE_TUI_VIEWS_TABLE_VIEW_H

#include "tui/views/view.h"

/* Returns a view of the table, with a state of its own. */
struct view table_view_open(const struct table_type *type);
/* Returns the table that stands for `type` in a view of this scene. */
const struct table_type *table_shown_for(const struct table_type *type, const struct scene *scene);

#endif
