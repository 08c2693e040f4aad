#include "tui/widgets/strip.h"

#include "base/bisect.h"

#include <math.h>

struct strip strip_along(struct time_axis axis)
{
    double start_ms = axis.span.start_ms, end_ms = axis.span.stop_ms;
    int count = MIN(MAX(axis.width, 1), STRIP_MOST_CELLS);
    return (struct strip){
        .start_ms = start_ms,
        .end_ms = end_ms,
        .cells_per_ms = end_ms > start_ms ? count / (end_ms - start_ms) : 0,
        .count = count,
    };
}

void strip_spread(struct strip *strip, double from, double length, double weight)
{
    double to = from + length;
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

/* In a crowded cell, the first few spans stand for all. */
static void add_coverage(struct strip *strip, struct spans spans)
{
    enum { SPANS_PER_CELL = 64 };
    for (int cell = 0; cell < strip->count; cell++) {
        double from = strip_time(strip, cell), to = strip_time(strip, cell + 1), covered = 0;
        size_t at = 0;
        BISECT(at, spans.count, middle,
               spans.items[middle].stop_ms <= from && spans.items[middle].start_ms < from);
        size_t first = at;
        for (; at < spans.count && spans.items[at].start_ms < to; at++) {
            if (at == first + SPANS_PER_CELL)
                to = spans.items[at].start_ms;
            covered += fmin(spans.items[at].stop_ms, to) - fmax(spans.items[at].start_ms, from);
        }
        if (at > first)
            strip->cells[cell] = fmax(covered / (to - from), 1e-6);
    }
}

void strip_add_spans(struct strip *strip, struct spans spans)
{
    size_t moments = 0;
    while (moments < spans.count && spans.items[moments].start_ms == spans.items[moments].stop_ms)
        moments++;
    if (moments < spans.count)
        add_coverage(strip, spans);
    for (size_t i = 0; moments == spans.count && i < spans.count; i++)
        strip_add(strip, spans.items[i].start_ms, 0, 1);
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
