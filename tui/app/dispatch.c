#include "tui/app/dispatch.h"

#include "options/options.h"
#include "os/path.h"
#include "query/filter/matcher.h"
#include "query/naming/naming.h"
#include "tui/app/app.h"
#include "tui/app/hints.h"
#include "tui/app/layout.h"
#include "tui/app/schedule.h"
#include "tui/commands/commands.h"
#include "tui/panes/panes.h"
#include "tui/views/timeline_view.h"

enum { WHEEL_ROWS = 3 };

/* These keys change the query in one stroke. Those that name a frame take the cursor's. */

static void add_cursor_frame(struct app *app, struct texts *patterns)
{
    struct frame frame = scene_frame(app->scene, app->cursor.node);
    const char *const *joined = app->scene->baseline.patterns;
    const char *pattern = joined ? joined[app->scene->tree->frame[app->cursor.node]] : NULL;
    pattern = pattern ? arena_text(&app->arena, pattern) : pattern_of_frame(&app->arena, &frame);
    if (patterns->count == 0 || strcmp(patterns->items[patterns->count - 1], pattern) != 0)
        *patterns = texts_with(&app->arena, *patterns, pattern);
}

static void edit_through(struct app *app)
{
    struct options options = app->options;
    add_cursor_frame(app, &options.query.filters.through);
    app_edit(app, &options);
}

static void edit_drop(struct app *app)
{
    struct options options = app->options;
    add_cursor_frame(app, &options.query.filters.drop);
    app_edit(app, &options);
}

static void edit_fold(struct app *app)
{
    struct options options = app->options;
    add_cursor_frame(app, &options.query.shape.fold_frames);
    app_edit(app, &options);
}

static void edit_zoom(struct app *app)
{
    struct options options = app->options;
    add_cursor_frame(app, &options.query.shape.focus);
    foldout_fold(&app->scene->foldout, app->cursor.node, FOLD_OPEN);
    if (app->resolved.query.shape.invert)
        app_say(app, STYLE_PLAIN, "This is what the frame calls, bottom-up; 3 shows its callers.");
    app_edit(app, &options);
}

/* A flag has no value that says "off", so nothing can override a preset's. */
static bool is_held_by_preset(struct app *app, bool given, bool resolved)
{
    if (resolved && !given)
        app_say(app, STYLE_HOT, "A preset asks for this; m picks another.");
    return resolved && !given;
}

static void edit_invert(struct app *app)
{
    struct options options = app->options;
    bool is_upright = app_view(app)->is_never_inverted;
    if (is_held_by_preset(app, options.query.shape.invert, app->resolved.query.shape.invert))
        return;
    options.query.shape.invert = is_upright || !options.query.shape.invert;
    app_go(app, &options, is_upright ? VIEW_TREE : app->view, (struct goal){ 0 });
}

static void edit_uniqueness(struct app *app)
{
    static const char *const meanings[] = {
        [UNIQUE_OFF] = "Every frame is shown.",
        [UNIQUE_FIRST] = "first: only the first frame of each method.",
        [UNIQUE_SUBTREE] = "subtree: a frame goes if an earlier one had the same subtree.",
        [UNIQUE_SIBLING] = "sibling: frames of one method under one parent are merged.",
        [UNIQUE_ADOPT] = "adopt: every method once, moved under its caller's first frame.",
    };
    struct options options = app->options;
    options.query.shape.unique =
        (enum uniqueness)((app->resolved.query.shape.unique + 1) % COUNT_OF(meanings));
    if (options.query.shape.unique == UNIQUE_OFF && options.settings.presets.count > 0)
        options.settings.stated_defaults |= option_default_bit(option_named("unique"));
    app_say(app, STYLE_PLAIN, "%s", meanings[options.query.shape.unique]);
    app_edit(app, &options);
}

static void edit_recursion(struct app *app)
{
    struct options options = app->options;
    enum recursion usual = app->scene->result->calls ? RECURSION_KEEP : RECURSION_COLLAPSE;
    enum recursion other = usual == RECURSION_KEEP ? RECURSION_COLLAPSE : RECURSION_KEEP;
    enum recursion back = options.settings.presets.count > 0 ? usual : RECURSION_DEFAULT;
    options.query.shape.recursion = app->resolved.query.shape.recursion == other ? back : other;
    app_say(app, STYLE_PLAIN, "A frame that calls itself is %s.",
            (options.query.shape.recursion ? other : usual) == RECURSION_KEEP
                ? "shown at each level"
                : "shown once");
    app_edit(app, &options);
}

static void edit_merge_threads(struct app *app)
{
    struct options options = app->options;
    options.query.shape.merge_threads = !options.query.shape.merge_threads;
    if (!is_held_by_preset(app, app->options.query.shape.merge_threads,
                           app->resolved.query.shape.merge_threads))
        app_edit(app, &options);
}

static void edit_idle(struct app *app)
{
    struct options options = app->options;
    options.query.filters.idle = !options.query.filters.idle;
    if (!is_held_by_preset(app, app->options.query.filters.idle, app->resolved.query.filters.idle))
        app_edit(app, &options);
}

static void edit_undo(struct app *app)
{
    if (!app_undo(app))
        app_say(app, STYLE_PLAIN, "There is nothing to undo.");
}

static void edit_redo(struct app *app)
{
    if (!app_redo(app))
        app_say(app, STYLE_PLAIN, "There is nothing to redo.");
}

/* The style of names and the order of rows are no steps for undo. */
static void edit_name_style(struct app *app)
{
    static const char *const forms[NAME_STYLE_COUNT] = {
        [NAME_SHORT] = "short",
        [NAME_QUALIFIED] = "with their namespaces",
        [NAME_MODULE] = "with their modules",
        [NAME_FULL] = "in full",
    };
    app->options.display.names = app->resolved.display.names =
        (app->resolved.display.names + 1) % NAME_STYLE_COUNT;
    app_say(app, STYLE_PLAIN, "Names are shown %s.", forms[app->options.display.names]);
}

static void step_order(struct app *app, bool forward)
{
    const char *const *orders = view_orders(app_view(app));
    size_t count = 0;
    while (orders[count])
        count++;
    if (count == 0) {
        app_say(app, STYLE_PLAIN, "This view has one order; Top, view 2, can be sorted.");
        return;
    }
    size_t order = (view_order(orders, &app->options) + (forward ? 1 : count - 1)) % count;
    app->options.display.by = app->resolved.display.by =
        order ? intern_copy(&app->keys, orders[order]) : NULL;
}

static void edit_next_order(struct app *app)
{
    step_order(app, true);
}

static void edit_previous_order(struct app *app)
{
    step_order(app, false);
}

/* At the end of a hot path it takes the heaviest callee, and at a leaf it starts over. */
static void edit_follow_hot_path(struct app *app)
{
    const struct tree *tree = app->scene->tree;
    bool shows_paths = app->view == VIEW_TREE || app->view == VIEW_FLAME;
    uint32_t from = shows_paths && tree_has_children(tree, app->cursor.node) ? app->cursor.node : 0;
    uint32_t end = scene_hot_end(app->scene, from);
    cursor_set(&app->cursor, end == from ? scene_heaviest_child(tree, from) : end);
    app_show_view(app, shows_paths ? app->view : VIEW_TREE);
}

struct look_up {
    const char *module;
    struct buffer outcome;
};

static bool find_symbols(void *data, const struct work *work)
{
    struct look_up *look_up = data;
    return naming_look_up_module(work->document, &work->options->query, look_up->module,
                                 &look_up->outcome, work->progress, work->error);
}

static void show_new_names(void *data, struct app *app)
{
    const struct look_up *look_up = data;
    app_say(app, STYLE_PLAIN, "%s", buffer_text(&look_up->outcome));
    app->scene_key = NULL;
    app->cursor.goal = (struct goal){ .kind = GOAL_RENAMED, .name = look_up->module };
}

static void release_look_up(void *data)
{
    buffer_free(&((struct look_up *)data)->outcome);
}

static const struct job_type look_up_job = { "looking for symbols", find_symbols, show_new_names,
                                             release_look_up };

/* Looks for the symbols of the cursor's module, and shows the tree with the names it found. */
static void look_up_symbols(struct app *app)
{
    struct frame frame = scene_frame(app->scene, app->cursor.node);
    if (!*frame.module) {
        app_say(app, STYLE_HOT, "This frame is in no module, so there are no symbols to look for.");
        return;
    }
    struct look_up *look_up = allocate(1, sizeof *look_up);
    look_up->module = arena_text(&app->arena, frame.module);
    app_run_key_job(app, &look_up_job, look_up);
}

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

/* Without a search to end, it puts the banner away. */
static void end_search(struct app *app)
{
    if (!app->search.pattern)
        app->banner.key = NULL;
    search_end(&app->search);
}

static void explain_ender(struct app *app)
{
    app_say(app, STYLE_PLAIN, "W works on a row of the tables waits and threads; 0 lists them.");
}

static void leave(struct app *app, enum way_out way_out)
{
    bool is_file = !app->attachment && strcmp(app->path, "-") != 0 &&
                   (path_is_file(app->path) || path_is_folder(app->path));
    if (write_is_under_way(app)) {
        app_say(app, STYLE_HOT, "The file is not written yet. Wait, or give it up with Esc.");
    } else if (way_out == OUT_AS_BASELINE && !is_file) {
        app_say(app, STYLE_HOT, "Only a file can be the baseline; w writes one.");
    } else if (way_out == OUT_TO_LIST && !is_file && !app->is_from_list) {
        app_say(app, STYLE_HOT, "This trace is in no folder, so there is no list to go to.");
    } else {
        app->is_done = true;
        app->way_out = way_out;
    }
}

static void quit(struct app *app)
{
    leave(app, app->is_from_list ? OUT_TO_LIST : OUT_TO_SHELL);
}

static void go_to_list(struct app *app)
{
    leave(app, OUT_TO_LIST);
}

static void become_baseline(struct app *app)
{
    leave(app, OUT_AS_BASELINE);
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
    [ACTION_PICK_TIME] = { .run = time_bar_begin_picking },
    [ACTION_PICK_PRESET] = { .run = pick_presets },
    [ACTION_PICK_TABLE] = { .run = pick_table },
    [ACTION_NEXT_VIEW] = { .run = next_view },
    [ACTION_PREVIOUS_VIEW] = { .run = previous_view },
    [ACTION_DETAILS] = { .run = details_show, .needs_frame = true },
    [ACTION_SHOW_IN_TIME] = { .run = timeline_show_frame, .needs_frame = true },
    [ACTION_SIDE] = { .run = side_cycle },
    [ACTION_SOURCE] = { .run = source_show, .needs_frame = true },
    [ACTION_EDIT] = { .run = source_edit, .needs_frame = true },
    [ACTION_NEXT_HEAVY_LINE] = { .run = source_show, .needs_frame = true },
    [ACTION_PREVIOUS_HEAVY_LINE] = { .run = source_show, .needs_frame = true },
    [ACTION_ENDER] = { .run = explain_ender },
    [ACTION_NAME_STYLE] = { .run = edit_name_style },
    [ACTION_NEXT_ORDER] = { .run = edit_next_order },
    [ACTION_PREVIOUS_ORDER] = { .run = edit_previous_order },
    [ACTION_SYMBOLS] = { .run = look_up_symbols, .needs_frame = true },
    [ACTION_EVIDENCE] = { .run = banner_show_evidence },
    [ACTION_WARNINGS] = { .run = warnings_show },
    [ACTION_PAUSE] = { .run = schedule_toggle_pause, .keeps_pane = true },
    [ACTION_WINDOW] = { .run = attachment_toggle_window },
    [ACTION_DUTY] = { .run = attachment_next_duty, .keeps_pane = true },
    [ACTION_COPY_STACK] = { .run = share_stack, .needs_frame = true },
    [ACTION_COPY_COMMAND] = { .run = share_command },
    [ACTION_WRITE] = { .run = write_begin },
    [ACTION_LIST] = { .run = go_to_list },
    [ACTION_BASELINE] = { .run = become_baseline },
    [ACTION_RESUME] = { .run = resume_go },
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
        was_there = list_click(pane_list(app), press.row);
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
    enum action action = action_of_key(app->pane ? KEYS_BROWSING : app_view(app)->keys, press.key);
    if (action == ACTION_NONE)
        action = action_of_key(KEYS_BROWSING, press.key);
    if (action == ACTION_CANCEL && !app->pane && schedule_cancel(app))
        return;
    if (!app->scene)
        app->is_done |= action == ACTION_QUIT || (action == ACTION_LIST && app->is_from_list);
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
    else if (app->time_bar.is_picking)
        time_bar_act(app, action_of_key(KEYS_RANGE, press.key));
    else
        browse(app, press);
}
