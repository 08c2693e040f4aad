/* The line above the tree, which names its heaviest methods, or those that changed most. */
#ifndef STACKDIVE_TUI_VIEWS_HOTTEST_H
#define STACKDIVE_TUI_VIEWS_HOTTEST_H

#include "tui/views/view.h"

/* The tree `is_thinned` when uniqueness has left out frames, and their weight with them. */
void hottest_draw(const struct scene *scene, bool is_thinned, struct line *line);

#endif
