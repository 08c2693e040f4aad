/* Weight along the time axis, gathered into one cell for each column. */
#ifndef STACKDIVE_TUI_WIDGETS_STRIP_H
#define STACKDIVE_TUI_WIDGETS_STRIP_H

#include "tui/terminal/line.h"
#include "wpa/regions/regions.h"

enum { STRIP_MOST_CELLS = 240 };

/* Some time, and the columns of the screen that stand for it. */
struct time_axis {
    struct span span;
    int left, width;
};

struct strip {
    double start_ms, end_ms, cells_per_ms;
    int count;
    double cells[STRIP_MOST_CELLS];
};

/* Empty, with between 1 and STRIP_MOST_CELLS cells. */
struct strip strip_along(struct time_axis axis);
/* Spreads the weight evenly over its length in cells, which may be 0. What lies outside is left
 * out. */
void strip_spread(struct strip *strip, double from, double length, double weight);

/* Does the same by time. Nearly all of millions of samples lie within one cell. */
static inline void strip_add(struct strip *strip, double time_ms, double length_ms, double weight)
{
    double from = (time_ms - strip->start_ms) * strip->cells_per_ms;
    double length = length_ms * strip->cells_per_ms;
    if (from >= 0 && from < strip->count && length >= 0 && from + length <= (int)from + 1)
        strip->cells[(int)from] += weight;
    else
        strip_spread(strip, from, length, weight);
}

/* Gives each cell the share of it that the spans cover, or, if they are moments, their number. */
void strip_add_spans(struct strip *strip, struct spans spans);
/* When a cell begins; `count` gives the end. */
double strip_time(const struct strip *strip, int cell);
double strip_peak(const struct strip *strip);
/* The glyph of a cell's height, where `full` reaches the top. */
const char *strip_glyph(const struct strip *strip, const struct look *look, int cell, double full);

#endif
