#include "tui/app/partial.h"

bool partial_can_answer(const struct options *options)
{
    return !options->settings.baseline && !query_has_spans(&options->query.selection);
}

static bool is_view_of_tree(const struct app *app)
{
    return app->view <= VIEW_FLAME;
}

bool partial_hides_view(const struct app *app)
{
    return scene_is_partial(app->scene) && !is_view_of_tree(app);
}

bool partial_is_not_enough(const struct app *app)
{
    return scene_is_partial(app->scene) &&
           (!is_view_of_tree(app) || app->resume.awaited_key == app->key ||
            (app->key_job.type && !app->key_job_may_be_partial) ||
            (app->banner.goes_to_evidence && app->banner.key == app->key));
}

/* An excerpt may lack the frame that the user has named. */
bool partial_may_open(const struct app *app)
{
    return app->live.state == LIVE_OFF && partial_can_answer(&app->resolved) &&
           is_view_of_tree(app) && app->cursor.goal.kind == GOAL_HOT_PATH;
}

static bool await_whole(void *data, const struct work *work)
{
    (void)data;
    return refiner_await(work->session->refiner, AWAIT_WHOLE, work->progress, work->error);
}

static void note_whole(void *data, struct app *app)
{
    (void)data;
    partial_advance(app, false);
}

static const struct job_type whole_job = { "reading", await_whole, note_whole, NULL };

struct worker_job partial_order_whole(void)
{
    return (struct worker_job){ &whole_job, NULL };
}

void partial_advance(struct app *app, bool may_go_on)
{
    struct refiner *refiner = app->worker->session.refiner;
    if (!refiner)
        return;
    app->is_done |= may_go_on && !refiner_advance(refiner, &app->outcome);
    app->live.generation = worker_document(app->worker)->generation;
    if (app->scene && app->scene->generation == app->live.generation)
        refiner_close_earlier(refiner);
}

bool partial_starts_over(struct app *app)
{
    /* What was said of the partial screen no longer holds. */
    if (app->message_style != STYLE_BAD)
        buffer_truncate(&app->message, 0);
    if (!resume_forget_first(app))
        return false;
    places_forget_folds(&app->cursor.places);
    app->cursor.anchor = (struct anchor){ 0 };
    app->cursor.goal = (struct goal){ .kind = GOAL_HOT_PATH };
    view_close(&app->views[app->view]);
    app->views[app->view] = view_open(app->view);
    return true;
}

void partial_add_share(struct buffer *out, const struct scene *scene)
{
    double percent = 100 * scene->excerpt.share;
    buffer_format(out, "%s%%", number_grouped(percent, (percent < 10) + (percent < 0.1)).text);
}

void partial_explain(struct app *app)
{
    struct buffer share = { 0 };
    if (app->message.size > 0)
        return;
    partial_add_share(&share, app->scene);
    app_say(app, STYLE_HOT,
            app->scene->excerpt.is_of_end
                ? "Until all is read, the figures are of the last %s of the file."
                : "Until all is read, the figures are of %s of the file, from all over it.",
            buffer_text(&share));
    buffer_free(&share);
}

bool partial_forbids(struct app *app, const char *doing)
{
    if (scene_is_partial(app->scene))
        app_say(app, STYLE_HOT, "This screen is partial; %s once the whole file is read.", doing);
    return scene_is_partial(app->scene);
}
