/* A value that changes over time, and its outline in a row of characters. */
#ifndef STACKDIVE_MODEL_SERIES_H
#define STACKDIVE_MODEL_SERIES_H

#include "base/buffer.h"
#include "base/number.h"

struct point {
    double time_ms, value;
};

/* The points are in time order, and their values finite. Straight lines join them. */
struct series {
    const struct point *points;
    size_t count;
};

/* Returns its highest value from one time to another; NAN if it has none there. */
double series_peak(struct series series, double from_ms, double to_ms);

/*
 * Appends a character for each point, from the lowest value to the highest, or to a tenth above the
 * lowest if that is more. If there are more than `width` points, each character shows the highest
 * of several.
 */
void series_add_sparkline(struct buffer *out, struct series series, size_t width, bool ascii);

/* Spells a value of any size in a few characters: 0.25, 1,204, 64.5k, 12.3M. */
struct number_text number_scaled(double value);

#endif
