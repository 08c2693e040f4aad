#include "tui/app/time_bar.h"

#include "tui/app/app.h"
#include "tui/widgets/chart.h"

#include <math.h>

enum { ROWS_FOR_MARKS = 20, LEAP = 8, STEPS_TO_TELL = 100, NARROWEST_COLUMN = 10, FIGURES = 21 };

static struct span span_of(const struct scene *scene)
{
    return (struct span){ scene->start_ms, scene->end_ms };
}

/* Enough places to tell the cells of a strip apart. */
static int decimals_of(struct span span)
{
    double cell_ms = span_length(span) / STEPS_TO_TELL;
    return cell_ms >= 1 || !(cell_ms > 0) ? 0 : (int)fmin(ceil(-log10(cell_ms)), 6);
}

static struct number_text time_text(struct span span, double time_ms)
{
    return number_grouped(time_ms, time_ms == 0 ? 0 : decimals_of(span));
}

static int label_width(struct span span, double time_ms)
{
    return (int)strlen(time_text(span, time_ms).text) + (int)strlen(" ms");
}

static struct time_axis axis_over(struct span span, enum axis_use use, int columns)
{
    int left = MAX(label_width(span, span.start_ms), (int)strlen("here")) + 2;
    if (use == AXIS_OF_CHART)
        left = MAX(left, CHART_LEFT);
    int width = use == AXIS_OF_COLUMN ? MAX((columns - FIGURES) * 2 / 5, NARROWEST_COLUMN)
                                      : columns - left - label_width(span, span.stop_ms) - 2;
    width = MIN(MAX(width, 1), STRIP_MOST_CELLS);
    return (struct time_axis){ span, use == AXIS_OF_COLUMN ? MAX(columns - 1 - width, 0) : left,
                               width };
}

struct time_axis time_axis_for(const struct scene *scene, enum axis_use use, int columns)
{
    return axis_over(span_of(scene), use, columns);
}

void time_bar_gather_times(struct scene *scene, int columns)
{
    struct strip empty = strip_along(time_axis_for(scene, AXIS_FREE, columns));
    if (scene->times.all.count != empty.count)
        times_gather(&scene->times, scene->result, empty);
}

static bool has_range(const struct options *options)
{
    return options->query.selection.start_ms.is_set || options->query.selection.end_ms.is_set;
}

/* Returns the samples that the bar shows. The picker has those outside the range too, once read. */
static const struct result *samples_of(const struct app *app)
{
    const struct scene *scene = app->scene;
    return app->time_bar.is_picking && scene->without_range ? scene->without_range : scene->result;
}

static const struct strip *strip_for(struct app *app, struct time_axis axis)
{
    struct time_bar *bar = &app->time_bar;
    struct strip empty = strip_along(axis);
    if (bar->scene_number != app->scene_number || bar->strip.count != empty.count ||
        bar->strip.start_ms != empty.start_ms || bar->strip.end_ms != empty.end_ms) {
        bar->strip = empty;
        bar->scene_number = app->scene_number;
        times_add_all(samples_of(app), &bar->strip);
    }
    return &bar->strip;
}

/* Returns the first and the last cell that the picked range touches. */
static void cells_of_range(const struct time_bar *bar, int *first, int *last)
{
    const struct strip *strip = &bar->strip;
    double from = (bar->range.start_ms - strip->start_ms) * strip->cells_per_ms;
    double to = (bar->range.stop_ms - strip->start_ms) * strip->cells_per_ms;
    *first = (int)fmin(fmax(floor(from + 1e-6), 0), strip->count - 1);
    *last = (int)fmin(fmax(ceil(to - 1e-6) - 1, *first), strip->count - 1);
}

/* Over a column of a list, both times stand before the strip. */
static void draw_strip(const struct app *app, struct line *line, struct time_axis axis,
                       const struct strip *strip)
{
    struct span span = axis.span;
    struct line label = line_field(line, axis.left - 1);
    bool has_end = axis.left + axis.width + label_width(span, span.stop_ms) < COLS;
    int first = 0, last = strip->count;

    line_put_last(&label, STYLE_FAINT, " ms");
    line_put_last(&label, STYLE_FAINT,
                  time_text(span, has_end ? span.start_ms : span.stop_ms).text);
    if (!has_end) {
        line_put_last(&label, STYLE_FAINT, " to ");
        line_put_last(&label, STYLE_FAINT, time_text(span, span.start_ms).text);
    }
    if (app->time_bar.is_picking)
        cells_of_range(&app->time_bar, &first, &last);
    double peak = strip_peak(strip);
    for (int cell = 0; cell < strip->count; cell++)
        line_put(line, cell < first || cell > last ? STYLE_FAINT : STYLE_ACCENT,
                 strip_glyph(strip, line->look, cell, peak));
    if (has_end)
        line_format(line, STYLE_FAINT, " %s ms", time_text(span, span.stop_ms).text);
}

/* In ASCII and one style, because this row changes with every move of the cursor. */
static void draw_marks(struct app *app, struct line *line, struct time_axis axis)
{
    struct strip own = strip_along(axis);
    struct view_context context = app_view_context(app);

    app_view(app)->add_times(&context, app_view_state(app), &own);
    double peak = strip_peak(&own);
    line_figure(line, STYLE_FAINT, axis.left - 1, peak > 0 ? "here" : "");
    for (int cell = 0; peak > 0 && cell < own.count; cell++) {
        const char *mark = own.cells[cell] >= peak / 2 ? "=" : "-";
        line_put(line, STYLE_HOT, own.cells[cell] > 0 ? mark : " ");
    }
}

static void draw_range(const struct time_bar *bar, struct line *line, struct time_axis axis)
{
    int first, last;

    cells_of_range(bar, &first, &last);
    line_fill(line, STYLE_PLAIN, " ", axis.left + first - 1);
    line_put(line, bar->holds_end ? STYLE_STRONG : STYLE_SELECTED, "[");
    line_fill(line, STYLE_STRONG, line->look->glyphs->level, axis.left + last + 1);
    line_put(line, bar->holds_end ? STYLE_SELECTED : STYLE_STRONG, "]");
}

static struct time_axis axis_of_picker(const struct time_bar *bar)
{
    return axis_over(bar->shown, AXIS_FREE, COLS);
}

void time_bar_draw(struct app *app, struct area *area)
{
    const struct time_bar *bar = &app->time_bar;
    const struct view *view = app_view(app);
    enum axis_use use = view->axis ? view->axis(view->state) : AXIS_FREE;
    struct time_axis axis =
        bar->is_picking ? axis_of_picker(bar) : time_axis_for(app->scene, use, COLS);

    if (!bar->is_picking && (use == AXIS_OF_VIEW || !(span_length(axis.span) > 0)))
        return;
    time_bar_gather_times(app->scene, COLS);
    struct line line = line_from(&app->look, area);
    draw_strip(app, &line, axis,
               bar->is_picking || use != AXIS_FREE ? strip_for(app, axis) : &app->scene->times.all);
    if (!bar->is_picking && (LINES < ROWS_FOR_MARKS || !view->add_times))
        return;
    line = line_from(&app->look, area);
    if (bar->is_picking)
        draw_range(bar, &line, axis);
    else
        draw_marks(app, &line, axis);
}

struct widening {
    unsigned scene_number;
    struct result *result;
};

static bool read_outside_range(void *data, const struct work *work)
{
    struct query query = work->options->query;
    query.selection.start_ms.is_set = query.selection.end_ms.is_set = false;
    return (((struct widening *)data)->result =
                query_run(work->document, &query, &(struct result_extras){ .times = true },
                          work->progress, work->error));
}

static void adopt_outside(void *data, struct app *app)
{
    struct widening *widening = data;
    if (!app->time_bar.is_picking || widening->scene_number != app->scene_number ||
        app->scene->without_range)
        return;
    app->scene->without_range = widening->result;
    widening->result = NULL;
    app->time_bar.scene_number = 0;
}

static void release_outside(void *data)
{
    result_free(((struct widening *)data)->result);
}

static const struct job_type outside_job = { "reading around the range", read_outside_range,
                                             adopt_outside, release_outside };

/* Returns the span at its own length, if the trace allows, moved as little as it must be. */
static struct span inside(struct span span, struct span whole)
{
    double length_ms = fmin(span_length(span), span_length(whole));
    if (span.start_ms <= whole.start_ms || length_ms == span_length(whole))
        return (struct span){ whole.start_ms, length_ms == span_length(whole)
                                                  ? whole.stop_ms
                                                  : whole.start_ms + length_ms };
    return span.stop_ms >= whole.stop_ms ? (struct span){ whole.stop_ms - length_ms, whole.stop_ms }
                                         : span;
}

static struct span scaled(struct span span, double factor)
{
    double more_ms = (fmax(span_length(span) * factor, 1e-4) - span_length(span)) / 2;
    return (struct span){ span.start_ms - more_ms, span.stop_ms + more_ms };
}

/* The strip has the range, and as much again on either side. */
static void frame_range(struct time_bar *bar, struct span whole)
{
    bar->shown = inside(scaled(bar->range, 3), whole);
}

void time_bar_begin_picking(struct app *app)
{
    struct time_bar *bar = &app->time_bar;
    const struct scene *scene = app->scene;

    if (!(span_length(scene->whole) > 0)) {
        app_say(app, STYLE_HOT, "This trace has no times, so there is no range to pick.");
        return;
    }
    *bar = (struct time_bar){ .is_picking = true, .range = scene->whole };
    if (span_length(span_of(scene)) >= 0)
        bar->range = (struct span){ fmax(scene->start_ms, scene->whole.start_ms), scene->end_ms };
    frame_range(bar, scene->whole);
    if (has_range(&app->scene_query) && !scene->without_range && !scene_is_calls(scene)) {
        struct widening *widening = allocate(1, sizeof *widening);
        widening->scene_number = app->scene_number;
        app_run_partial_key_job(app, &outside_job, widening);
    }
}

/* An edge that has not moved keeps all its places, and one at the end of the trace is no bound. */
static struct optional bound_at(const struct time_bar *bar, double time_ms, struct optional was,
                                double end_ms)
{
    double scale = pow(10, MAX(decimals_of(bar->shown), decimals_of(scaled(bar->range, 10))));
    if (was.is_set && was.value == time_ms)
        return was;
    return time_ms == end_ms ? (struct optional){ 0 }
                             : (struct optional){ true, fmax(round(time_ms * scale), 0) / scale };
}

static void use_range(struct app *app, struct span range)
{
    struct options options = app->options;
    struct query_selection *now = &options.query.selection, was = *now;
    struct span whole = app->scene->whole;

    now->start_ms = bound_at(&app->time_bar, range.start_ms, was.start_ms, whole.start_ms);
    now->end_ms = bound_at(&app->time_bar, range.stop_ms, was.end_ms, whole.stop_ms);
    if (now->start_ms.is_set != was.start_ms.is_set || now->start_ms.value != was.start_ms.value ||
        now->end_ms.is_set != was.end_ms.is_set || now->end_ms.value != was.end_ms.value)
        app_edit(app, &options);
}

static double cells_moved_by(enum action action)
{
    switch (action) {
    case ACTION_LEFT:
        return -1;
    case ACTION_RIGHT:
        return 1;
    case ACTION_PAGE_UP:
        return -LEAP;
    case ACTION_PAGE_DOWN:
        return LEAP;
    case ACTION_FIRST:
        return -INFINITY;
    case ACTION_LAST:
        return INFINITY;
    default:
        return 0;
    }
}

/* An edge stops a cell short of the other. */
static void move_edge(struct time_bar *bar, double cells, struct span whole)
{
    struct span *range = &bar->range;
    double cell_ms = span_length(bar->shown) / axis_of_picker(bar).width;
    double least_ms = fmin(cell_ms, span_length(*range));
    double *edge = bar->holds_end ? &range->stop_ms : &range->start_ms;
    double time_ms = *edge + cells * cell_ms;

    if (time_ms < whole.start_ms + cell_ms / 2 || time_ms > whole.stop_ms - cell_ms / 2)
        time_ms = cells < 0 ? whole.start_ms : whole.stop_ms;
    *edge = bar->holds_end ? fmax(time_ms, range->start_ms + least_ms)
                           : fmin(time_ms, range->stop_ms - least_ms);
}

void time_bar_act(struct app *app, enum action action)
{
    struct time_bar *bar = &app->time_bar;
    struct span whole = app->scene->whole, *range = &bar->range;
    double half_ms = (action == ACTION_EARLIER ? -0.5 : 0.5) * span_length(*range);
    bool scales = action == ACTION_CLOSER || action == ACTION_FARTHER;

    if (scales)
        *range = inside(scaled(*range, action == ACTION_CLOSER ? 0.5 : 2), whole);
    else if (action == ACTION_EARLIER || action == ACTION_LATER)
        *range =
            inside((struct span){ range->start_ms + half_ms, range->stop_ms + half_ms }, whole);
    else if (cells_moved_by(action) != 0)
        move_edge(bar, cells_moved_by(action), whole);
    if (scales || range->start_ms < bar->shown.start_ms || range->stop_ms > bar->shown.stop_ms)
        frame_range(bar, whole);
    bar->holds_end ^= action == ACTION_TOGGLE;

    if (action == ACTION_WHOLE_RANGE) {
        struct options options = app->options;
        options.query.selection.start_ms = options.query.selection.end_ms = (struct optional){ 0 };
        app_edit(app, &options);
    } else if (action == ACTION_ENTER) {
        use_range(app, *range);
    } else if (action != ACTION_CANCEL) {
        return;
    }
    *bar = (struct time_bar){ 0 };
}

void time_bar_describe(const struct app *app, struct line *line)
{
    const struct time_bar *bar = &app->time_bar;
    const struct result *result = samples_of(app);
    double weight = 0;
    int first, last;

    cells_of_range(bar, &first, &last);
    for (int cell = first; cell <= last; cell++)
        weight += bar->strip.cells[cell];
    line_format(line, STYLE_STRONG, "%s to %s ms", time_text(bar->shown, bar->range.start_ms).text,
                time_text(bar->shown, bar->range.stop_ms).text);
    if (result->tree.times && result->tree.total[0] > 0 &&
        (result != app->scene->result || !has_range(&app->scene_query)))
        line_format(line, STYLE_PLAIN, " holds %.1f%% of the stacks",
                    100 * weight / result->tree.total[0]);
    line_format(line, STYLE_PLAIN, "; moving its %s", bar->holds_end ? "end" : "start");
}
