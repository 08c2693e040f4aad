/* The warnings and notes about the trace: their pane, and the line that announces a new one. */
#ifndef STACKDIVE_TUI_PANES_WARNINGS_H
#define STACKDIVE_TUI_PANES_WARNINGS_H

#include "tui/app/app.h"

void warnings_show(struct app *app);
/* Keeps the warnings for their pane, and shows the gravest new one if it is `at_least` so grave. */
void warnings_announce(struct app *app, const struct warnings *warnings,
                       enum warning_kind at_least);

#endif
