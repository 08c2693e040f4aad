/* The line above the tree that names its three heaviest methods. */
#ifndef STACKDIVE_TUI_VIEWS_HOTTEST_H
#define STACKDIVE_TUI_VIEWS_HOTTEST_H

#include "tui/app/scene.h"

/* `is_thinned` when uniqueness has left out frames, and their weight with them. */
void hottest_draw(const struct scene *scene, bool is_thinned, struct line *line);

#endif
