#include "tui/app/schedule.h"

#include "os/clock.h"
#include "query/hot_path.h"
#include "tui/app/partial.h"
#include "tui/panes/panes.h"

#include <math.h>

/* Figures that change more often than this cannot be read. */
enum { SHORTEST_REST_MS = 300 };
/* A partial screen shows this often how far the reading is. */
enum { PARTIAL_TICK_MS = 100 };

struct opening {
    bool follows, may_be_partial;
};

static bool open_file(void *data, const struct work *work)
{
    const struct source_choice *wanted = &work->options->query.selection.source;
    struct session *session = work->session;
    struct open_file *file = &session->files.items[0];
    if (((struct opening *)data)->may_be_partial &&
        (session->refiner = refiner_start(session->refiner_setup, file->path, wanted,
                                          &file->document, work->progress)))
        return refiner_await(session->refiner, AWAIT_ENOUGH, work->progress, work->error);
    if (!((struct opening *)data)->follows)
        return (file->document = document_open(file->path, wanted, work->progress, work->error));
    file->document = document_follow(file->path, FOLLOW_TO_VIEW, work->progress, work->error);
    return file->document &&
           document_await_start(file->document, wanted, work->progress, work->error);
}

static void note_generation(struct app *app)
{
    const struct document *document = worker_document(app->worker);
    app->live.generation = document->generation;
    if (document->has_ended && app->live.state != LIVE_OFF)
        app->live.state = LIVE_ENDED;
}

static void note_open(void *data, struct app *app)
{
    (void)data;
    app->is_open = true;
    note_generation(app);
}

static const struct job_type open_job = { "opening", open_file, note_open, NULL };

static struct worker_job order_opening(struct app *app)
{
    if (app->attachment)
        return attachment_order_advance(app);
    struct opening *opening = allocate(1, sizeof *opening);
    opening->follows = app->live.state != LIVE_OFF;
    opening->may_be_partial = partial_may_open(app);
    return (struct worker_job){ &open_job, opening };
}

/* An advance cannot be given up halfway. Its failure, which `data` takes, ends the viewer. */
static bool advance_file(void *data, const struct work *work)
{
    *work->is_final = true;
    if (document_advance(work->document, &work->options->query.selection.source, NULL, data))
        *(struct error *)data = (struct error){ 0 };
    return true;
}

static void note_advance(void *data, struct app *app)
{
    const struct error *failure = data;
    if (failure->kind != ERROR_NONE) {
        app->outcome = *failure;
        app->is_done = true;
    }
    note_generation(app);
}

static const struct job_type advance_job = { "reading", advance_file, note_advance, NULL };

struct scene_order {
    const char *key;
    int columns;
    ARRAY(uint64_t) opened_calls;
    struct scene *scene;
};

static bool fill_order(struct scene_order *order, const struct work *work)
{
    order->scene =
        scene_make(work, order->opened_calls.items, order->opened_calls.count, order->columns);
    return order->scene != NULL;
}

/* That an excerpt has no stacks for a query is no answer, so the whole file is asked then. */
static bool make_scene(void *data, const struct work *work)
{
    struct scene_order *order = data;
    if (!document_is_excerpt(work->document))
        return fill_order(order, work);
    if (partial_can_answer(work->options) &&
        document_excerpt_serves(work->document, &work->options->query.selection.source)) {
        if (!fill_order(order, work) || order->scene->tree->count > 1)
            return order->scene != NULL;
        scene_free(order->scene);
        order->scene = NULL;
    }
    struct work whole = *work;
    if (!refiner_await(work->session->refiner, AWAIT_WHOLE, work->progress, work->error))
        return false;
    whole.document = work->session->files.items[0].document;
    return fill_order(order, &whole);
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
    bool is_finer =
        scene_is_partial(app->scene) && app->scene->generation != order->scene->generation;
    bool is_first = !app->scene || (is_finer && partial_starts_over(app));
    bool is_new_source =
        is_first || strcmp(app->scene->result->source, order->scene->result->source) != 0;
    bool is_update =
        app->scene && app->scene_key == order->key && !is_new_source && app->scene->tree->count > 1;
    /* The first stacks of a growing file open on their hot path. */
    if (app->scene && app->scene_key == order->key && !is_update)
        app->cursor.goal = (struct goal){ .kind = GOAL_HOT_PATH };
    app->live.is_updating = is_update;
    app->cursor.stays_in_pool =
        is_update && app->view == VIEW_TREE && app->cursor.node != 0 &&
        foldout_row_showing(&app->scene->foldout, app->cursor.node) != app->cursor.node;
    if (order->scene->best_match && order->opened_calls.count == 0 && !is_update)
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
    if (is_update)
        cursor_keep(&app->cursor, app->scene);
    else
        cursor_settle(&app->cursor, app->scene, has_new_paths);
    app_update_view(app);
    app->cursor.stays_in_pool = false;
    warnings_announce(app, &app->scene->warnings,
                      is_new_source || is_finer ? WARNING_NOTE : WARNING_PLAIN);
    if (is_first && scene_is_partial(app->scene))
        partial_explain(app);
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
    app->served_view = NULL;
    worker_start(app->worker, job, &app->resolved);
    return true;
}

static bool start_for_view(struct app *app, enum job_purpose purpose, struct view *view)
{
    if (!view->need || !start(app, purpose, view->need(app, view->state)))
        return false;
    app->served_view = view;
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
        return start(app, FOR_SCENE, order_opening(app));
    if (app->scene_key != app->key)
        return start(app, FOR_SCENE, order_scene(app));
    if (partial_is_not_enough(app) && document_is_excerpt(worker_document(app->worker)))
        return start(app,
                     partial_hides_view(app) || app->resume.awaited_key == app->key ? FOR_VIEW
                                                                                    : FOR_KEY,
                     partial_order_whole());
    if (app->scene->generation != app->live.generation)
        return start(app, FOR_GROWTH, order_scene(app));
    reach_goal(app);
    if (start_for_view(app, FOR_VIEW, &app->views[app->view]))
        return true;
    app->proven_steps = app->undo.count;
    return false;
}

/* Returns whether the user has asked for something that needs the worker, apart from the view. */
static bool has_other_wishes(struct app *app)
{
    struct worker_job search = search_need(app);
    bool searches = search.type != NULL;
    job_free(&search);
    return searches || app->scene_key != app->key || app->cursor.goal.kind != GOAL_NONE ||
           app->key_job.type;
}

static bool view_lacks_rows(struct app *app)
{
    if (!app_view(app)->need)
        return false;
    struct worker_job job = app_view(app)->need(app, app_view_state(app));
    bool lacks = job.type != NULL;
    job_free(&job);
    return lacks;
}

/* Work for later becomes work for now, or else gives way to any. Growth cannot give way. */
static void review_work_ahead(struct app *app)
{
    if (!worker_is_busy(app->worker))
        return;
    if (app->purpose == FOR_GROWTH &&
        (partial_is_not_enough(app) || has_other_wishes(app) || view_lacks_rows(app)))
        app->purpose = FOR_SCENE;
    if (app->purpose == FOR_BANNER && app->banner.goes_to_evidence) {
        app->purpose = FOR_KEY;
    } else if ((app->purpose == FOR_BANNER || app->purpose == FOR_SIDE) &&
               (has_other_wishes(app) || view_lacks_rows(app) || app->banner.goes_to_evidence)) {
        worker_cancel(app->worker);
        app->purpose = FOR_VIEW;
    }
    if (app->purpose != FOR_LATER)
        return;
    bool gives_way = has_other_wishes(app) || app->banner.goes_to_evidence ||
                     (app->view != VIEW_TOP && view_lacks_rows(app));
    if (gives_way)
        worker_cancel(app->worker);
    if (gives_way || app->view == VIEW_TOP)
        app->purpose = FOR_VIEW;
}

/*
 * A new scene would close such a pane, move the times of a range that is being picked, and change
 * what is about to be written.
 */
static bool needs_present_scene(const struct app *app)
{
    return (app->pane && app->pane->is_of_scene) || app->time_bar.is_picking ||
           (prompt_is_open(&app->prompt) && app->prompt.type->kind == PROMPT_FILE);
}

const struct wakeup *schedule_wakeup(const struct app *app)
{
    if (worker_is_busy(app->worker))
        return app->purpose == FOR_GROWTH && needs_present_scene(app) ? NULL : app->worker->done;
    return app->is_open && document_is_excerpt(worker_document(app->worker)) &&
                   !needs_present_scene(app)
               ? refiner_done(app->worker->session.refiner)
               : NULL;
}

static bool can_advance(const struct app *app)
{
    return (app->live.state == LIVE_FOLLOWING || attachment_is_outdated(app->attachment)) &&
           !worker_is_busy(app->worker) && app->scene && app->stalled_key != app->key &&
           !needs_present_scene(app);
}

static bool can_work_ahead(const struct app *app)
{
    return !worker_is_busy(app->worker) && app->scene_key == app->key;
}

int schedule_rest_ms(const struct app *app)
{
    int side = can_work_ahead(app) ? side_rest_ms(&app->side) : -1;
    if (scene_is_partial(app->scene))
        return side < 0 ? PARTIAL_TICK_MS : MIN(side, PARTIAL_TICK_MS);
    if (!can_advance(app))
        return side;
    int growth = (int)fmax(ceil(app->live.due_ms - steady_clock_ms()), 0);
    return side < 0 ? growth : MIN(side, growth);
}

static void advance_if_due(struct app *app)
{
    struct live *live = &app->live;
    /* The time for which the user has held the screen still is no work to rest from. */
    if (live->state != LIVE_FOLLOWING || needs_present_scene(app) || app->stalled_key == app->key ||
        attachment_is_outdated(app->attachment))
        live->due_ms = 0;
    if (!can_advance(app))
        return;
    if (isnan(live->due_ms))
        live->due_ms = steady_clock_ms() +
                       fmax(SHORTEST_REST_MS,
                            app->attachment ? attachment_pause_ms(app->attachment)
                                            : document_pause_ms(worker_document(app->worker)));
    if (steady_clock_ms() < live->due_ms)
        return;
    live->due_ms = NAN;
    start(app, FOR_GROWTH,
          app->attachment ? attachment_order_advance(app)
                          : (struct worker_job){ &advance_job, allocate(1, sizeof(struct error)) });
}

void schedule_toggle_pause(struct app *app)
{
    if (app->live.state == LIVE_OFF)
        app_say(app, STYLE_HOT,
                "There is nothing to pause; --follow keeps up with a growing file.");
    else if (app->live.state == LIVE_ENDED)
        app_say(app, STYLE_HOT, "There is nothing to pause, since the recording has ended.");
    else
        app->live.state = app->live.state == LIVE_PAUSED ? LIVE_FOLLOWING : LIVE_PAUSED;
}

void schedule_ahead(struct app *app)
{
    advance_if_due(app);
    if (!can_work_ahead(app) || start(app, FOR_SIDE, side_need(app)) ||
        start(app, FOR_BANNER, banner_need(app)) || app->live.state == LIVE_FOLLOWING ||
        app->resolved.query.shape.invert || app->ranked_scene == app->scene_number ||
        prompt_is_open(&app->prompt) || scene_is_partial(app->scene))
        return;
    app->ranked_scene = app->scene_number;
    start_for_view(app, FOR_LATER, &app->views[VIEW_TOP]);
}

bool schedule_is_awaited(const struct app *app)
{
    return worker_is_busy(app->worker) && app->purpose < FOR_BANNER;
}

static void start_next(struct app *app)
{
    bool is_stalled = app->stalled_key == app->key;
    if ((!is_stalled && start_for_screen(app)) || start(app, FOR_SEARCH, search_need(app)))
        return;
    app->live.is_updating = false;
    /* A stalled view may hold rows of an earlier generation, which a job must not look up. */
    if (is_stalled && (app->live.generation > 1 || scene_is_partial(app->scene)))
        job_free(&app->key_job);
    if (!start(app, FOR_KEY, app->key_job) && app->banner.goes_to_evidence)
        start(app, FOR_KEY, banner_need(app));
    app->key_job = (struct worker_job){ 0 };
}

void schedule_next(struct app *app)
{
    if (!worker_is_busy(app->worker))
        partial_advance(app, !needs_present_scene(app));
    if (!worker_is_busy(app->worker) && !app->is_done)
        start_next(app);
    review_work_ahead(app);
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
    if (app->purpose == FOR_SCENE || app->purpose == FOR_VIEW || app->purpose == FOR_GROWTH) {
        give_up(app, error);
        return;
    }
    if (app->purpose == FOR_SEARCH)
        search_end(&app->search);
    /* The search for findings is not tried again unasked. */
    if (app->purpose == FOR_BANNER || app->banner.goes_to_evidence)
        app->banner.key = NULL;
    app_say(app, STYLE_BAD, "%s", error->message);
}

/* Any pass over a file may meet damage, as when the file has shrunk since it was opened. */
static void adopt_warnings(struct app *app)
{
    const struct warnings *warnings = &worker_document(app->worker)->trace.warnings;
    warnings_add_all(&app->scene->warnings, warnings);
    warnings_announce(app, warnings, WARNING_PLAIN);
}

void schedule_collect(struct app *app)
{
    struct error error;
    struct worker_job job = worker_collect(app->worker, &error);
    if (error.kind == ERROR_NONE && app->served_view)
        app->served_view->generation = app->scene->generation;
    if (error.kind == ERROR_NONE)
        job.type->finish(job.data, app);
    else if (error.kind != ERROR_CANCELLED && app->purpose != FOR_LATER)
        take_failure(app, &error);
    if (app->scene && !scene_is_partial(app->scene))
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
