/* The jobs of the Events view, which never holds more of the events than a few screens. */
#ifndef STACKDIVE_TUI_VIEWS_EVENT_WINDOW_H
#define STACKDIVE_TUI_VIEWS_EVENT_WINDOW_H

#include "query/events/list.h"
#include "tui/app/app.h"

/* An event, or under --count a kind of event, whose count is then its `number`. */
struct event_line {
    uint64_t number;
    double time_ms;
    int64_t pid, tid;
    const char *process, *provider, *name, *fields;
};

struct event_window {
    uint64_t first; /* the row of lines[0] */
    ARRAY(struct event_line) lines;
    struct arena arena;
};

struct events_state {
    const char *key;
    struct event_list *events; /* only jobs may use it */
    struct warnings warnings;
    bool is_counted;
    struct event_window window;
    struct list list;
};

/* NULL when the row is outside the window. */
const struct event_line *event_window_line(const struct events_state *state, uint64_t row);

/* These serve the view's table row. */
struct worker_job event_window_need(struct app *app, void *context);
bool event_window_find(struct app *app, void *context, int step);
void event_window_release(void *context);

#endif
