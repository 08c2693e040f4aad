#include "tui/app/typeahead.h"

#include "tui/app/header.h"
#include "tui/app/schedule.h"

enum {
    NOTICED_AFTER_MS = 500, /* by then the user has seen that work is going on */
    BEFORE_ESCAPE_MS = 30, /* work that is as quick as this is not what Esc is meant for */
};

static enum action action_at(const struct typeahead *keys, size_t index)
{
    return action_of_key(KEYS_BROWSING, keys->presses.items[index].key);
}

static bool is_way_out(enum action action)
{
    return action == ACTION_CANCEL || action == ACTION_QUIT;
}

static bool may_open_something(enum action action)
{
    static const bool opens[ACTION_COUNT] = {
        [ACTION_SEARCH] = true,       [ACTION_SEARCH_FRAME] = true, [ACTION_FILTER] = true,
        [ACTION_ENTER] = true,        [ACTION_DETAILS] = true,      [ACTION_PICK_SOURCE] = true,
        [ACTION_PICK_PROCESS] = true, [ACTION_PICK_TIME] = true,    [ACTION_PICK_PRESET] = true,
        [ACTION_WARNINGS] = true,     [ACTION_WRITE] = true,        [ACTION_HELP] = true,
        [ACTION_COPY_STACK] = true,   [ACTION_COPY_COMMAND] = true,
    };
    return opens[action];
}

/*
 * Whether the last key is an Esc or a q that gives up on the work, and so on the keys that wait for
 * it. After a key that opens a prompt or a pane, it belongs there instead.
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
    return header_shows_progress(app) ? worker_elapsed_ms(app->worker) : 0;
}

void typeahead_add(struct typeahead *keys, const struct app *app, struct press press)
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
           action == ACTION_UNDO || action == ACTION_PAUSE;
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
    if (action == ACTION_QUIT && app->purpose != FOR_KEY)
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

bool typeahead_take(struct typeahead *keys, const struct app *app, struct press *press)
{
    if (typeahead_is_empty(keys))
        return false;
    if (next_key_waits(keys, app)) {
        /* A q that follows `w` at once must let the file be written. */
        bool spares_key_job =
            app->purpose == FOR_KEY && ARRAY_LAST(keys->presses).key != KEY_ESCAPE;
        if (!header_shows_progress(app) || spares_key_job || !ends_in_giving_up(keys))
            return false;
        keys->taken = keys->presses.count - 1;
    }
    *press = keys->presses.items[keys->taken++];
    return true;
}

void typeahead_free(struct typeahead *keys)
{
    ARRAY_FREE(keys->presses);
}
