#include "tui/app/dispatch.h"

#include "tui/app/layout.h"
#include "tui/app/schedule.h"
#include "tui/commands/edits.h"
#include "tui/commands/filter.h"
#include "tui/commands/look_up.h"
#include "tui/commands/share.h"
#include "tui/commands/write.h"
#include "tui/panes/details.h"
#include "tui/panes/help.h"
#include "tui/panes/pickers.h"
#include "tui/panes/warnings.h"

enum { WHEEL_ROWS = 3 };

static void next_match(struct app *app)
{
    search_step(app, 1);
}

static void previous_match(struct app *app)
{
    search_step(app, -1);
}

static void next_view(struct app *app)
{
    app_show_view(app, app->view + 1 < NUMBERED_VIEWS ? app->view + 1 : 0);
}

static void previous_view(struct app *app)
{
    app_show_view(app,
                  app->view > 0 && app->view < NUMBERED_VIEWS ? app->view - 1 : NUMBERED_VIEWS - 1);
}

static void toggle_mouse(struct app *app)
{
    terminal_use_mouse(&app->terminal, !app->terminal.has_mouse);
    app_say(app, STYLE_PLAIN, "%s",
            app->terminal.has_mouse ? "The wheel and clicks move the cursor."
                                    : "The mouse is the terminal's, for selecting text.");
}

static void redraw(struct app *app)
{
    (void)app;
    terminal_resize();
}

static void end_search(struct app *app)
{
    search_end(&app->search);
}

static void quit(struct app *app)
{
    if (write_is_under_way(app))
        app_say(app, STYLE_HOT, "The file is not written yet. Wait, or give it up with Esc.");
    else
        app->is_done = true;
}

/* What an action does in every view, unless the view has a meaning of its own for it. */
static const struct command {
    void (*run)(struct app *app);
    bool needs_frame, keeps_pane;
} commands[ACTION_COUNT] = {
    [ACTION_SEARCH] = { .run = search_open_prompt, .keeps_pane = true },
    [ACTION_NEXT_MATCH] = { .run = next_match, .keeps_pane = true },
    [ACTION_PREVIOUS_MATCH] = { .run = previous_match, .keeps_pane = true },
    [ACTION_SEARCH_FRAME] = { .run = search_for_frame, .needs_frame = true },
    [ACTION_HOT_PATH] = { .run = edit_follow_hot_path },
    [ACTION_FILTER] = { .run = filter_open_prompt },
    [ACTION_CLEAR_FILTERS] = { .run = filter_clear },
    [ACTION_THROUGH] = { .run = edit_through, .needs_frame = true },
    [ACTION_DROP] = { .run = edit_drop, .needs_frame = true },
    [ACTION_FOLD_FRAME] = { .run = edit_fold, .needs_frame = true },
    [ACTION_ZOOM] = { .run = edit_zoom, .needs_frame = true },
    [ACTION_INVERT] = { .run = edit_invert },
    [ACTION_UNIQUE] = { .run = edit_uniqueness },
    [ACTION_RECURSION] = { .run = edit_recursion },
    [ACTION_MERGE_THREADS] = { .run = edit_merge_threads },
    [ACTION_IDLE] = { .run = edit_idle },
    [ACTION_UNDO] = { .run = edit_undo },
    [ACTION_REDO] = { .run = edit_redo },
    [ACTION_PICK_SOURCE] = { .run = pick_source },
    [ACTION_PICK_PROCESS] = { .run = pick_processes },
    [ACTION_PICK_TIME] = { .run = timeline_begin_picking },
    [ACTION_PICK_PRESET] = { .run = pick_presets },
    [ACTION_PICK_TABLE] = { .run = pick_table },
    [ACTION_NEXT_VIEW] = { .run = next_view },
    [ACTION_PREVIOUS_VIEW] = { .run = previous_view },
    [ACTION_DETAILS] = { .run = details_show, .needs_frame = true },
    [ACTION_NAME_STYLE] = { .run = edit_name_style },
    [ACTION_NEXT_ORDER] = { .run = edit_next_order },
    [ACTION_PREVIOUS_ORDER] = { .run = edit_previous_order },
    [ACTION_SYMBOLS] = { .run = look_up_symbols, .needs_frame = true },
    [ACTION_WARNINGS] = { .run = warnings_show },
    [ACTION_PAUSE] = { .run = schedule_toggle_pause, .keeps_pane = true },
    [ACTION_COPY_STACK] = { .run = share_stack, .needs_frame = true },
    [ACTION_COPY_COMMAND] = { .run = share_command },
    [ACTION_WRITE] = { .run = write_begin },
    [ACTION_CANCEL] = { .run = end_search },
    [ACTION_MOUSE] = { .run = toggle_mouse, .keeps_pane = true },
    [ACTION_REDRAW] = { .run = redraw, .keeps_pane = true },
    [ACTION_HELP] = { .run = help_show },
    [ACTION_QUIT] = { .run = quit },
};

static struct list *view_list(struct app *app)
{
    const struct view *view = app_view(app);
    struct view_context context = app_view_context(app);
    return view->list ? view->list(&context, app_view_state(app)) : NULL;
}

static void note_move(struct app *app)
{
    struct view_context context = app_view_context(app);
    if (app_view(app)->moved)
        app_view(app)->moved(&context, app_view_state(app));
}

static bool view_act(struct app *app, enum action action)
{
    const struct view *view = app_view(app);
    if (view->act && view->act(app, app_view_state(app), action))
        return true;
    struct list *list = view_list(app);
    if (!list || !list_act(list, action))
        return false;
    note_move(app);
    return true;
}

static void act(struct app *app, enum action action)
{
    const struct command *command = &commands[action];
    if (app->pane && pane_act(app, action))
        return;
    if (app->pane && command->run && !command->keeps_pane)
        pane_close(app);
    if (!app->pane && view_act(app, action))
        return;
    if (command->needs_frame && (!app_view(app)->shows_frames || app->cursor.node == 0))
        app_say(app, STYLE_HOT, "That key acts on a frame, and the cursor is not on one.");
    else if (command->run)
        command->run(app);
}

static void show_view(struct app *app, enum view_id view)
{
    pane_close(app);
    app_show_view(app, view);
}

/* A click moves the cursor, and a second one in the same place is Enter. */
static void click(struct app *app, struct press press)
{
    const struct view *view = app_view(app);
    struct view_context context = app_view_context(app);
    enum view_id tab;
    bool was_there = false;
    if (layout_tab_at(app, press.row, press.column, &tab)) {
        if (tab == NUMBERED_VIEWS)
            act(app, ACTION_PICK_TABLE);
        else
            show_view(app, tab);
    } else if (app->pane) {
        was_there = list_click(page_list(&app->pane->page, &app->look), press.row);
    } else if (view->click) {
        was_there = view->click(&context, app_view_state(app), press.row, press.column);
    } else if (view->list) {
        was_there = list_click(view_list(app), press.row);
        note_move(app);
    }
    if (was_there)
        act(app, ACTION_ENTER);
}

static void browse(struct app *app, struct press press)
{
    enum action action = action_of_key(KEYS_BROWSING, press.key);
    if (action == ACTION_CANCEL && !app->pane && schedule_cancel(app))
        return;
    if (!app->scene)
        app->is_done |= action == ACTION_QUIT;
    else if (press.key == KEY_CLICK)
        click(app, press);
    else if (press.key == KEY_WHEEL_UP || press.key == KEY_WHEEL_DOWN)
        for (int row = 0; row < WHEEL_ROWS; row++)
            act(app, press.key == KEY_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
    else if (action == ACTION_VIEW)
        show_view(app, (enum view_id)(press.key - '1'));
    else if (action == ACTION_NONE)
        app_say(app, STYLE_PLAIN, "That key does nothing here; ? lists the keys.");
    else
        act(app, action);
}

void dispatch(struct app *app, struct press press)
{
    buffer_truncate(&app->message, 0);
    if (prompt_is_open(&app->prompt))
        prompt_press(app, press.key);
    else if (app->timeline.is_picking)
        timeline_act(app, action_of_key(KEYS_RANGE, press.key));
    else
        browse(app, press);
}
