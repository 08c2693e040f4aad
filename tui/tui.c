/* The key loop, which reads keys, acts on those that are due, and redraws. */
#include "tui/tui.h"

#include "os/path.h"
#include "tui/app/app.h"
#include "tui/app/dispatch.h"
#include "tui/app/layout.h"
#include "tui/app/schedule.h"
#include "tui/app/start.h"
#include "tui/terminal/rescue.h"

/*
 * Keys that have been read and not yet acted on. A key that is typed ahead means the screen that
 * the keys before it lead to, so it waits until the worker has made that screen.
 */
struct typeahead {
    ARRAY(struct press) presses;
    size_t taken;
    double watched_ms; /* how long the work in hand had run when the first was pressed */
};

static bool typeahead_is_empty(const struct typeahead *keys)
{
    return keys->taken == keys->presses.count;
}

enum {
    NOTICED_AFTER_MS = 500, /* by then the user has seen that work is going on */
    BEFORE_ESCAPE_MS = 30, /* work that is as quick as this is not what Esc is meant for */
    QUICK_JOB_MS = 8, /* not worth a screen of its own */
    WAITING_KEY_TICK_MS = 20,
    PROGRESS_TICK_MS = 100,
};

static enum action action_at(const struct typeahead *keys, size_t index)
{
    return action_of_key(KEYS_BROWSING, keys->presses.items[index].key);
}

static bool is_way_out(enum action action)
{
    return action == ACTION_CANCEL || action == ACTION_QUIT || action == ACTION_LIST;
}

static bool may_open_something(enum action action)
{
    static const bool opens[ACTION_COUNT] = {
        [ACTION_SEARCH] = true,          [ACTION_SEARCH_FRAME] = true,
        [ACTION_FILTER] = true,          [ACTION_ENTER] = true,
        [ACTION_DETAILS] = true,         [ACTION_PICK_SOURCE] = true,
        [ACTION_PICK_PROCESS] = true,    [ACTION_PICK_TIME] = true,
        [ACTION_PICK_PRESET] = true,     [ACTION_WARNINGS] = true,
        [ACTION_WRITE] = true,           [ACTION_HELP] = true,
        [ACTION_COPY_STACK] = true,      [ACTION_COPY_COMMAND] = true,
        [ACTION_SOURCE] = true,          [ACTION_PICK_TABLE] = true,
        [ACTION_NEXT_HEAVY_LINE] = true, [ACTION_PREVIOUS_HEAVY_LINE] = true,
    };
    return opens[action];
}

/*
 * Returns whether the last key is an Esc or a q that gives up on the work, and so on the keys that
 * wait for it. After a key that opens a prompt or a pane, it belongs there instead.
 */
static bool ends_in_giving_up(const struct typeahead *keys)
{
    size_t last = keys->presses.count - 1;
    bool is_inside = false;
    for (size_t i = keys->taken; i < last; i++)
        is_inside = action_at(keys, i) != ACTION_CANCEL &&
                    (is_inside || may_open_something(action_at(keys, i)));
    return !is_inside && is_way_out(action_at(keys, last));
}

static double work_age_ms(const struct app *app)
{
    return layout_shows_progress(app) ? worker_elapsed_ms(app->worker) : 0;
}

static void typeahead_add(struct typeahead *keys, const struct app *app, struct press press)
{
    if (typeahead_is_empty(keys)) {
        keys->taken = keys->presses.count = 0;
        keys->watched_ms = work_age_ms(app);
    }
    ARRAY_PUSH(keys->presses, press);
}

/* These mean the same whatever the work in hand comes to. */
static bool needs_no_rows(enum action action)
{
    return action == ACTION_FILTER || action == ACTION_REDRAW || action == ACTION_MOUSE ||
           action == ACTION_UNDO || action == ACTION_PAUSE || action == ACTION_DUTY;
}

static bool leaves_view(enum action action)
{
    return action == ACTION_VIEW || action == ACTION_NEXT_VIEW || action == ACTION_PREVIOUS_VIEW ||
           action == ACTION_HELP;
}

static bool next_key_waits(struct typeahead *keys, const struct app *app)
{
    enum action action = action_at(keys, keys->taken);
    if (!schedule_is_awaited(app) || prompt_is_open(&app->prompt))
        return false;
    if (action == ACTION_CANCEL)
        return worker_elapsed_ms(app->worker) < BEFORE_ESCAPE_MS;
    if ((action == ACTION_QUIT || action == ACTION_LIST) && app->purpose != FOR_KEY)
        return false;
    if (!app->scene)
        return true;
    if (needs_no_rows(action))
        return false;
    /* Whoever sees the progress may go on with the rows that are there meanwhile. */
    keys->watched_ms = MIN(keys->watched_ms, work_age_ms(app));
    bool is_move = action >= ACTION_DOWN && action <= ACTION_HOT_PATH;
    return keys->watched_ms <= (is_move ? 0 : NOTICED_AFTER_MS) ||
           (app->purpose == FOR_VIEW && !app->pane && !leaves_view(action));
}

/* Returns false while no key is due. */
static bool typeahead_take(struct typeahead *keys, const struct app *app, struct press *press)
{
    if (typeahead_is_empty(keys))
        return false;
    if (next_key_waits(keys, app)) {
        /* A q that follows `w` at once must let the file be written. */
        bool spares_key_job =
            app->purpose == FOR_KEY && ARRAY_LAST(keys->presses).key != KEY_ESCAPE;
        if (!layout_shows_progress(app) || spares_key_job || !ends_in_giving_up(keys))
            return false;
        keys->taken = keys->presses.count - 1;
    }
    *press = keys->presses.items[keys->taken++];
    return true;
}

static void read_keys(struct app *app, struct typeahead *keys)
{
    struct press press;
    while (terminal_read(&press))
        if (press.key != KEY_RESIZE && press.key != KEY_UNKNOWN)
            typeahead_add(keys, app, press);
}

/* Takes the keys that are due, and the results of quick jobs, so that one redraw shows them all. */
static void advance(struct app *app, struct typeahead *keys)
{
    struct press press;
    while (!app->is_done) {
        schedule_next(app);
        if (resume_advance(app))
            continue;
        if (typeahead_take(keys, app, &press))
            dispatch(app, press);
        else if (schedule_is_awaited(app) && worker_elapsed_ms(app->worker) < QUICK_JOB_MS &&
                 worker_wait(app->worker, QUICK_JOB_MS))
            schedule_collect(app);
        else
            break;
    }
}

static void await_news(struct app *app, struct typeahead *keys)
{
    int tick_ms = typeahead_is_empty(keys) ? PROGRESS_TICK_MS : WAITING_KEY_TICK_MS;
    struct terminal_news news =
        terminal_wait(&app->terminal, schedule_wakeup(app),
                      schedule_is_awaited(app) ? tick_ms : schedule_rest_ms(app));
    if (news.ending_signal) {
        app->ending_signal = news.ending_signal;
        error_set(&app->outcome, ERROR_CANCELLED, "%s", news.ending_cause);
        app->is_done = true;
    }
    if (news.has_keys)
        read_keys(app, keys);
    if (news.is_woken && worker_is_busy(app->worker))
        schedule_collect(app);
}

static void run_loop(struct app *app)
{
    struct typeahead keys = { 0 };
    read_keys(app, &keys);
    for (advance(app, &keys); !app->is_done; advance(app, &keys)) {
        /* The last screen stays up while a view catches up with a grown scene, so none flickers. */
        if (!app->live.is_updating || layout_shows_progress(app))
            layout_draw(app);
        schedule_ahead(app);
        await_news(app, &keys);
    }
    /* The keys that follow the one that left are for the list. Curses takes them last first. */
    for (size_t i = keys.presses.count; app->outcome.kind == ERROR_NONE && i-- > keys.taken;)
        if (keys.presses.items[i].key <= KEY_MAX)
            ungetch(keys.presses.items[i].key);
    ARRAY_FREE(keys.presses);
}

/* The list and the traces that are opened from it share one terminal, so that nothing flickers. */
struct tour {
    struct arena *arena;
    const struct viewing *viewing;
    struct terminal terminal;
    bool has_terminal;
    struct options resolved; /* for the list */
    struct start *list; /* NULL until there is one */
    int ending_signal;
};

static bool take_terminal(struct tour *tour, struct error *error)
{
    if (!tour->has_terminal)
        tour->has_terminal =
            terminal_open(&tour->terminal, !tour->resolved.settings.no_mouse, error);
    return tour->has_terminal;
}

static void give_terminal_back(struct tour *tour)
{
    if (tour->has_terminal)
        terminal_close(&tour->terminal);
    tour->has_terminal = false;
}

static bool run_on_terminal(struct tour *tour, struct app *app, struct error *error)
{
    if (!take_terminal(tour, error))
        return false;
    app->terminal = tour->terminal;
    app->look = look_for(&app->resolved);
    prompt_load_history(&app->prompt);
    resume_load(app);
    run_loop(app);
    resume_save(app);
    tour->terminal = app->terminal;
    tour->ending_signal = app->ending_signal;
    *error = app->outcome;
    return error->kind == ERROR_NONE;
}

/* Shows the file at `path`, or the process of --pid, until the user leaves it. */
static bool view(struct tour *tour, const char *path, const struct options *options,
                 enum way_out *way_out, struct error *error)
{
    struct attachment *attachment = NULL;
    *way_out = OUT_TO_SHELL;
    if (options->settings.pid.is_set) {
        /* Attaching must come before any thread, and the terminal has one. */
        give_terminal_back(tour);
        if (!(attachment = attachment_open(tour->arena, options, error)))
            return false;
        path = attachment->target.label;
    }
    struct worker *worker = worker_new(path, error);
    if (!worker) {
        attachment_close(attachment);
        return false;
    }
    struct app *app = allocate(1, sizeof *app);
    app->path = path;
    app->attachment = attachment;
    worker->session.is_of_process = attachment != NULL;
    worker->session.refiner_setup = tour->viewing->refiner_setup;
    app->config = tour->viewing->config;
    app->notes = tour->viewing->notes;
    app->worker = worker;
    app->is_from_list = tour->list != NULL;

    bool ok = app_init(app, options, error) && run_on_terminal(tour, app, error);
    *way_out = app->way_out;
    /* Stopping the work may take a moment, which is better spent in sight of the shell. */
    if (tour->ending_signal || (!tour->list && *way_out == OUT_TO_SHELL))
        give_terminal_back(tour);
    /* A job that is stuck keeps all it may touch, until the process ends. */
    if (worker_stop(worker)) {
        app_free(app);
        free(app);
        worker_free(worker);
        attachment_close(attachment);
    }
    return ok; // NOLINT(clang-analyzer-unix.Malloc)
}

/* What cannot be opened is told of on the list, and whoever cancels the opening is back there. */
static bool browse_list(struct tour *tour, struct error *error)
{
    for (struct start_choice choice;;) {
        if (!take_terminal(tour, error) ||
            !start_choose(tour->list, &tour->terminal, &choice, &tour->ending_signal, error))
            return false;
        if (!choice.path && !choice.pid)
            return true;

        struct options options = *tour->viewing->options;
        enum way_out way_out;
        options.settings.follow = false;
        options.settings.baseline = choice.baseline;
        options.settings.pid = (struct optional){ choice.pid != 0, (double)choice.pid };
        if (!view(tour, choice.path, &options, &way_out, error) && error->kind != ERROR_CANCELLED)
            start_complain(tour->list, error->message);
        if (tour->ending_signal)
            return false;
        if (way_out == OUT_AS_BASELINE)
            start_take_baseline(tour->list);
    }
}

/* A trace that was opened by its name has the list of its folder. */
static bool list_folder_of(struct tour *tour, const char *path, struct error *error)
{
    struct bytes folder = bytes_of(path, (size_t)(path_last_part(path) - path));
    const char **listed = arena_allocate(tour->arena, 1, sizeof *listed);
    *listed = folder.size ? arena_copy(tour->arena, folder) : ".";
    tour->list = start_new(tour->arena, (struct texts){ listed, 1 }, &tour->resolved, error);
    return tour->list != NULL;
}

static bool run_tour(struct tour *tour, struct error *error)
{
    const struct viewing *viewing = tour->viewing;
    enum way_out way_out;
    if (!viewing->path && !viewing->options->settings.pid.is_set)
        return (tour->list = start_new(tour->arena, viewing->listed, &tour->resolved, error)) &&
               browse_list(tour, error);

    if (!view(tour, viewing->path, viewing->options, &way_out, error))
        return false;
    if (way_out == OUT_TO_SHELL)
        return true;
    if (!list_folder_of(tour, viewing->path, error))
        return false;
    if (start_go_to(tour->list, viewing->path) && way_out == OUT_AS_BASELINE)
        start_take_baseline(tour->list);
    return browse_list(tour, error);
}

bool tui_run(struct arena *arena, const struct viewing *viewing, int *ending_signal,
             struct error *error)
{
    struct tour tour = { .arena = arena, .viewing = viewing };
    bool ok = config_resolve(viewing->config, arena, viewing->options, &tour.resolved, error) &&
              run_tour(&tour, error);
    give_terminal_back(&tour);
    start_free(tour.list);
    *ending_signal = tour.ending_signal;
    return ok;
}

void tui_abandon(void)
{
    rescue_terminal();
}
