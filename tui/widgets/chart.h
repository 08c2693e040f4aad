/* Draws a table's chart: columns of blocks over a time axis. */
#ifndef STACKDIVE_TUI_WIDGETS_CHART_H
#define STACKDIVE_TUI_WIDGETS_CHART_H

#include "tables/table.h"
#include "tui/terminal/line.h"
#include "tui/widgets/strip.h"

/* The columns that the scale needs, left of the bars. */
enum { CHART_LEFT = 9 };

/* Takes its rows off the top of the area, unless that is small or there is nothing to draw. */
void chart_draw(const struct look *look, struct area *area, const struct chart *chart,
                struct time_axis place);

#endif
