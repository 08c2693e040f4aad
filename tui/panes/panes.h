/* The panes that keys open over the view. */
#ifndef STACKDIVE_TUI_PANES_PANES_H
#define STACKDIVE_TUI_PANES_PANES_H

#include "tui/app/app.h"

/* Shows all that is known of the frame under the cursor. */
void details_show(struct app *app);

void pick_source(struct app *app);
void pick_processes(struct app *app);
void pick_table(struct app *app);
void pick_presets(struct app *app);

void warnings_show(struct app *app);
/* Keeps the warnings for their pane, and shows the gravest new one if it is `at_least` so grave. */
void warnings_announce(struct app *app, const struct warnings *warnings,
                       enum warning_kind at_least);

#endif
