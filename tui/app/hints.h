/* Which keys are worth telling of just now: in the footer, and at the top of the help. */
#ifndef STACKDIVE_TUI_APP_HINTS_H
#define STACKDIVE_TUI_APP_HINTS_H

#include "tui/app/app.h"

/* Returns the view's hints, without the keys that have nothing to act on, and with undo if it has.
 */
const char *hints_for_view(const struct app *app, struct arena *arena);
/* Shows this view's keys, what the strips and marks mean, and then every key. */
void help_show(struct app *app);

#endif
