#include "tui/widgets/chart.h"

#include "base/number.h"

#include <math.h>

enum { LEAST_AREA = 14, MOST_BAR_ROWS = 12, LABEL_WIDTH = CHART_LEFT - 2 };

struct plot {
    const struct look *look;
    const struct chart *chart;
    struct span axis;
    int left, width, height;
    double low, high;
    int cursor; /* its column, or -1 */
};

static double peak_in(const struct plot *plot, struct series series, int column)
{
    double step_ms = (plot->axis.stop_ms - plot->axis.start_ms) / plot->width;

    return series_peak(series, plot->axis.start_ms + column * step_ms,
                       plot->axis.start_ms + (column + 1) * step_ms);
}

/* Returns how many steps of a glyph the value has in this row, which counts from the bottom. */
static int steps_in(const struct plot *plot, double value, int row)
{
    if (isnan(value))
        return 0;
    double share = plot->high > plot->low ? (value - plot->low) / (plot->high - plot->low) : 0;
    int steps = (int)fmax(round(share * plot->height * GLYPH_STEPS), 1);

    return MIN(MAX(steps - row * GLYPH_STEPS, 0), GLYPH_STEPS);
}

/* `peaks` has two values for each column: of the chart's series, and of the one behind it. */
static void draw_bars(const struct plot *plot, struct line *line, const double *peaks, int row)
{
    const struct glyphs *glyphs = plot->look->glyphs;

    if (row == 0 || row + 1 == plot->height)
        line_figure(line, STYLE_FAINT, LABEL_WIDTH,
                    number_scaled(row == 0 ? plot->low : plot->high).text);
    line_fill(line, STYLE_PLAIN, " ", plot->left - 1);
    line_put(line, STYLE_FAINT, glyphs->upright);
    for (int column = 0; column < plot->width; column++, peaks += 2) {
        int steps = steps_in(plot, peaks[0], row), behind = steps_in(plot, peaks[1], row);
        bool is_shaded = steps == 0 && 2 * behind >= GLYPH_STEPS;
        enum style style = column == plot->cursor ? STYLE_HOT
                           : is_shaded            ? STYLE_FAINT
                                                  : STYLE_ACCENT;
        line_put(line, style, is_shaded ? glyphs->shade : steps ? glyphs->heights[steps - 1] : " ");
    }
}

static void draw_title(const struct plot *plot, struct line *line)
{
    const struct chart *chart = plot->chart;

    line_figure(line, STYLE_FAINT, LABEL_WIDTH, chart->unit);
    if (chart->behind_title)
        line_put(line, STYLE_ACCENT, plot->look->glyphs->heights[GLYPH_STEPS - 1]);
    line_format(line, STYLE_STRONG, " %s", chart->title);
    if (chart->behind_title)
        line_format(line, STYLE_FAINT, "  %s %s", plot->look->glyphs->shade, chart->behind_title);
}

/* The mark of the cursor replaces a time that is in its way. */
static void draw_axis(const struct plot *plot, struct line *line)
{
    int left = plot->left;

    line->end = left + plot->width;
    struct line mark = *line;
    line_fill(line, STYLE_PLAIN, " ", left);
    line_put(line, STYLE_FAINT, number_grouped(plot->axis.start_ms, 0).text);
    line_put_last(line, STYLE_FAINT, " ms");
    line_put_last(line, STYLE_FAINT, number_grouped(plot->axis.stop_ms, 0).text);
    if (plot->cursor < 0)
        return;
    mark.column = left + plot->cursor;
    if (mark.column < line->column || mark.column >= line->end) {
        struct line label = mark;
        label.column = mark.column < line->column ? left : line->end;
        line_fill(&label, STYLE_PLAIN, " ", mark.column < line->column ? line->column : mark.end);
    }
    line_put(&mark, STYLE_HOT, "^");
}

void chart_draw(const struct look *look, struct area *area, const struct chart *chart,
                struct time_axis place)
{
    struct span axis = place.span;
    struct plot plot = { look,        chart,       axis,
                         place.left,  place.width, MIN(area->height * 2 / 5 - 2, MOST_BAR_ROWS),
                         .cursor = -1 };
    if (area->height < LEAST_AREA || plot.width < 1 || !(axis.stop_ms > axis.start_ms))
        return;

    double *peaks = allocate(2 * (size_t)plot.width, sizeof *peaks), *peak = peaks;
    for (int column = 0; column < plot.width; column++, peak += 2) {
        peak[0] = peak_in(&plot, chart->series, column);
        peak[1] = peak_in(&plot, chart->behind, column);
        plot.low = fmin(plot.low, peak[0]);
        plot.high = fmax(plot.high, fmax(peak[0], peak[1]));
    }
    double share = (chart->cursor_ms - axis.start_ms) / (axis.stop_ms - axis.start_ms);
    if (share >= 0 && share <= 1)
        plot.cursor = MIN((int)(share * plot.width), plot.width - 1);

    struct line line = line_from(look, area);
    draw_title(&plot, &line);
    for (int row = plot.height; row-- > 0;) {
        line = line_from(look, area);
        draw_bars(&plot, &line, peaks, row);
    }
    line = line_from(look, area);
    draw_axis(&plot, &line);
    free(peaks);
}
