#include "tui/commands/edits.h"

#include "options/options.h"
#include "query/filter/matcher.h"
#include "query/hot_path.h"

static void add_cursor_frame(struct app *app, struct texts *patterns)
{
    struct frame frame = scene_frame(app->scene, app->cursor.node);
    const char *pattern = pattern_of_frame(&app->arena, &frame);
    if (patterns->count == 0 || strcmp(patterns->items[patterns->count - 1], pattern) != 0)
        *patterns = texts_with(&app->arena, *patterns, pattern);
}

void edit_through(struct app *app)
{
    struct options options = app->options;
    add_cursor_frame(app, &options.query.filters.through);
    app_edit(app, &options);
}

void edit_drop(struct app *app)
{
    struct options options = app->options;
    add_cursor_frame(app, &options.query.filters.drop);
    app_edit(app, &options);
}

void edit_fold(struct app *app)
{
    struct options options = app->options;
    add_cursor_frame(app, &options.query.shape.fold_frames);
    app_edit(app, &options);
}

void edit_zoom(struct app *app)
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

void edit_invert(struct app *app)
{
    struct options options = app->options;
    bool is_upright = app_view(app)->is_never_inverted;
    if (is_held_by_preset(app, options.query.shape.invert, app->resolved.query.shape.invert))
        return;
    options.query.shape.invert = is_upright || !options.query.shape.invert;
    app_go(app, &options, is_upright ? VIEW_TREE : app->view, (struct goal){ 0 });
}

void edit_uniqueness(struct app *app)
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

void edit_recursion(struct app *app)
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

void edit_merge_threads(struct app *app)
{
    struct options options = app->options;
    options.query.shape.merge_threads = !options.query.shape.merge_threads;
    if (!is_held_by_preset(app, app->options.query.shape.merge_threads,
                           app->resolved.query.shape.merge_threads))
        app_edit(app, &options);
}

void edit_idle(struct app *app)
{
    struct options options = app->options;
    options.query.filters.idle = !options.query.filters.idle;
    if (!is_held_by_preset(app, app->options.query.filters.idle, app->resolved.query.filters.idle))
        app_edit(app, &options);
}

void edit_undo(struct app *app)
{
    if (!app_undo(app))
        app_say(app, STYLE_PLAIN, "There is nothing to undo.");
}

void edit_redo(struct app *app)
{
    if (!app_redo(app))
        app_say(app, STYLE_PLAIN, "There is nothing to redo.");
}

void edit_name_style(struct app *app)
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
    while (orders[count] && (app->scene->baseline.total || strcmp(orders[count], "delta") != 0))
        count++;
    if (count == 0) {
        app_say(app, STYLE_PLAIN, "This view has one order; Top, view 2, can be sorted.");
        return;
    }
    size_t order = (view_order(orders, &app->options) + (forward ? 1 : count - 1)) % count;
    app->options.display.by = app->resolved.display.by = order ? orders[order] : NULL;
}

void edit_next_order(struct app *app)
{
    step_order(app, true);
}

void edit_previous_order(struct app *app)
{
    step_order(app, false);
}

/* At the end of a hot path it takes the heaviest callee, and at a leaf it starts over. */
void edit_follow_hot_path(struct app *app)
{
    const struct tree *tree = app->scene->tree;
    bool shows_paths = app->view == VIEW_TREE || app->view == VIEW_FLAME;
    uint32_t from = shows_paths && tree_has_children(tree, app->cursor.node) ? app->cursor.node : 0;
    uint32_t end = hot_path_end(tree, from);
    cursor_set(&app->cursor, end == from ? scene_heaviest_child(tree, from) : end);
    app_show_view(app, shows_paths ? app->view : VIEW_TREE);
}
