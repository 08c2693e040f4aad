#include "tui/app/time_bar.h"

#include "tui/app/app.h"

#include <math.h>

enum { ROWS_FOR_MARKS = 20, LEAP = 8 };

/* Enough places to tell the cells of a strip apart. */
static int decimals_of(const struct scene *scene)
{
    double cell_ms = (scene->end_ms - scene->start_ms) / STRIP_MOST_CELLS;
    return cell_ms >= 1 || !(cell_ms > 0) ? 0 : (int)fmin(ceil(-log10(cell_ms)), 6);
}

static struct number_text time_text(const struct scene *scene, double time_ms)
{
    return number_grouped(time_ms, time_ms == 0 ? 0 : decimals_of(scene));
}

static int label_width(const struct scene *scene, double time_ms)
{
    return (int)strlen(time_text(scene, time_ms).text) + (int)strlen(" ms");
}

static int left_width(const struct scene *scene)
{
    return MAX(label_width(scene, scene->start_ms), (int)strlen("here"));
}

static bool has_times(const struct scene *scene)
{
    return scene->end_ms > scene->start_ms;
}

void timeline_gather_times(struct scene *scene, int columns)
{
    int room = columns - left_width(scene) - label_width(scene, scene->end_ms) - 4;
    struct strip empty = strip_over(scene->start_ms, scene->end_ms, room);
    if (scene->times.all.count != empty.count)
        times_gather(&scene->times, scene->result, empty);
}

static void update_strip(struct app *app)
{
    struct timeline *timeline = &app->timeline;
    timeline_gather_times(app->scene, COLS);
    timeline->all = app->scene->times.all;
    timeline->last = MIN(timeline->last, timeline->all.count - 1);
    timeline->first = MIN(timeline->first, timeline->last);
}

static void draw_strip(const struct app *app, struct line *line)
{
    const struct timeline *timeline = &app->timeline;
    const struct scene *scene = app->scene;
    struct line label = line_field(line, left_width(scene) + 1);
    line_fill(&label, STYLE_PLAIN, " ", label.end - label_width(scene, scene->start_ms));
    line_format(&label, STYLE_FAINT, "%s ms", time_text(scene, scene->start_ms).text);

    double peak = strip_peak(&timeline->all);
    for (int cell = 0; cell < timeline->all.count; cell++) {
        bool is_left_out =
            timeline->is_picking && (cell < timeline->first || cell > timeline->last);
        const char *glyph = strip_glyph(&timeline->all, line->look, cell, peak);
        line_put(line, is_left_out ? STYLE_FAINT : STYLE_ACCENT, glyph);
    }
    line_format(line, STYLE_FAINT, " %s ms", time_text(scene, scene->end_ms).text);
}

/* In ASCII and one style, because this row changes with every move of the cursor. */
static void draw_marks(struct app *app, struct line *line)
{
    const struct strip *all = &app->timeline.all;
    struct strip own = strip_over(all->start_ms, all->end_ms, all->count);

    struct view_context context = app_view_context(app);
    app_view(app)->add_times(&context, app_view_state(app), &own);
    double peak = strip_peak(&own);
    line_figure(line, STYLE_FAINT, left_width(app->scene) + 1, peak > 0 ? "here" : "");
    for (int cell = 0; peak > 0 && cell < own.count; cell++) {
        const char *mark = own.cells[cell] >= peak / 2 ? "=" : "-";
        line_put(line, STYLE_HOT, own.cells[cell] > 0 ? mark : " ");
    }
}

static void draw_range(const struct app *app, struct line *line)
{
    const struct timeline *timeline = &app->timeline;
    int left = left_width(app->scene) + 2;
    line_fill(line, STYLE_PLAIN, " ", left + timeline->first - 1);
    line_put(line, timeline->holds_last ? STYLE_STRONG : STYLE_SELECTED, "[");
    line_fill(line, STYLE_STRONG, line->look->glyphs->level, left + timeline->last + 1);
    line_put(line, timeline->holds_last ? STYLE_SELECTED : STYLE_STRONG, "]");
}

void timeline_draw(struct app *app, struct area *area)
{
    if (!has_times(app->scene))
        return;
    update_strip(app);
    struct line line = line_from(&app->look, area);
    draw_strip(app, &line);
    if (!app->timeline.is_picking && (LINES < ROWS_FOR_MARKS || !app_view(app)->add_times))
        return;
    line = line_from(&app->look, area);
    if (app->timeline.is_picking)
        draw_range(app, &line);
    else
        draw_marks(app, &line);
}

void timeline_begin_picking(struct app *app)
{
    struct timeline *timeline = &app->timeline;
    if (has_times(app->scene)) {
        update_strip(app);
    } else if (!app->options.query.selection.start_ms.is_set &&
               !app->options.query.selection.end_ms.is_set) {
        app_say(app, STYLE_HOT, "This trace has no times, so there is no range to pick.");
        return;
    }
    timeline->is_picking = true;
    timeline->first = 0;
    timeline->last = MAX(timeline->all.count - 1, 0);
    timeline->holds_last = false;
}

static struct optional rounded_edge(const struct app *app, int cell)
{
    double scale = pow(10, decimals_of(app->scene));
    return (struct optional){ true, fmax(round(strip_time(&app->timeline.all, cell) * scale), 0) /
                                        scale };
}

static void use_range(struct app *app, bool whole)
{
    const struct timeline *timeline = &app->timeline;
    struct options options = app->options;
    bool moves_start = timeline->first > 0, moves_end = timeline->last < timeline->all.count - 1;
    if (whole)
        options.query.selection.start_ms = options.query.selection.end_ms = (struct optional){ 0 };
    else if (!has_times(app->scene) || (!moves_start && !moves_end))
        return;
    if (!whole && moves_start)
        options.query.selection.start_ms = rounded_edge(app, timeline->first);
    if (!whole && moves_end)
        options.query.selection.end_ms = rounded_edge(app, timeline->last + 1);
    app_edit(app, &options);
}

static int cells_moved_by(enum action action)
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
        return -STRIP_MOST_CELLS;
    case ACTION_LAST:
        return STRIP_MOST_CELLS;
    default:
        return 0;
    }
}

void timeline_act(struct app *app, enum action action)
{
    struct timeline *timeline = &app->timeline;
    int cells = cells_moved_by(action);
    if (timeline->holds_last)
        timeline->last = MAX(MIN(timeline->last + cells, timeline->all.count - 1), timeline->first);
    else
        timeline->first = MIN(MAX(timeline->first + cells, 0), timeline->last);
    timeline->holds_last ^= action == ACTION_TOGGLE;

    if (action == ACTION_ENTER || action == ACTION_WHOLE_RANGE)
        use_range(app, action == ACTION_WHOLE_RANGE);
    if (action == ACTION_ENTER || action == ACTION_WHOLE_RANGE || action == ACTION_CANCEL)
        timeline->is_picking = false;
}

void timeline_describe(const struct app *app, struct line *line)
{
    const struct timeline *timeline = &app->timeline;
    if (!has_times(app->scene))
        return;
    double weight = 0;
    for (int cell = timeline->first; cell <= timeline->last; cell++)
        weight += timeline->all.cells[cell];
    line_format(line, STYLE_STRONG, "%s to %s ms",
                time_text(app->scene, strip_time(&timeline->all, timeline->first)).text,
                time_text(app->scene, strip_time(&timeline->all, timeline->last + 1)).text);
    line_format(line, STYLE_PLAIN, " holds %s%% of the stacks; moving its %s",
                scene_percent(app->scene, weight).text, timeline->holds_last ? "end" : "start");
}
