/* One event, with its fields and its stack. */
#ifndef STACKDIVE_TUI_PANES_EVENT_H
#define STACKDIVE_TUI_PANES_EVENT_H

#include "query/events/list.h"
#include "tui/app/app.h"

/* The list may be replaced while the job waits for its turn, so `*events` is read only then. */
void event_show(struct app *app, struct event_list *const *events, uint64_t number);

#endif
