#include "tui/app/layout.h"

#include "base/text.h"
#include "tui/app/app.h"
#include "tui/app/hints.h"
#include "tui/app/partial.h"
#include "tui/app/schedule.h"
#include "tui/commands/commands.h"

#include <math.h>

enum {
    PROGRESS_AFTER_MS = 150,
    LOADING_BAR_WIDTH = 40,
    SHORTEST_FILE_NAME = 12,
    TAB_ROW = 1,
    SHORT_TITLE = 3,
    ROWS_FOR_TABS = 8,
    MOST_NOTE_ROWS = 4,
    WIDEST_DESCRIPTION = 104, /* it changes with every move, so this bounds what a move sends */
};

bool layout_shows_progress(const struct app *app)
{
    return schedule_is_awaited(app) && !progress_cancelled(&app->worker->progress) &&
           worker_elapsed_ms(app->worker) >= PROGRESS_AFTER_MS;
}

/* Returns 0 to 1, or a negative number when the work does not know how much there is. */
static double progress_share(const struct progress *progress)
{
    uint64_t total = progress->total, done = progress->done;
    return total ? (double)MIN(done, total) / (double)total : -1;
}

static void add_progress(struct buffer *out, const struct app *app)
{
    const char *stage = app->worker->progress.stage;
    double share = progress_share(&app->worker->progress);
    buffer_add_text(out, stage ? stage : "working");
    if (share >= 0)
        buffer_format(out, " %3d%%", (int)(100 * share));
    else
        buffer_format(out, " %.1f s", worker_elapsed_ms(app->worker) / 1000);
}

/* Fills the screen until there is a scene. */
static void header_draw_loading(const struct app *app, struct area area)
{
    struct buffer text = { 0 };
    if (!layout_shows_progress(app))
        return;
    int width = MIN(LOADING_BAR_WIDTH, COLS), left = (COLS - width) / 2;
    struct line line = line_at(&app->look, area.top + area.height / 2 - 1);
    add_progress(&text, app);
    line_fill(&line, STYLE_PLAIN, " ", left);
    line_put(&line, STYLE_PLAIN, buffer_text(&text));
    buffer_free(&text);

    line = line_at(&app->look, line.row + 1);
    line_fill(&line, STYLE_PLAIN, " ", left);
    line_bar(&line, STYLE_ACCENT, width, progress_share(&app->worker->progress));
}

static void put_following(const struct app *app, struct line *line)
{
    const struct live *live = &app->live;
    bool is_behind = live->generation != app->scene->generation;
    if (live->state == LIVE_PAUSED)
        line_put_last(line, STYLE_HOT, " paused ");
    else if (live->state == LIVE_ENDED && !is_behind)
        line_put_last(line, STYLE_FAINT, " ended ");
    else if (app->attachment && app->attachment->shown.trouble.kind != ERROR_NONE)
        line_put_last(line, STYLE_BAD, " no answer ");
    else if (live->state != LIVE_OFF)
        line_put_last(line, STYLE_ACCENT, app->attachment ? " live " : " following ");
    if (!app->attachment)
        return;
    struct buffer text = { 0 };
    attachment_describe(app->attachment, &text);
    line_put_last(line, STYLE_PLAIN, buffer_text(&text));
    buffer_free(&text);
}

static void put_partial(const struct app *app, struct line *line)
{
    const struct progress *whole = refiner_progress(app->worker->session.refiner);
    const char *stage = whole->stage;
    struct buffer text = { 0 };
    /* The progress of work that the user waits for stands beside it instead. */
    if (stage && progress_share(whole) >= 0 && !layout_shows_progress(app) && COLS >= 80)
        buffer_format(&text, "%s %3d%% ", stage, (int)(100 * progress_share(whole)));
    line_put_last(line, STYLE_FAINT, buffer_text(&text));
    buffer_truncate(&text, 0);
    buffer_add_text(&text, " partial ");
    partial_add_share(&text, app->scene);
    buffer_add_text(&text, "  ");
    line_put_last(line, STYLE_BAD, buffer_text(&text));
    buffer_free(&text);
}

static void put_state(const struct app *app, struct line *line)
{
    const struct hits *hits = &app->search.hits;
    size_t warnings = warnings_count(&app->scene->warnings, WARNING_PLAIN);
    struct buffer text = { 0 };
    enum style style = STYLE_HOT;

    buffer_add_text(&text, "  ");
    if (layout_shows_progress(app)) {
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
    if (!isnan(scene->picked_calls)) {
        buffer_format(out, "  %s of %s calls match", number_grouped(scene->picked_calls, 0).text,
                      number_grouped(result->source_total, 0).text);
        return;
    }
    buffer_format(out, "  %s %s", result->source, scene_weight(scene, total).text);
    if (total < result->source_total * (1 - 1e-9))
        buffer_format(out, " of %s", scene_weight(scene, result->source_total).text);
    if (strcmp(result->unit, result->source) != 0 && strcmp(result->unit, "count") != 0)
        buffer_format(out, " %s", result->unit);
    if (scene->baseline.total)
        buffer_format(out, " (%s since %s)",
                      scene_change(scene, total - scene->baseline.total[0]).text,
                      scene->baseline_name);
}

/* Adds the longest wording, if any, that `room` holds beside the file's name, whole or cut. */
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

/* Draws the top line: the file, the source, the filters, and how the work is getting on. */
static void header_draw(const struct app *app, struct line *line)
{
    const char *file = app->attachment               ? app->attachment->title
                       : strcmp(app->path, "-") == 0 ? "standard input"
                                                     : path_base_name(app->path);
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
    if (scene_is_partial(scene))
        put_partial(app, line);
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

/* A narrow screen takes away the second space, then the longest titles' ends, then the first. */
static const struct tab_form {
    size_t longest; /* of the titles that stay whole */
    bool is_spaced, is_packed;
} tab_forms[] = {
    { SIZE_MAX, true, false }, { SIZE_MAX, false, false }, { 8, false, false },
    { 7, false, false },       { 4, false, false },        { 4, false, true },
};

/* The last tab opens the picker, and has the name of the view that was picked there. */
static void add_tab(struct buffer *out, const struct app *app, enum view_id tab,
                    struct tab_form form)
{
    bool is_current = MIN(app->view, NUMBERED_VIEWS) == tab;
    buffer_format(out, "%s%s%u%s", is_current && form.is_spaced ? "" : " ", is_current ? "[" : "",
                  tab < NUMBERED_VIEWS ? tab + 1 : 0, form.is_packed && !is_current ? "" : " ");
    size_t start = out->size;
    view_add_title(out, is_current             ? app_view(app)->name
                        : tab < NUMBERED_VIEWS ? app->views[tab].name
                                               : "more");
    if (!is_current && out->size - start > form.longest)
        buffer_truncate(out, start + (tab == VIEW_TIMELINE ? strlen("Time") : SHORT_TITLE));
    buffer_add_text(out, is_current ? "]" : form.is_spaced ? " " : "");
}

/* The picker's tab shrinks to its key before the others lose any of their titles. */
static struct tab_form form_of_tabs(const struct app *app)
{
    struct buffer tabs = { 0 };
    size_t form = 0;
    for (; form + 1 < COUNT_OF(tab_forms); form++) {
        buffer_truncate(&tabs, 0);
        for (enum view_id tab = 0; tab < NUMBERED_VIEWS || tab == MIN(app->view, NUMBERED_VIEWS);
             tab++)
            add_tab(&tabs, app, tab, tab_forms[form]);
        if (tabs.size <= (size_t)COLS)
            break;
    }
    buffer_free(&tabs);
    return tab_forms[form];
}

/* The baseline may have what this trace lacks, and the whole file what an excerpt lacks. */
static bool is_empty_tab(const struct scene *scene, enum view_id tab)
{
    if (scene_is_partial(scene))
        return false;
    if (tab == VIEW_EXCEPTIONS)
        return !scene->has_exceptions && !scene->baseline.total;
    if (tab == VIEW_TIMELINE)
        return !(scene->whole.stop_ms > scene->whole.start_ms) && !scene->baseline.total;
    if (tab == VIEW_REGIONS || tab == VIEW_EVENTS)
        return !scene->has_events;
    return tab <= VIEW_FLAME && scene->tree->count == 1;
}

static void draw_tabs(const struct app *app, struct line *line)
{
    struct buffer text = { 0 };
    for (enum view_id tab = 0; tab <= NUMBERED_VIEWS; tab++) {
        buffer_truncate(&text, 0);
        add_tab(&text, app, tab, form_of_tabs(app));
        if (tab == MIN(app->view, NUMBERED_VIEWS)) {
            line_put(line, STYLE_HEADING, text.data);
        } else if (tab == NUMBERED_VIEWS && (int)strlen(" 0 More") > line_room(line)) {
            bool needs_space = line_room(line) > 2 || !form_of_tabs(app).is_spaced;
            if (line_room(line) >= 2 + needs_space)
                line_format(line, STYLE_PLAIN, "%s0%s", needs_space ? " " : "",
                            line->look->glyphs->more);
        } else {
            line_put(line, is_empty_tab(app->scene, tab) ? STYLE_FAINT : STYLE_PLAIN, text.data);
        }
    }
    buffer_free(&text);
}

bool layout_tab_at(const struct app *app, int row, int column, enum view_id *view)
{
    struct buffer tabs = { 0 };
    if (row != TAB_ROW || LINES < ROWS_FOR_TABS)
        return false;
    for (*view = 0; *view <= NUMBERED_VIEWS; ++*view) {
        add_tab(&tabs, app, *view, form_of_tabs(app));
        if (column < (int)tabs.size)
            break;
    }
    buffer_free(&tabs);
    return *view <= NUMBERED_VIEWS;
}

void layout_draw_hints(struct line *line, const char *hints, const char *always)
{
    const char *lists[] = { hints, always };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        int reserved = i == 0 ? (int)strlen(always) + 1 : 0;
        for (const char *hint = lists[i]; *hint;) {
            const char *gap = strstr(hint, "  ");
            int length = gap ? (int)(gap - hint) : (int)strlen(hint), key = (int)strcspn(hint, " ");
            if (length + 2 + reserved > line_room(line) + (reserved == 0))
                break;
            line_format(line, STYLE_STRONG, " %.*s", key, hint);
            line_format(line, STYLE_FAINT, "%.*s", length - key, hint + key);
            line_fill(line, STYLE_PLAIN, " ", line->column + 1);
            hint += length + (gap ? 2 : 0);
        }
    }
}

/* Wraps the text onto rows that end at `last_row`, over whatever is there. An aside gets one. */
static void draw_note(const struct app *app, int last_row, enum style style, const char *text)
{
    struct bytes rows[MOST_NOTE_ROWS];
    struct buffer printable = { 0 };
    int count = 0, most = style == STYLE_FAINT ? 1 : MIN(MOST_NOTE_ROWS, MAX(LINES / 5, 1));
    text_add_printable(&printable, text, app->look.ascii);
    for (const char *rest = buffer_text(&printable); *rest; rest += rows[count++].size)
        rows[count] = bytes_of(rest, count + 1 < most ? wrap_length(rest, COLS - 2) : strlen(rest));

    for (int i = 0; i < count; i++) {
        struct line line = line_at(&app->look, last_row - count + 1 + i);
        line_put(&line, STYLE_PLAIN, " ");
        line_put_part(&line, style, rows[i]);
        line_fill(&line, STYLE_PLAIN, " ", line.end);
    }
    buffer_free(&printable);
}

static bool is_stalled(const struct app *app)
{
    return app->stalled_key == app->key;
}

/* Returns the column of the point. */
static int draw_prompt(struct app *app)
{
    const struct prompt *prompt = &app->prompt;
    struct line above = line_at(&app->look, LINES - 2), line = line_at(&app->look, LINES - 1);
    if (prompt->note.size > 0)
        draw_note(app, above.row, prompt->is_wrong ? STYLE_BAD : STYLE_PLAIN, prompt->note.data);
    else if (is_stalled(app))
        draw_note(app, above.row, STYLE_BAD, buffer_text(&app->stall_cause));
    else if (app->message.size > 0)
        draw_note(app, above.row, app->message_style, app->message.data);
    else
        line_format(&above, STYLE_FAINT, " %s", prompt->type->advice);
    return prompt_draw(prompt, &line);
}

static const char *with_ways_out(const struct app *app, struct arena *arena, const char *hints)
{
    return arena_format(arena, "%s%s? help  q %s", hints,
                        app->resume.is_offered ? "R resume  " : "",
                        app->is_from_list ? "back" : "quit");
}

static void draw_footer(struct app *app)
{
    const struct view *view = app_view(app);
    struct view_context context = app_view_context(app);
    struct arena arena = { 0 };
    const char *hints = hints_for_view(app, &arena);
    struct line above = line_at(&app->look, LINES - 2), line = line_at(&app->look, LINES - 1);
    above.end = MIN(above.end, WIDEST_DESCRIPTION);
    line_put(&above, STYLE_PLAIN, " ");
    if (app->time_bar.is_picking)
        time_bar_describe(app, &above);
    else if (app->pane && app->pane->type)
        app->pane->type->describe(app, app->pane->state, &above);
    else if (!app->pane && !is_stalled(app) && !partial_hides_view(app) && view->describe)
        view->describe(&context, app_view_state(app), &above);

    if (app->message.size > 0)
        draw_note(app, above.row, app->message_style, app->message.data);

    if (app->time_bar.is_picking)
        layout_draw_hints(
            &line,
            "h/l move  Space other edge  Enter use  </> pan  - widen  a all  + narrow  H/L far",
            "Esc cancel");
    else if (app->pane)
        layout_draw_hints(&line, app->pane->hints, "/ search  Esc close");
    else if (layout_shows_progress(app))
        layout_draw_hints(&line, "Esc cancel", with_ways_out(app, &arena, ""));
    else if (text_starts_with(buffer_text(&app->message), "! "))
        layout_draw_hints(&line, hints, with_ways_out(app, &arena, "! warnings  "));
    else if (app->search.pattern &&
             (view == app->search.view || (view->shows_frames && app->search.hits.count)))
        layout_draw_hints(&line, "n next match  N previous  Esc end search  d details",
                          with_ways_out(app, &arena, ""));
    else if (app->live.state == LIVE_FOLLOWING && app->attachment)
        layout_draw_hints(&line, hints, with_ways_out(app, &arena, "P pause  A all  w save  "));
    else if (app->live.state == LIVE_FOLLOWING)
        layout_draw_hints(&line, hints, with_ways_out(app, &arena, "P pause  "));
    else if (app->live.state == LIVE_PAUSED)
        layout_draw_hints(&line, hints, with_ways_out(app, &arena, "P resume  "));
    else
        layout_draw_hints(&line, hints, with_ways_out(app, &arena, ""));
    arena_free(&arena);
}

static void explain_stall(const struct app *app, struct area area)
{
    struct buffer text = { 0 };
    buffer_format(&text, "Nothing to show: %s. Press %u to try again%s.",
                  buffer_text(&app->stall_cause), app->view < NUMBERED_VIEWS ? app->view + 1 : 0,
                  app->undo.count ? ", or Backspace to undo the last change" : "");
    area_explain(&app->look, &area, buffer_text(&text));
    buffer_free(&text);
}

static void draw_body(struct app *app, struct area area)
{
    if (app->pane) {
        pane_draw(app, area);
        return;
    }
    time_bar_draw(app, &area);
    banner_draw(app, &area);
    side_draw(app, &area);
    struct view_context context = app_view_context(app);
    if (is_stalled(app) && !prompt_is_open(&app->prompt))
        explain_stall(app, area);
    else if (partial_hides_view(app))
        area_explain(&app->look, &area, "This view comes once the whole file is read.");
    else
        app_view(app)->draw(&context, app_view_state(app), area);
}

void layout_draw(struct app *app)
{
    struct area area = { .height = LINES - 2 };
    int point = -1;
    erase();
    struct line line = line_from(&app->look, &area);
    header_draw(app, &line);
    if (!app->scene) {
        header_draw_loading(app, area);
        line = line_at(&app->look, LINES - 1);
        layout_draw_hints(&line, "", "Esc cancel");
    } else {
        if (LINES >= ROWS_FOR_TABS) {
            line = line_from(&app->look, &area);
            draw_tabs(app, &line);
        }
        draw_body(app, area);
        if (prompt_is_open(&app->prompt))
            point = draw_prompt(app);
        else
            draw_footer(app);
    }
    curs_set(point >= 0);
    move(LINES - 1, MIN(MAX(point, 0), COLS - 1));
    refresh();
}
