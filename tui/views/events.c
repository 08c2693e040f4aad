/* The Events view: the raw events in time order, or how many there are of each kind. */
#include "tui/commands/filter.h"
#include "tui/panes/event.h"
#include "tui/views/event_window.h"
#include "tui/views/rows.h"

#include <inttypes.h>

enum { COUNT_WIDTH = 10, PROCESS_WIDTH = 10, THREAD_WIDTH = 6 };

static int time_width(const struct app *app)
{
    return (int)MAX(strlen(number_grouped(app->scene->end_ms, 3).text), strlen("Time ms"));
}

static int process_width(void)
{
    return COLS >= WIDE_SCREEN ? 2 * PROCESS_WIDTH : PROCESS_WIDTH;
}

static void draw_event(struct app *app, struct line *line, const struct event_line *event)
{
    line_figure(line, STYLE_PLAIN, time_width(app), number_grouped(event->time_ms, 3).text);
    if (COLS >= NARROW_SCREEN) {
        struct line process = line_field(line, process_width());
        line_put(&process, search_style(app, event->process, STYLE_PLAIN), event->process);
        if (event->pid != NO_ID && (!*event->process || COLS >= WIDE_SCREEN))
            line_format(&process, STYLE_FAINT, *event->process ? " (%" PRId64 ")" : "%" PRId64,
                        event->pid);
    }
    line_figure(line, STYLE_FAINT, THREAD_WIDTH,
                event->tid == NO_ID ? "" : number_plain((double)event->tid, 0).text);
    line_put(line, search_style(app, event->name, STYLE_ACCENT), event->name);
    line_put(line, STYLE_PLAIN, "  ");
    struct line fields = *line;
    /* Long fields stay out of the cursor's bar, or each move would send them twice more. */
    fields.is_selected &= COLS < WIDE_SCREEN;
    line_put(&fields, search_style(app, event->fields, STYLE_PLAIN), event->fields);
    line->column = fields.is_selected ? fields.column : line->end;
}

static void draw_row(void *context, struct line *line, uint64_t row)
{
    struct app *app = context;
    const struct events_state *state = app_view_state(app);
    const struct event_line *event = event_window_line(state, row);
    if (!event)
        return;
    if (!state->is_counted) {
        draw_event(app, line, event);
        return;
    }
    line_figure(line, STYLE_PLAIN, COUNT_WIDTH, number_grouped((double)event->number, 0).text);
    line_put(line, search_style(app, event->name, STYLE_ACCENT), event->name);
    line_format(line, search_style(app, event->provider, STYLE_FAINT), "  %s", event->provider);
}

static void draw_titles(const struct app *app, const struct events_state *state, struct line *line)
{
    line_put_last(line, STYLE_FAINT, " ");
    line_put_last(line, STYLE_FAINT, number_grouped((double)state->list.count, 0).text);
    line_put_last(line, STYLE_FAINT, state->is_counted ? " kinds: " : " events: ");
    if (state->is_counted) {
        line_figure(line, STYLE_FAINT, COUNT_WIDTH + 1, "Count");
        line_put(line, STYLE_FAINT, "Event and provider");
        return;
    }
    line_figure(line, STYLE_FAINT, time_width(app) + 1, "Time ms");
    if (COLS >= NARROW_SCREEN)
        line_format(line, STYLE_FAINT, "%-*s ", process_width(), "Process");
    line_put(line, STYLE_FAINT, "Thread Event and fields");
}

static void draw_events(struct app *app, void *context, struct area area)
{
    struct events_state *state = context;
    if (!state->key)
        return;
    if (!app->scene->has_events) {
        area_explain(&app->look, &area,
                     "Only ETL and nettrace files have events. Press 1 for the tree.");
    } else if (list_is_empty(&state->list)) {
        rows_explain_nothing(app, area, "events", filter_any(&app->options), &state->warnings);
    } else {
        struct line line = line_from(&app->look, &area);
        draw_titles(app, state, &line);
        list_draw(&state->list, &app->look, area, draw_row, app);
    }
}

static const struct event_line *current_line(const struct events_state *state)
{
    return event_window_line(state, state->list.cursor);
}

static void describe_event(struct app *app, void *context, struct line *line)
{
    (void)app;
    const struct event_line *event = current_line(context);
    if (event)
        line_format(line, STYLE_ACCENT, "%s/%s", event->provider, event->name);
}

static void add_event_time(struct app *app, void *context, struct strip *strip)
{
    (void)app;
    const struct events_state *state = context;
    if (current_line(state) && !state->is_counted)
        strip_add(strip, current_line(state)->time_ms, 0, 1);
}

static void keep_kind(struct app *app, const struct event_line *event)
{
    struct options options = app->options;
    options.query.selection.source.custom.events =
        texts_with(&app->arena, (struct texts){ 0 }, pattern_exactly(&app->arena, event->name));
    options.display.count = false;
    app_edit(app, &options);
}

static bool act_on_event(struct app *app, void *context, enum action action)
{
    struct events_state *state = context;
    const struct event_line *event = current_line(state);
    struct options options = app->options;
    bool opens = action == ACTION_ENTER || action == ACTION_DETAILS || action == ACTION_RIGHT ||
                 action == ACTION_COPY_STACK;
    if (action == ACTION_COLLAPSE || action == ACTION_COLLAPSE_ALL || action == ACTION_EXPAND ||
        action == ACTION_EXPAND_ALL) {
        options.display.count = action == ACTION_COLLAPSE || action == ACTION_COLLAPSE_ALL;
        if (options.display.count != app->options.display.count)
            app_edit(app, &options);
    } else if (event && (action == ACTION_THROUGH || action == ACTION_ZOOM ||
                         (opens && state->is_counted))) {
        keep_kind(app, event);
    } else if (event && action == ACTION_SEARCH_FRAME) {
        search_for_name(app, event->name);
    } else if (event && opens) {
        event_show(app, &state->events, event->number);
    } else {
        return false;
    }
    return true;
}

static struct list *events_list(struct app *app, void *context)
{
    (void)app;
    return &((struct events_state *)context)->list;
}

const struct view events_view = {
    .name = "events",
    .title = "Events",
    .hints = "Enter details  c count by kind  e list  o only this kind  f filter  / search  t time",
    .report = "events",
    .words_option = "event",
    .state_size = sizeof(struct events_state),
    .need = event_window_need,
    .draw = draw_events,
    .describe = describe_event,
    .add_times = add_event_time,
    .act = act_on_event,
    .list = events_list,
    .find = event_window_find,
    .release = event_window_release,
};
