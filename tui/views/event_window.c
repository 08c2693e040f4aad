#include "tui/views/event_window.h"

enum { SCREENS_AROUND = 3 };

struct window_order {
    const char *key;
    struct event_list *events, *own_events; /* the second, if this job made the list */
    uint64_t count, cursor; /* for a new list, `cursor` starts as an event's number */
    uint64_t reach;
    struct event_window window;
    struct warnings warnings;
};

const struct event_line *event_window_line(const struct events_state *state, uint64_t row)
{
    const struct event_window *window = &state->window;
    bool is_inside = row >= window->first && row - window->first < window->lines.count;
    return is_inside && row < state->list.count ? &window->lines.items[row - window->first] : NULL;
}

static bool event_line_matches(const struct event_line *line, struct patterns *patterns)
{
    return patterns_match(patterns, line->name) || patterns_match(patterns, line->fields) ||
           patterns_match(patterns, line->provider) || patterns_match(patterns, line->process);
}

static struct event_line line_of(const struct event_row *row)
{
    return (struct event_line){ row->number,     row->time_ms,      row->pid,
                                row->tid,        row->process_name, row->type->provider_name,
                                row->type->name, row->fields };
}

static void keep_line(struct event_window *window, struct event_line line)
{
    line.process = arena_text(&window->arena, line.process);
    line.provider = arena_text(&window->arena, line.provider);
    line.name = arena_text(&window->arena, line.name);
    line.fields = arena_text(&window->arena, line.fields);
    ARRAY_PUSH(window->lines, line);
}

static void list_kinds(struct window_order *order)
{
    const struct event_tally *kinds;
    order->count = event_list_kinds(order->events, &kinds);
    order->cursor = 0;
    for (size_t i = 0; i < order->count; i++)
        keep_line(&order->window, (struct event_line){ .number = kinds[i].count,
                                                       .process = "",
                                                       .provider = kinds[i].type->provider_name,
                                                       .name = kinds[i].name,
                                                       .fields = "" });
}

static bool read_window(void *data, const struct work *work)
{
    struct window_order *order = data;
    if (!order->events) {
        order->events = order->own_events =
            event_list_new(work->document, &work->options->query, work->progress, work->error);
        if (!order->events)
            return false;
        order->cursor = event_list_row_of(order->events, order->cursor);
        warnings_add_all(&order->warnings, event_list_warnings(order->events));
    }
    if (work->options->display.count) {
        list_kinds(order);
        return true;
    }
    order->count = event_list_count(order->events);
    order->window.first = order->cursor - MIN(order->cursor, order->reach);
    for (uint64_t at = order->window.first; at < MIN(order->cursor + order->reach, order->count);
         at++) {
        if (!progress_update(work->progress, 0, work->error))
            return false;
        const struct event_row *row = event_list_row(order->events, at);
        if (!row)
            return FAIL(work->error, ERROR_INPUT, "the file no longer has the events it had");
        keep_line(&order->window, line_of(row));
    }
    return true;
}

static void free_window(struct event_window *window)
{
    ARRAY_FREE(window->lines);
    arena_free(&window->arena);
}

static void adopt_window(void *data, struct app *app)
{
    struct window_order *order = data;
    struct events_state *state = app->view_states[VIEW_EVENTS];
    struct event_window old = state->window;
    state->window = order->window;
    order->window = old;
    if (!order->own_events)
        return;
    order->own_events = state->events;
    state->events = order->events;
    state->key = order->key;
    state->is_counted = app->resolved.display.count;
    state->list.cursor = order->cursor;
    list_set_count(&state->list, order->count);
    warnings_free(&state->warnings);
    state->warnings = order->warnings;
    order->warnings = (struct warnings){ 0 };
}

static void release_order(void *data)
{
    struct window_order *order = data;
    free_window(&order->window);
    warnings_free(&order->warnings);
    if (order->own_events)
        event_list_free(order->own_events);
}

static const struct job_type window_job = { "reading events", read_window, adopt_window,
                                            release_order };

static bool covers_screen(const struct events_state *state)
{
    uint64_t cursor = state->list.cursor, screen = (uint64_t)LINES;
    return list_is_empty(&state->list) ||
           (event_window_line(state, cursor - MIN(cursor, screen)) &&
            event_window_line(state, MIN(cursor + screen, state->list.count - 1)));
}

struct worker_job event_window_need(struct app *app, void *context)
{
    const struct events_state *state = context;
    bool is_current = state->key == app->key;
    if (is_current && covers_screen(state))
        return (struct worker_job){ 0 };
    const struct event_line *line = event_window_line(state, state->list.cursor);
    struct window_order *order = allocate(1, sizeof *order);
    order->key = app->key;
    order->reach = SCREENS_AROUND * (uint64_t)LINES;
    order->events = is_current ? state->events : NULL;
    order->cursor = is_current ? state->list.cursor : line && !state->is_counted ? line->number : 0;
    return (struct worker_job){ &window_job, order };
}

void event_window_release(void *context)
{
    struct events_state *state = context;
    free_window(&state->window);
    warnings_free(&state->warnings);
    if (state->events)
        event_list_free(state->events);
}

/* A key's job waits for its turn, so it takes the list from the state only when it runs. */
struct quest {
    const struct events_state *state;
    const char *pattern;
    uint64_t row; /* where it starts, and then what it found, or NO_ROW */
    int step;
};

static bool scan_for_match(void *data, const struct work *work)
{
    struct quest *quest = data;
    struct patterns patterns = { 0 };
    uint64_t count = event_list_count(quest->state->events), at = quest->row;
    bool ok = patterns_add(&patterns, quest->pattern, work->error);
    progress_begin(work->progress, "searching", count);
    quest->row = NO_ROW;
    for (uint64_t tried = 0; ok && quest->row == NO_ROW && tried < count; tried++) {
        at = (at + (quest->step < 0 ? count - 1 : quest->step > 0 || tried > 0)) % count;
        const struct event_row *row = event_list_row(quest->state->events, at);
        struct event_line line = row ? line_of(row) : (struct event_line){ 0 };
        if (event_line_matches(&line, &patterns))
            quest->row = at;
        ok = progress_update(work->progress, tried, work->error);
    }
    ok = ok && patterns_ok(&patterns, work->error);
    patterns_free(&patterns);
    return ok;
}

static void go_to_match(void *data, struct app *app)
{
    const struct quest *quest = data;
    struct events_state *state = app->view_states[VIEW_EVENTS];
    if (quest->pattern != app->search.pattern)
        return;
    if (quest->row < state->list.count)
        list_jump(&state->list, quest->row);
    else
        app_say(app, STYLE_HOT, "No event matches %s.", quest->pattern);
}

static const struct job_type quest_job = { "searching", scan_for_match, go_to_match, NULL };

static bool kind_matches(void *context, uint64_t row)
{
    struct app *app = context;
    return event_line_matches(event_window_line(app_view_state(app), row), &app->search.patterns);
}

bool event_window_find(struct app *app, void *context, int step)
{
    struct events_state *state = context;
    if (state->is_counted || list_is_empty(&state->list))
        return list_find(&state->list, step, kind_matches, app);
    struct quest *quest = allocate(1, sizeof *quest);
    *quest = (struct quest){ state, app->search.pattern, state->list.cursor, step };
    search_run_scan(app, &quest_job, quest);
    return true;
}
