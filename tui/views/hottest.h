/* The line above the tree that names its three heaviest methods. */
#ifndef STACKDIVE_TUI_VIEWS_HOTTEST_H
#define STACKDIVE_TUI_VIEWS_HOTTEST_H

#include "tui/scene.h"

void hottest_draw(const struct scene *scene, struct line *line);

#endif
