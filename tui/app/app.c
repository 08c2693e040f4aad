#include "tui/app/app.h"

#include "options/options.h"
#include "options/words.h"
#include "report/summary.h"
#include "tui/commands/commands.h"

#include <math.h>

bool app_init(struct app *app, const struct options *options, struct error *error)
{
    while (view_name_at(app->view_count))
        app->view_count++;
    app->views = allocate(app->view_count, sizeof *app->views);
    for (enum view_id view = 0; view < app->view_count; view++)
        app->views[view] = view_open(view);
    struct options first;
    if (!config_resolve(app->config, &app->arena, options, &first, error) ||
        (first.display.view && !view_named(first.display.view, &app->view, error)))
        return false;
    app->cursor.goal =
        (struct goal){ first.display.frame ? GOAL_NAME : GOAL_HOT_PATH, first.display.frame, 0 };
    app->live = (struct live){ first.settings.follow || app->attachment ? LIVE_FOLLOWING : LIVE_OFF,
                               .due_ms = NAN };
    /* What is copied or written from here is of the file as it stands. */
    struct options still = *options;
    still.settings.follow = false;
    bool ok = app_set_query(app, &still, error);
    /* Whoever names a view or a frame knows what to look for. */
    if (!first.display.view && !first.display.frame)
        banner_place(app);
    return ok;
}

void app_free(struct app *app)
{
    side_free(&app->side);
    for (size_t view = 0; view < app->view_count; view++)
        view_close(&app->views[view]);
    free(app->views);
    pane_close(app);
    findings_free(&app->banner.findings);
    saved_place_free(&app->resume.place);
    prompt_free(&app->prompt);
    search_end(&app->search);
    job_free(&app->key_job);
    places_free(&app->cursor.places);
    scene_free(app->scene);
    frames_free(&app->vocabulary);
    ARRAY_FREE(app->opened_calls);
    ARRAY_FREE(app->undo);
    ARRAY_FREE(app->redo);
    intern_free(&app->keys);
    warnings_free(&app->seen_warnings);
    buffer_free(&app->stall_cause);
    buffer_free(&app->message);
    arena_free(&app->arena);
}

void app_say(struct app *app, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_truncate(&app->message, 0);
    buffer_vformat(&app->message, format, arguments);
    va_end(arguments);
    app->message_style = style;
}

static const char *key_of(struct app *app, struct options options)
{
    struct arena arena = { 0 };
    options.display.frame = options.display.by = NULL;
    options.display.names = NAME_SHORT;
    const char *line = words_join(&arena, options_as_arguments(&arena, &options, 0));
    const char *key = intern_copy(&app->keys, line);
    arena_free(&arena);
    return key;
}

bool app_set_query(struct app *app, const struct options *options, struct error *error)
{
    struct options asked = *options, resolved;
    asked.display.view = NULL;
    if (!config_resolve(app->config, &app->arena, &asked, &resolved, error))
        return false;
    app->options = asked;
    app->resolved = resolved;
    app->is_filtered = filter_any(&asked);
    app->stalled_key = NULL;
    app->live.is_updating = false;
    if (app_view(app)->is_never_inverted)
        asked.query.shape.invert = app->resolved.query.shape.invert = false;

    const char *key = key_of(app, asked);
    if (key != app->key && app->is_open) {
        app->opened_calls.count = 0;
        if (worker_is_busy(app->worker) && app->purpose != FOR_KEY)
            worker_cancel(app->worker);
    }
    app->key = key;
    return true;
}

struct undo_step app_step(struct app *app)
{
    if (app->scene_key == app->key)
        cursor_set(&app->cursor, app->cursor.node);
    return (struct undo_step){ .options = app->options,
                               .anchor = app->cursor.anchor,
                               .view = app->view };
}

void app_push_step(struct app *app, struct undo_step step)
{
    step.left_view = step.view != app->view;
    ARRAY_PUSH(app->undo, step);
    app->redo.count = 0;
}

static void set_view(struct app *app, enum view_id view)
{
    if (view != app->view && worker_is_busy(app->worker) && app->purpose == FOR_VIEW)
        worker_cancel(app->worker);
    /* A list may have left the cursor on a row that is not in the tree. */
    if (app->cursor.node == 0)
        cursor_settle(&app->cursor, app->scene, false);
    app->view = view;
    struct error ignored; /* the query was resolved once before */
    app_set_query(app, &app->options, &ignored);
    app_update_view(app);
}

/*
 * An order belongs to the view that it was given for, which has it again when it comes back. Only a
 * view that has no orders hands --by on.
 */
static void swap_orders(struct app *app, enum view_id view)
{
    const char **by = &app->options.display.by;
    if (view == app->view)
        return;
    if (view_orders(app_view(app))[0] || !*by) {
        app->views[app->view].by = *by;
        *by = app->views[view].by;
    }
}

void app_go(struct app *app, const struct options *options, enum view_id view, struct goal goal)
{
    struct undo_step before = app_step(app);
    struct error error;
    if (!app_set_query(app, options, &error)) {
        app_say(app, STYLE_BAD, "%s", error.message);
        return;
    }
    app->cursor.goal = goal;
    if (options->display.by == before.options.display.by)
        swap_orders(app, view);
    if (view != app->view)
        set_view(app, view);
    app_push_step(app, before);
}

void app_follow(struct app *app, const struct options *options, const struct digest_target *target)
{
    struct options next = *options;
    struct texts arguments = { 0 }, words = { 0 };
    struct goal goal = { 0 };
    struct error error;
    enum view_id view;
    bool ok = view_named(target->view, &view, &error) &&
              (!target->is_of_finding ||
               config_resolve(app->config, &app->arena, options, &next, &error));

    if (target->is_of_finding)
        next = options_for_findings(&next);
    for (size_t i = 0; i < target->arguments.count; i++)
        arguments = texts_with(&app->arena, arguments, target->arguments.items[i]);
    if (!ok || !options_parse(&app->arena, arguments, &next, &words, &error)) {
        app_say(app, STYLE_BAD, "%s", error.message);
        return;
    }
    if (target->frame && view == VIEW_EXCEPTIONS)
        next.query.filters.types = texts_with(&app->arena, (struct texts){ 0 },
                                              pattern_exactly(&app->arena, target->frame));
    else if (target->frame)
        goal = (struct goal){ .kind = GOAL_NAME, .name = arena_text(&app->arena, target->frame) };
    else if (arguments.count > 0)
        goal.kind = GOAL_HOT_PATH;
    app_go(app, &next, view, goal);
}

void app_edit(struct app *app, const struct options *options)
{
    app_go(app, options, app->view, (struct goal){ 0 });
}

/* Returns the step that leads back. */
static struct undo_step return_to(struct app *app, struct undo_step step)
{
    struct undo_step back = app_step(app);
    struct error ignored; /* the query was resolved once before */
    back.left_view = step.left_view;
    step.options.display.names = app->options.display.names;
    app_set_query(app, &step.options, &ignored);
    app->cursor.anchor = step.anchor;
    app->cursor.goal = (struct goal){ 0 };
    if (app->scene_key == app->key)
        cursor_settle(&app->cursor, app->scene, false);
    set_view(app, step.left_view ? step.view : app->view);
    return back;
}

bool app_undo(struct app *app)
{
    if (app->undo.count == 0)
        return false;
    struct undo_step back = return_to(app, app->undo.items[--app->undo.count]);
    ARRAY_PUSH(app->redo, back);
    app->proven_steps = MIN(app->proven_steps, app->undo.count);
    return true;
}

bool app_redo(struct app *app)
{
    if (app->redo.count == 0)
        return false;
    struct undo_step back = return_to(app, app->redo.items[--app->redo.count]);
    ARRAY_PUSH(app->undo, back);
    return true;
}

void app_focus_on_cursor(struct app *app)
{
    app->options.display.frame =
        arena_text(&app->arena, tree_name(app->scene->tree, app->cursor.node));
    app->resolved.display.frame = app->options.display.frame;
}

void app_show_view(struct app *app, enum view_id view)
{
    if (view == VIEW_CALLERS && app->view != view && app->cursor.node)
        app_focus_on_cursor(app);
    swap_orders(app, view);
    set_view(app, view);
}

struct view_context app_view_context(struct app *app)
{
    return (struct view_context){
        .look = &app->look,
        .scene = app->scene,
        .scene_number = app->scene_number,
        .shape = &app->scene_query.query.shape,
        .is_update = app->live.is_updating,
        .has_opened_calls = app->opened_calls.count > 0,
        .display = &app->resolved.display,
        .cursor = &app->cursor,
        .search = &app->search,
        .shows_frames = app_view(app)->shows_frames,
        .is_filtered = app->is_filtered,
        .is_prompting = prompt_is_open(&app->prompt),
        .can_undo = app->undo.count > 0,
    };
}

void app_update_view(struct app *app)
{
    struct view_context context = app_view_context(app);
    if (app->scene && app_view(app)->update)
        app_view(app)->update(&context, app_view_state(app));
}

void app_run_key_job(struct app *app, const struct job_type *type, void *data)
{
    job_free(&app->key_job);
    app->key_job = (struct worker_job){ type, data };
    app->key_job_may_be_partial = false;
}

void app_run_partial_key_job(struct app *app, const struct job_type *type, void *data)
{
    app_run_key_job(app, type, data);
    app->key_job_may_be_partial = true;
}
