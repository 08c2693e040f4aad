#include "tui/tui.h"

#include "tui/app/dispatch.h"
#include "tui/app/header.h"
#include "tui/app/layout.h"
#include "tui/app/schedule.h"
#include "tui/app/typeahead.h"
#include "tui/terminal/rescue.h"

enum {
    QUICK_JOB_MS = 8, /* not worth a screen of its own */
    WAITING_KEY_TICK_MS = 20,
    PROGRESS_TICK_MS = 100,
};

struct loop {
    struct app *app;
    struct typeahead keys;
};

static void read_keys(struct loop *loop)
{
    struct press press;
    while (terminal_read(&press))
        if (press.key != KEY_RESIZE && press.key != KEY_UNKNOWN)
            typeahead_add(&loop->keys, loop->app, press);
}

/* Takes the keys that are due, and the results of quick jobs, so that one redraw shows them all. */
static void advance(struct loop *loop)
{
    struct app *app = loop->app;
    struct press press;
    while (!app->is_done) {
        schedule_next(app);
        if (typeahead_take(&loop->keys, app, &press))
            dispatch(app, press);
        else if (schedule_is_awaited(app) && worker_elapsed_ms(app->worker) < QUICK_JOB_MS &&
                 worker_wait(app->worker, QUICK_JOB_MS))
            schedule_collect(app);
        else
            break;
    }
}

static void await_news(struct loop *loop)
{
    struct app *app = loop->app;
    int tick_ms = typeahead_is_empty(&loop->keys) ? PROGRESS_TICK_MS : WAITING_KEY_TICK_MS;
    struct terminal_news news =
        terminal_wait(&app->terminal, schedule_is_held(app) ? NULL : app->worker->done,
                      schedule_is_awaited(app) ? tick_ms : schedule_rest_ms(app));
    if (news.ending_signal) {
        app->ending_signal = news.ending_signal;
        error_set(&app->outcome, ERROR_CANCELLED, "%s", news.ending_cause);
        app->is_done = true;
    }
    if (news.has_keys)
        read_keys(loop);
    if (news.is_woken)
        schedule_collect(app);
}

static void run_loop(struct loop *loop)
{
    for (advance(loop); !loop->app->is_done; advance(loop)) {
        /* The last screen stays up while a view catches up with a grown scene, so none flickers. */
        if (!loop->app->live.is_updating || header_shows_progress(loop->app))
            layout_draw(loop->app);
        schedule_ahead(loop->app);
        await_news(loop);
    }
    typeahead_free(&loop->keys);
}

static bool run_on_terminal(struct app *app, struct error *error)
{
    struct loop loop = { .app = app };
    bool ok = terminal_open(&app->terminal, !app->resolved.settings.no_mouse, error);
    if (ok) {
        app->look = look_for(&app->resolved);
        run_loop(&loop);
        terminal_close(&app->terminal);
        *error = app->outcome;
        ok = error->kind == ERROR_NONE;
    }
    return ok;
}

bool tui_run(const char *path, const struct options *options, const struct config *config,
             const struct warnings *notes, int *ending_signal, struct error *error)
{
    struct worker *worker = worker_new(path, error);
    if (!worker)
        return false;
    struct app *app = allocate(1, sizeof *app);
    app->path = path;
    app->config = config;
    app->notes = notes;
    app->worker = worker;

    bool ok = app_init(app, options, error) && run_on_terminal(app, error);
    *ending_signal = app->ending_signal;
    /* A job that is stuck keeps all it may touch, until the process ends. */
    if (worker_stop(worker)) {
        app_free(app);
        free(app);
        worker_free(worker);
    }
    return ok; // NOLINT(clang-analyzer-unix.Malloc)
}

void tui_abandon(void)
{
    rescue_terminal();
}
