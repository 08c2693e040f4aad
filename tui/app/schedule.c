#include "tui/app/schedule.h"

#include "query/hot_path.h"
#include "tui/panes/warnings.h"

static bool open_file(void *data, const struct work *work)
{
    (void)data;
    struct session *session = work->session;
    session->document = document_open(session->path, &work->options->query.selection.source,
                                      work->progress, work->error);
    return session->document != NULL;
}

static void note_open(void *data, struct app *app)
{
    (void)data;
    app->is_open = true;
}

static const struct job_type open_job = { "opening", open_file, note_open, NULL };

struct scene_order {
    const char *key;
    int columns;
    ARRAY(uint32_t) opened_calls;
    struct scene *scene;
};

static bool make_scene(void *data, const struct work *work)
{
    struct scene_order *order = data;
    order->scene =
        scene_make(work, order->opened_calls.items, order->opened_calls.count, order->columns);
    return order->scene != NULL;
}

static void retire_scene(struct app *app)
{
    if (!app->scene)
        return;
    if (app->pane && app->pane->is_of_scene)
        pane_close(app);
    struct frames *frames = &app->scene->result->tree.frames;
    if (frames_count(frames) > frames_count(&app->vocabulary)) {
        struct frames fewer = app->vocabulary;
        app->vocabulary = *frames;
        *frames = fewer;
    }
    scene_free(app->scene);
}

static void adopt_scene(void *data, struct app *app)
{
    struct scene_order *order = data;
    const struct options *before = &app->scene_query;
    bool has_new_paths =
        !texts_equal(before->query.shape.focus, app->resolved.query.shape.focus) ||
        before->query.shape.merge_threads != app->resolved.query.shape.merge_threads;
    bool is_new_source =
        !app->scene || strcmp(app->scene->result->source, order->scene->result->source) != 0;
    if (order->scene->best_match && order->opened_calls.count == 0)
        places_forget_closings(&app->cursor.places);

    retire_scene(app);
    app->scene = order->scene;
    order->scene = NULL;
    app->scene_key = order->opened_calls.count == app->opened_calls.count ? order->key : NULL;
    app->scene_query = app->resolved;
    app->scene_number++;
    if (app->notes)
        warnings_add_all(&app->scene->warnings, app->notes);
    search_forget_hits(&app->search);
    cursor_settle(&app->cursor, app->scene, has_new_paths);
    app_update_view(app);
    warnings_announce(app, &app->scene->warnings, is_new_source ? WARNING_NOTE : WARNING_PLAIN);
}

static void release_scene(void *data)
{
    struct scene_order *order = data;
    ARRAY_FREE(order->opened_calls);
    scene_free(order->scene);
}

static const struct job_type scene_job = { "building the tree", make_scene, adopt_scene,
                                           release_scene };

static struct worker_job order_scene(const struct app *app)
{
    struct scene_order *order = allocate(1, sizeof *order);
    order->key = app->key;
    order->columns = COLS;
    for (size_t i = 0; i < app->opened_calls.count; i++)
        ARRAY_PUSH(order->opened_calls, app->opened_calls.items[i]);
    return (struct worker_job){ &scene_job, order };
}

static bool start(struct app *app, enum job_purpose purpose, struct worker_job job)
{
    if (!job.type)
        return false;
    app->purpose = purpose;
    worker_start(app->worker, job, &app->resolved);
    return true;
}

/* The cursor is in one thread, whose share may be a small part of the path's. */
static void tell_of_other_threads(struct app *app)
{
    const struct scene *scene = app->scene;
    bool has_warning = app->message.size > 0 && app->message_style != STYLE_FAINT;
    if (has_warning || scene_is_calls(scene) || scene->best_match || scene->result->is_idle)
        return;
    struct hot_path path = hot_path_of(scene->tree, 0);
    if (path.thread_count > 1 &&
        ARRAY_LAST(path.steps).total > 1.5 * scene->tree->total[ARRAY_LAST(path.steps).node])
        app_say(app, STYLE_HOT, "This path holds %.0f%% in %zu threads together; T merges them.",
                100 * scene_share(scene, ARRAY_LAST(path.steps).total), path.thread_count);
    hot_path_free(&path);
}

static void reach_goal(struct app *app)
{
    if (app->cursor.goal.kind == GOAL_NONE)
        return;
    if (app->cursor.goal.kind == GOAL_HOT_PATH && app->view == VIEW_TREE)
        tell_of_other_threads(app);
    if (!cursor_reach_goal(&app->cursor))
        app_say(app, STYLE_HOT, "That frame is not in this tree.");
    app_update_view(app);
}

static bool start_for_screen(struct app *app)
{
    if (!app->is_open)
        return start(app, FOR_SCENE, (struct worker_job){ &open_job, NULL });
    if (app->scene_key != app->key)
        return start(app, FOR_SCENE, order_scene(app));
    reach_goal(app);
    if (app_view(app)->need && start(app, FOR_VIEW, app_view(app)->need(app, app_view_state(app))))
        return true;
    app->proven_steps = app->undo.count;
    return false;
}

/* Work for later becomes work for now, or else gives way to any. */
static void review_work_ahead(struct app *app)
{
    struct worker_job wanted = search_need(app);
    if (app->view != VIEW_TOP && !wanted.type && app_view(app)->need)
        wanted = app_view(app)->need(app, app_view_state(app));
    bool gives_way = app->scene_key != app->key || app->cursor.goal.kind != GOAL_NONE ||
                     app->key_job.type || (wanted.type && app->view != VIEW_TOP);
    job_free(&wanted);
    if (gives_way)
        worker_cancel(app->worker);
    if (gives_way || app->view == VIEW_TOP)
        app->purpose = FOR_VIEW;
}

void schedule_ahead(struct app *app)
{
    if (worker_is_busy(app->worker) || app->scene_key != app->key ||
        app->resolved.query.shape.invert || app->ranked_scene == app->scene_number ||
        prompt_is_open(&app->prompt))
        return;
    app->ranked_scene = app->scene_number;
    start(app, FOR_LATER, app->views[VIEW_TOP].need(app, app->views[VIEW_TOP].state));
}

bool schedule_is_awaited(const struct app *app)
{
    return worker_is_busy(app->worker) && app->purpose != FOR_LATER;
}

void schedule_next(struct app *app)
{
    if (worker_is_busy(app->worker) && app->purpose == FOR_LATER)
        review_work_ahead(app);
    if (worker_is_busy(app->worker) || app->is_done)
        return;
    if (app->stalled_key != app->key && start_for_screen(app))
        return;
    if (start(app, FOR_SEARCH, search_need(app)))
        return;
    start(app, FOR_KEY, app->key_job);
    app->key_job = (struct worker_job){ 0 };
}

/* The screen cannot have what the query asks for. */
static void give_up(struct app *app, const struct error *error)
{
    if (!app->scene) {
        app->outcome = *error;
        app->is_done = true;
    } else if (app->undo.count > app->proven_steps && !prompt_is_open(&app->prompt)) {
        struct anchor anchor = app->cursor.anchor;
        while (app->undo.count > app->proven_steps)
            app_undo(app);
        /* The user may have moved about while waiting. */
        app->cursor.anchor = anchor;
        cursor_settle(&app->cursor, app->scene, false);
        app_update_view(app);
        app_say(app, STYLE_BAD, "%s", error->message);
    } else {
        app->stalled_key = app->key;
        buffer_truncate(&app->stall_cause, 0);
        buffer_add_text(&app->stall_cause, error->message);
    }
}

static void take_failure(struct app *app, const struct error *error)
{
    if (app->purpose == FOR_SCENE || app->purpose == FOR_VIEW) {
        give_up(app, error);
        return;
    }
    if (app->purpose == FOR_SEARCH)
        search_end(&app->search);
    app_say(app, STYLE_BAD, "%s", error->message);
}

/* Any pass over a file may meet damage, as when the file has shrunk since it was opened. */
static void adopt_warnings(struct app *app)
{
    const struct warnings *warnings = &app->worker->session.document->trace.warnings;
    warnings_add_all(&app->scene->warnings, warnings);
    warnings_announce(app, warnings, WARNING_PLAIN);
}

void schedule_collect(struct app *app)
{
    struct error error;
    struct worker_job job = worker_collect(app->worker, &error);
    if (error.kind == ERROR_NONE)
        job.type->finish(job.data, app);
    else if (error.kind != ERROR_CANCELLED && app->purpose != FOR_LATER)
        take_failure(app, &error);
    if (app->scene)
        adopt_warnings(app);
    job_free(&job);
}

bool schedule_cancel(struct app *app)
{
    if (!schedule_is_awaited(app) || progress_cancelled(&app->worker->progress))
        return false;
    worker_cancel(app->worker);
    job_free(&app->key_job);
    take_failure(app, &(struct error){ ERROR_CANCELLED, "cancelled" });
    return true;
}
