#include "tui/app/resume.h"

#include "io/state_files.h"
#include "report/report.h"
#include "tui/app/app.h"
#include "tui/app/schedule.h"
#include "tui/commands/commands.h"

/* A preset of the user's can name files and servers too, and a place must bring in none. */
static bool brings_nothing_in(struct app *app, const struct options *options)
{
    struct options now = app->resolved, then;
    struct error ignored;
    if (!config_resolve(app->config, &app->arena, options, &then, &ignored))
        return false;
    options_take_place(&now, &then);
    return texts_equal(options_as_arguments(&app->arena, &now, OPTION_PRESENTS),
                       options_as_arguments(&app->arena, &then, OPTION_PRESENTS));
}

void resume_load(struct app *app)
{
    struct resume *resume = &app->resume;
    struct error ignored;
    if (app->live.state != LIVE_OFF || strcmp(app->path, "-") == 0 ||
        !(resume->stamp = state_stamp_of(app->path)) ||
        !state_load_place(&app->arena, app->path, resume->stamp, &resume->place))
        return;
    const char *view = resume->place.options.display.view;
    resume->has_place = view && view_named(view, &resume->view, &ignored);
    /* Whoever names a view or a frame knows where to go, as with a copied command. */
    resume->is_offered = resume->has_place && app->view == VIEW_TREE && !app->options.display.frame;
}

/* Returns for each node a hash of the frames that lead to it, for the caller to free. */
static uint64_t *hash_paths(const struct scene *scene)
{
    const struct tree *tree = scene->tree;
    uint64_t *hashes = allocate(tree->count, sizeof *hashes);
    for (uint32_t node = 1; node < tree->count; node++)
        hashes[node] = hash_number(hashes[tree->parent[node]] + scene_identity(scene, node) + 1);
    return hashes;
}

/* Returns NULL for a view whose cursor is the tree's. */
static struct list *own_list(struct app *app)
{
    const struct view *view = app_view(app);
    struct view_context context = app_view_context(app);
    bool has_own = view->list && (!view->shows_frames || app->view == VIEW_CALLERS);
    struct list *list = has_own ? view->list(&context, app_view_state(app)) : NULL;
    return list && !list_is_empty(list) ? list : NULL;
}

static struct whereabouts whereabouts_of(struct app *app)
{
    const struct list *list = own_list(app);
    return (
        struct whereabouts){ app->key,         app->options.display.by,  app->view,
                             app->cursor.node, app->cursor.places.clock, list ? list->cursor : 0 };
}

/* The first screen stays as it is, with any message that it has. The footer has the key too. */
static void offer(struct app *app)
{
    struct buffer place = { 0 };
    view_add_title(&place, view_name_at(app->resume.view));
    filter_add_summary(&place, &app->resume.place.options);
    if (app->message.size == 0)
        app_say(app, STYLE_FAINT, "R returns to where you left off: %s", buffer_text(&place));
    buffer_free(&place);
}

static void restore_tree(struct app *app)
{
    const struct saved_place *place = &app->resume.place;
    struct scene *scene = app->scene;
    uint64_t *hashes = hash_paths(scene);
    struct map nodes = { 0 };

    map_put(&nodes, place->cursor, 0);
    for (size_t i = 0; i < place->folds.count; i++)
        map_put(&nodes, place->folds.items[i].node, 0);
    for (uint32_t node = 1; node < scene->tree->count; node++)
        if (map_get(&nodes, hashes[node]) == 0)
            map_put(&nodes, hashes[node], node);

    places_forget_folds(&app->cursor.places);
    places_attach(&app->cursor.places, scene);
    for (size_t i = 0; i < place->folds.count; i++) {
        struct saved_fold fold = place->folds.items[i];
        uint32_t node = map_get(&nodes, fold.node);
        if ((node || fold.node == hashes[0]) && fold.kind <= FOLD_OPEN_ALL)
            foldout_fold(&scene->foldout, node, (enum fold)fold.kind);
    }
    uint32_t same = map_get(&nodes, place->cursor);
    cursor_set(&app->cursor, same ? same : scene_node_named(scene, place->frame));
    foldout_reveal(&scene->foldout, app->cursor.node);
    app_update_view(app);
    map_free(&nodes);
    free(hashes);
}

static void restore_row(struct app *app)
{
    struct list *list = own_list(app);
    uint64_t row = app->resume.place.row;
    if (!list || (list->foldout ? row == 0 || row >= list->foldout->count : row >= list->count))
        return;
    list_jump(list, row);
    struct view_context context = app_view_context(app);
    if (app_view(app)->moved)
        app_view(app)->moved(&context, app_view_state(app));
}

bool resume_advance(struct app *app)
{
    struct resume *resume = &app->resume;
    if (!resume->stamp || app->scene_key != app->key || schedule_is_awaited(app) ||
        app->cursor.goal.kind != GOAL_NONE)
        return false;
    if (!resume->first.key) {
        resume->first = whereabouts_of(app);
        if (resume->is_offered && !scene_is_partial(app->scene))
            offer(app);
    }
    if (scene_is_partial(app->scene))
        return false;
    bool is_due = resume->awaited_key == app->key && app->view == resume->view;
    resume->awaited_key = NULL;
    if (is_due) {
        restore_tree(app);
        restore_row(app);
    }
    return is_due;
}

void resume_go(struct app *app)
{
    struct resume *resume = &app->resume;
    struct options options = app->options;
    options_take_place(&options, &resume->place.options);
    if (!resume->has_place) {
        app_say(app, STYLE_PLAIN, "No earlier place in this trace is remembered.");
        return;
    }
    resume->is_offered = false;
    if (!brings_nothing_in(app, &options)) {
        app_say(app, STYLE_HOT, "That place needs a preset that is gone, or that names a file.");
        return;
    }
    app_go(app, &options, resume->view, (struct goal){ 0 });
    resume->awaited_key = app->key;
    if (resume->place.opened_calls.count == 0)
        return;
    app->opened_calls.count = 0;
    for (size_t i = 0; i < resume->place.opened_calls.count; i++)
        ARRAY_PUSH(app->opened_calls, resume->place.opened_calls.items[i]);
    app->scene_key = NULL;
}

static bool has_moved(struct whereabouts from, struct whereabouts to)
{
    return from.key != to.key || from.by != to.by || from.view != to.view || from.node != to.node ||
           from.fold_clock != to.fold_clock || from.row != to.row;
}

bool resume_forget_first(struct app *app)
{
    struct resume *resume = &app->resume;
    resume->has_left |= resume->first.key && has_moved(resume->first, whereabouts_of(app));
    if (!resume->has_left)
        resume->first.key = NULL;
    return !resume->has_left;
}

void resume_save(struct app *app)
{
    if (!app->resume.first.key || app->resume.awaited_key || scene_is_partial(app->scene))
        return;
    struct whereabouts now = whereabouts_of(app);
    if (!app->resume.has_left && !has_moved(app->resume.first, now))
        return;

    uint64_t *hashes = hash_paths(app->scene);
    struct saved_place place = { app->resume.stamp, .cursor = hashes[now.node], .row = now.row };
    struct made_folds folds = places_list_folds(&app->cursor.places);
    options_take_place(&place.options, &app->options);
    place.frame = now.node ? scene_name_hash(app->scene, now.node) : 0;
    place.options.display.view = app_view(app)->name;
    for (size_t i = 0; i < folds.list.count; i++)
        ARRAY_PUSH(place.folds, (struct saved_fold){ hashes[folds.list.items[i].node],
                                                     folds.list.items[i].fold });
    for (size_t i = 0; i < app->opened_calls.count; i++)
        ARRAY_PUSH(place.opened_calls, app->opened_calls.items[i]);
    state_save_place(app->path, &place);
    saved_place_free(&place);
    ARRAY_FREE(folds.list);
    free(hashes);
}
