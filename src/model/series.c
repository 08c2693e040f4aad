#include "model/series.h"

#include "base/bisect.h"
#include "base/memory.h"

#include <math.h>
#include <stdio.h>

/* Returns the value at a time between the point before `next` and that one. */
static double value_between(const struct point *next, double time_ms)
{
    const struct point *last = next - 1;
    double share = (time_ms - last->time_ms) / (next->time_ms - last->time_ms);

    return last->value + share * (next->value - last->value);
}

double series_peak(struct series series, double from_ms, double to_ms)
{
    size_t at = 0;
    double peak = NAN;

    BISECT(at, series.count, middle, series.points[middle].time_ms < from_ms);
    if (at > 0 && at < series.count)
        peak = value_between(&series.points[at], from_ms);
    for (; at < series.count && series.points[at].time_ms <= to_ms; at++)
        peak = fmax(peak, series.points[at].value);
    if (at > 0 && at < series.count)
        peak = fmax(peak, value_between(&series.points[at], to_ms));
    return peak;
}

void series_add_sparkline(struct buffer *out, struct series series, size_t width, bool ascii)
{
    enum { STEPS = 8 };
    static const char *const heights[2][STEPS] = { { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
                                                   { "_", ".", ":", "-", "=", "+", "*", "#" } };
    double low = INFINITY, high = -INFINITY;

    for (size_t i = 0; i < series.count; i++) {
        low = fmin(low, series.points[i].value);
        high = fmax(high, series.points[i].value);
    }
    /* A value that hardly changes must not look as if it swung. */
    high = fmax(high, low + fabs(low) / 10);
    width = MIN(width, series.count);
    for (size_t cell = 0, at = 0; cell < width; cell++) {
        double peak = low;
        for (; at * width < (cell + 1) * series.count; at++)
            peak = fmax(peak, series.points[at].value);
        double share = (peak - low) / (high - low);
        buffer_add_text(out, heights[ascii][share > 0 ? lround(share * (STEPS - 1)) : 0]);
    }
}

struct number_text number_scaled(double value)
{
    const char *prefix = "kMGT";
    double size = fabs(value);
    struct number_text text;

    if (value == 0 || (size >= 999.5 && size < 10000))
        return number_grouped(value, 0);
    if (size < 10000 || size >= 1e14) {
        snprintf(text.text, sizeof text.text, "%.*g", size < 1 ? 2 : 3, value);
        return text;
    }
    for (value /= 1000; fabs(value) >= 999.5; prefix++)
        value /= 1000;
    snprintf(text.text, sizeof text.text, "%.3g%c", value, *prefix);
    return text;
}
