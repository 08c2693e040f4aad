#include "tui/app/header.h"

#include "base/text.h"
#include "tui/app/schedule.h"
#include "tui/commands/filter.h"

enum {
    PROGRESS_AFTER_MS = 150,
    LOADING_BAR_WIDTH = 40,
    SHORTEST_FILE_NAME = 12,
};

bool header_shows_progress(const struct app *app)
{
    return schedule_is_awaited(app) && !progress_cancelled(&app->worker->progress) &&
           worker_elapsed_ms(app->worker) >= PROGRESS_AFTER_MS;
}

/* From 0 to 1; negative when the work does not know how much there is. */
static double progress_share(const struct app *app)
{
    uint64_t total = app->worker->progress.total, done = app->worker->progress.done;
    return total ? (double)MIN(done, total) / (double)total : -1;
}

static void add_progress(struct buffer *out, const struct app *app)
{
    const char *stage = app->worker->progress.stage;
    double share = progress_share(app);
    buffer_add_text(out, stage ? stage : "working");
    if (share >= 0)
        buffer_format(out, " %3d%%", (int)(100 * share));
    else
        buffer_format(out, " %.1f s", worker_elapsed_ms(app->worker) / 1000);
}

void header_draw_loading(const struct app *app, struct area area)
{
    struct buffer text = { 0 };
    if (!header_shows_progress(app))
        return;
    int width = MIN(LOADING_BAR_WIDTH, COLS), left = (COLS - width) / 2;
    struct line line = line_at(&app->look, area.top + area.height / 2 - 1);
    add_progress(&text, app);
    line_fill(&line, STYLE_PLAIN, " ", left);
    line_put(&line, STYLE_PLAIN, buffer_text(&text));
    buffer_free(&text);

    line = line_at(&app->look, line.row + 1);
    line_fill(&line, STYLE_PLAIN, " ", left);
    line_bar(&line, STYLE_ACCENT, width, progress_share(app));
}

static void put_following(const struct app *app, struct line *line)
{
    const struct live *live = &app->live;
    bool is_behind = live->generation != app->scene->generation;
    if (live->state == LIVE_PAUSED)
        line_put_last(line, STYLE_HOT, " paused ");
    else if (live->state == LIVE_ENDED && !is_behind)
        line_put_last(line, STYLE_FAINT, " ended ");
    else if (live->state != LIVE_OFF)
        line_put_last(line, STYLE_ACCENT, " following ");
}

static void put_state(const struct app *app, struct line *line)
{
    const struct hits *hits = &app->search.hits;
    size_t warnings = warnings_count(&app->scene->warnings, WARNING_PLAIN);
    struct buffer text = { 0 };
    enum style style = STYLE_HOT;

    buffer_add_text(&text, "  ");
    if (header_shows_progress(app)) {
        add_progress(&text, app);
    } else if (hits->count > 0 && app_view(app)->shows_frames) {
        style = STYLE_STRONG;
        buffer_format(&text, "%s match%s: %s%%", number_grouped(hits->count, 0).text,
                      hits->count == 1 ? "" : "es", scene_percent(app->scene, hits->weight).text);
    } else if (warnings_count(&app->scene->warnings, WARNING_DAMAGE) > 0) {
        style = STYLE_BAD;
        buffer_add_text(&text, "! damaged");
    } else if (warnings > 0) {
        buffer_format(&text, "! %zu warning%s", warnings, plural((double)warnings));
    } else {
        buffer_truncate(&text, 0);
    }
    buffer_add_char(&text, ' ');
    line_put_last(line, style, buffer_text(&text));
    buffer_free(&text);
}

static void add_source(struct buffer *out, const struct scene *scene)
{
    const struct result *result = scene->result;
    double total = scene->tree->total[0];
    buffer_format(out, "  %s %s", result->source, scene_weight(scene, total).text);
    if (total < result->source_total * (1 - 1e-9))
        buffer_format(out, " of %s", scene_weight(scene, result->source_total).text);
    if (strcmp(result->unit, result->source) != 0 && strcmp(result->unit, "count") != 0)
        buffer_format(out, " %s", result->unit);
    if (scene->baseline.total)
        buffer_format(out, " (%s)", scene_change(scene, total - scene->baseline.total[0]).text);
}

/* The longest wording that `room` holds beside the file's name, whole or cut; or none. */
static void add_idle(struct buffer *out, const struct result *result, int room, int name_width)
{
    if (!(result->idle_hidden > 0))
        return;
    struct number_text amount = number_short(result->idle_hidden);
    int short_name = MIN(name_width, SHORTEST_FILE_NAME);
    room -= (int)strlen(amount.text) + (int)strlen("  ");
    if (room - name_width >= (int)(strlen(result->unit) + strlen("  idle hidden")))
        buffer_format(out, "  %s %s idle hidden", amount.text, result->unit);
    else if (room - short_name >= (int)strlen(" idle hidden"))
        buffer_format(out, "  %s idle hidden", amount.text);
    else if (room - short_name >= (int)strlen("+ idle"))
        buffer_format(out, "  +%s idle", amount.text);
}

void header_draw(const struct app *app, struct line *line)
{
    const char *file = strcmp(app->path, "-") == 0 ? "standard input" : path_base_name(app->path);
    const struct scene *scene = app->scene;
    line_put(line, STYLE_PLAIN, " ");
    if (!scene) {
        line_put(line, STYLE_STRONG, file);
        return;
    }
    struct buffer source = { 0 }, filters = { 0 }, idle = { 0 };
    add_source(&source, scene);
    filter_add_applied(&filters, app);
    put_following(app, line);
    put_state(app, line);
    int taken = shown_width(line->look, buffer_text(&source)) +
                shown_width(line->look, buffer_text(&filters));
    add_idle(&idle, scene->result, line_room(line) - taken, shown_width(line->look, file));

    /* The file's name gives way to all that changes what the figures mean. */
    int rest = taken + (int)idle.size;
    struct line name = *line;
    name.end = MIN(line->end, line->column + MAX(line_room(line) - rest, SHORTEST_FILE_NAME));
    line_put(&name, STYLE_STRONG, file);
    line->column = name.column;
    line_put(line, STYLE_PLAIN, buffer_text(&source));
    line_put(line, STYLE_HOT, buffer_text(&filters));
    line_put(line, STYLE_FAINT, buffer_text(&idle));
    buffer_free(&source);
    buffer_free(&filters);
    buffer_free(&idle);
}
