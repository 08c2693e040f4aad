#include "tui/widgets/strip.h"

#include <math.h>

struct strip strip_over(double start_ms, double end_ms, int count)
{
    count = MIN(MAX(count, 1), STRIP_MOST_CELLS);
    return (struct strip){
        .start_ms = start_ms,
        .end_ms = end_ms,
        .cells_per_ms = end_ms > start_ms ? count / (end_ms - start_ms) : 0,
        .count = count,
    };
}

void strip_add(struct strip *strip, double time_ms, double length_ms, double weight)
{
    double from = (time_ms - strip->start_ms) * strip->cells_per_ms;
    double length = length_ms * strip->cells_per_ms, to = from + length;
    if (!(to >= 0 && from <= strip->count))
        return;
    int cell = from > 0 ? MIN((int)from, strip->count - 1) : 0;
    if (from >= 0 && to <= cell + 1) {
        strip->cells[cell] += weight;
        return;
    }
    for (; cell < strip->count && cell < to; cell++)
        strip->cells[cell] += weight * (MIN(to, cell + 1) - MAX(from, cell)) / length;
}

double strip_time(const struct strip *strip, int cell)
{
    return strip->start_ms + (strip->end_ms - strip->start_ms) * cell / strip->count;
}

double strip_peak(const struct strip *strip)
{
    double peak = 0;
    for (int cell = 0; cell < strip->count; cell++)
        peak = fmax(peak, strip->cells[cell]);
    return peak;
}

const char *strip_glyph(const struct strip *strip, const struct look *look, int cell, double full)
{
    if (!(strip->cells[cell] > 0 && full > 0))
        return " ";
    double step = fmin(strip->cells[cell] / full, 1) * (GLYPH_STEPS - 1);
    return look->glyphs->heights[step >= 0 ? (int)(step + 0.5) : 0];
}
