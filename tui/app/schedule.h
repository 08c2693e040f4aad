/* Decides what the worker does next, and takes in what it has done. */
#ifndef STACKDIVE_TUI_APP_SCHEDULE_H
#define STACKDIVE_TUI_APP_SCHEDULE_H

#include "tui/app/app.h"

/* Starts the job that the screen most needs, unless one is running. */
void schedule_next(struct app *app);
/* Has an idle worker prepare the Top view, which takes long for a large tree. */
void schedule_ahead(struct app *app);
/* Whether a job is running that the user has asked for. */
bool schedule_is_awaited(const struct app *app);
/* For when the worker has signalled that its job has run. */
void schedule_collect(struct app *app);
/* Stops the job at the user's wish, and goes back to what was shown. False if none is running. */
bool schedule_cancel(struct app *app);

/* Returns in how many milliseconds a followed or partly read file should be looked at again, or -1.
 */
int schedule_rest_ms(const struct app *app);
/* Returns what is set when there is work to take in; NULL while that would disturb the user. */
const struct wakeup *schedule_wakeup(const struct app *app);
void schedule_toggle_pause(struct app *app);

#endif
