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
    struct time_bar *bar = &app->time_bar;
    timeline_gather_times(app->scene, COLS);
    bar->all = app->scene->times.all;
    bar->last = MIN(bar->last, bar->all.count - 1);
    bar->first = MIN(bar->first, bar->last);
}

static void draw_strip(const struct app *app, struct line *line)
{
    const struct time_bar *bar = &app->time_bar;
    const struct scene *scene = app->scene;
    struct line label = line_field(line, left_width(scene) + 1);
    line_fill(&label, STYLE_PLAIN, " ", label.end - label_width(scene, scene->start_ms));
    line_format(&label, STYLE_FAINT, "%s ms", time_text(scene, scene->start_ms).text);

    double peak = strip_peak(&bar->all);
    for (int cell = 0; cell < bar->all.count; cell++) {
        bool is_left_out = bar->is_picking && (cell < bar->first || cell > bar->last);
        const char *glyph = strip_glyph(&bar->all, line->look, cell, peak);
        line_put(line, is_left_out ? STYLE_FAINT : STYLE_ACCENT, glyph);
    }
    line_format(line, STYLE_FAINT, " %s ms", time_text(scene, scene->end_ms).text);
}

/* In ASCII and one style, because this row changes with every move of the cursor. */
static void draw_marks(struct app *app, struct line *line)
{
    const struct strip *all = &app->time_bar.all;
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
    const struct time_bar *bar = &app->time_bar;
    int left = left_width(app->scene) + 2;
    line_fill(line, STYLE_PLAIN, " ", left + bar->first - 1);
    line_put(line, bar->holds_last ? STYLE_STRONG : STYLE_SELECTED, "[");
    line_fill(line, STYLE_STRONG, line->look->glyphs->level, left + bar->last + 1);
    line_put(line, bar->holds_last ? STYLE_SELECTED : STYLE_STRONG, "]");
}

void time_bar_draw(struct app *app, struct area *area)
{
    if (!has_times(app->scene))
        return;
    update_strip(app);
    struct line line = line_from(&app->look, area);
    draw_strip(app, &line);
    if (!app->time_bar.is_picking && (LINES < ROWS_FOR_MARKS || !app_view(app)->add_times))
        return;
    line = line_from(&app->look, area);
    if (app->time_bar.is_picking)
        draw_range(app, &line);
    else
        draw_marks(app, &line);
}

void time_bar_begin_picking(struct app *app)
{
    struct time_bar *bar = &app->time_bar;
    if (has_times(app->scene)) {
        update_strip(app);
    } else if (!app->options.query.selection.start_ms.is_set &&
               !app->options.query.selection.end_ms.is_set) {
        app_say(app, STYLE_HOT, "This trace has no times, so there is no range to pick.");
        return;
    }
    bar->is_picking = true;
    bar->first = 0;
    bar->last = MAX(bar->all.count - 1, 0);
    bar->holds_last = false;
}

static struct optional rounded_edge(const struct app *app, int cell)
{
    double scale = pow(10, decimals_of(app->scene));
    return (struct optional){ true, fmax(round(strip_time(&app->time_bar.all, cell) * scale), 0) /
                                        scale };
}

static void use_range(struct app *app, bool whole)
{
    const struct time_bar *bar = &app->time_bar;
    struct options options = app->options;
    bool moves_start = bar->first > 0, moves_end = bar->last < bar->all.count - 1;
    if (whole)
        options.query.selection.start_ms = options.query.selection.end_ms = (struct optional){ 0 };
    else if (!has_times(app->scene) || (!moves_start && !moves_end))
        return;
    if (!whole && moves_start)
        options.query.selection.start_ms = rounded_edge(app, bar->first);
    if (!whole && moves_end)
        options.query.selection.end_ms = rounded_edge(app, bar->last + 1);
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

void time_bar_act(struct app *app, enum action action)
{
    struct time_bar *bar = &app->time_bar;
    int cells = cells_moved_by(action);
    if (bar->holds_last)
        bar->last = MAX(MIN(bar->last + cells, bar->all.count - 1), bar->first);
    else
        bar->first = MIN(MAX(bar->first + cells, 0), bar->last);
    bar->holds_last ^= action == ACTION_TOGGLE;

    if (action == ACTION_ENTER || action == ACTION_WHOLE_RANGE)
        use_range(app, action == ACTION_WHOLE_RANGE);
    if (action == ACTION_ENTER || action == ACTION_WHOLE_RANGE || action == ACTION_CANCEL)
        bar->is_picking = false;
}

void time_bar_describe(const struct app *app, struct line *line)
{
    const struct time_bar *bar = &app->time_bar;
    if (!has_times(app->scene))
        return;
    double weight = 0;
    for (int cell = bar->first; cell <= bar->last; cell++)
        weight += bar->all.cells[cell];
    line_format(line, STYLE_STRONG, "%s to %s ms",
                time_text(app->scene, strip_time(&bar->all, bar->first)).text,
                time_text(app->scene, strip_time(&bar->all, bar->last + 1)).text);
    line_format(line, STYLE_PLAIN, " holds %s%% of the stacks; moving its %s",
                scene_percent(app->scene, weight).text, bar->holds_last ? "end" : "start");
}
