#include "tui/app/layout.h"

#include "base/text.h"
#include "tui/app/header.h"

enum {
    TAB_ROW = 1,
    SHORT_TITLE = 3,
    ROWS_FOR_TABS = 8,
    MOST_NOTE_ROWS = 4,
    WIDEST_DESCRIPTION = 104, /* it changes with every move, so this bounds what a move sends */
};

/* The last tab opens the picker, and has the name of the view that was picked there. */
static void add_tab(struct buffer *out, const struct app *app, enum view_id tab, bool is_whole)
{
    bool is_current = MIN(app->view, NUMBERED_VIEWS) == tab;
    buffer_format(out, "%s%u ",
                  !is_current ? " "
                  : is_whole  ? "["
                              : " [",
                  tab < NUMBERED_VIEWS ? tab + 1 : 0);
    size_t start = out->size;
    view_add_title(out, is_current             ? app_view(app)->name
                        : tab < NUMBERED_VIEWS ? app->views[tab].name
                                               : "more");
    if (!is_whole && !is_current && out->size > start + SHORT_TITLE + 1)
        buffer_truncate(out, start + SHORT_TITLE);
    buffer_add_text(out, is_current ? "]" : is_whole ? " " : "");
}

/* The picker's tab shrinks to its key before the others lose any of their titles. */
static bool has_whole_tabs(const struct app *app)
{
    struct buffer tabs = { 0 };
    for (enum view_id tab = 0; tab < NUMBERED_VIEWS || tab == MIN(app->view, NUMBERED_VIEWS); tab++)
        add_tab(&tabs, app, tab, true);
    bool fit = tabs.size <= (size_t)COLS;
    buffer_free(&tabs);
    return fit;
}

static void draw_tabs(const struct app *app, struct line *line)
{
    struct buffer text = { 0 };
    for (enum view_id tab = 0; tab <= NUMBERED_VIEWS; tab++) {
        buffer_truncate(&text, 0);
        add_tab(&text, app, tab, has_whole_tabs(app));
        if (tab == MIN(app->view, NUMBERED_VIEWS)) {
            line_put(line, STYLE_HEADING, text.data);
        } else if (tab == NUMBERED_VIEWS && (int)strlen(" 0 More") > line_room(line)) {
            bool needs_space = line_room(line) > 2 || !has_whole_tabs(app);
            if (line_room(line) >= 2 + needs_space)
                line_format(line, STYLE_PLAIN, "%s0%s", needs_space ? " " : "",
                            line->look->glyphs->more);
        } else {
            line_put_part(line, STYLE_PLAIN, bytes_of(text.data, strlen(" 1 ")));
            line_put(line, STYLE_FAINT, text.data + strlen(" 1 "));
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
        add_tab(&tabs, app, *view, has_whole_tabs(app));
        if (column < (int)tabs.size)
            break;
    }
    buffer_free(&tabs);
    return *view <= NUMBERED_VIEWS;
}

/* Leaves out the last hints, if need be, to end on `always`. */
static void draw_hints(struct line *line, const char *hints, const char *always)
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

static void draw_footer(struct app *app)
{
    const struct view *view = app_view(app);
    struct view_context context = app_view_context(app);
    struct line above = line_at(&app->look, LINES - 2), line = line_at(&app->look, LINES - 1);
    above.end = MIN(above.end, WIDEST_DESCRIPTION);
    line_put(&above, STYLE_PLAIN, " ");
    if (app->timeline.is_picking)
        timeline_describe(app, &above);
    else if (!app->pane && !is_stalled(app) && view->describe)
        view->describe(&context, app_view_state(app), &above);

    if (app->message.size > 0)
        draw_note(app, above.row, app->message_style, app->message.data);

    if (app->timeline.is_picking)
        draw_hints(&line, "h/l move  H/L far  Space other edge  Enter use  a all", "Esc cancel");
    else if (app->pane)
        draw_hints(&line, app->pane->hints, "/ search  Esc close");
    else if (header_shows_progress(app))
        draw_hints(&line, "Esc cancel", "? help  q quit");
    else if (text_starts_with(buffer_text(&app->message), "! "))
        draw_hints(&line, view->hints, "! warnings  ? help  q quit");
    else if (app->search.pattern &&
             (view == app->search.view || (view->shows_frames && app->search.hits.count)))
        draw_hints(&line, "n next match  N previous  Esc end search  d details", "? help  q quit");
    else if (app->live.state == LIVE_FOLLOWING)
        draw_hints(&line, view->hints, "P pause  ? help  q quit");
    else if (app->live.state == LIVE_PAUSED)
        draw_hints(&line, view->hints, "P resume  ? help  q quit");
    else
        draw_hints(&line, view->hints, "? help  q quit");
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
        struct line title = line_from(&app->look, &area);
        const char *rule = app->look.glyphs->level;
        line_fill(&title, STYLE_FAINT, rule, 2);
        line_format(&title, STYLE_STRONG, " %s ", app->pane->title);
        line_fill(&title, STYLE_FAINT, rule, title.end);
        page_draw(&app->pane->page, &app->look, area, &app->search.patterns);
        return;
    }
    timeline_draw(app, &area);
    struct view_context context = app_view_context(app);
    if (is_stalled(app) && !prompt_is_open(&app->prompt))
        explain_stall(app, area);
    else
        app_view(app)->draw(&context, app_view_state(app), area);
}

void layout_draw(struct app *app)
{
    struct area area = { 0, LINES - 2 };
    int point = -1;
    erase();
    struct line line = line_from(&app->look, &area);
    header_draw(app, &line);
    if (!app->scene) {
        header_draw_loading(app, area);
        line = line_at(&app->look, LINES - 1);
        draw_hints(&line, "", "Esc cancel");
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
