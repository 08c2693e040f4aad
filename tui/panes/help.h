/* What the viewer has to tell: its keys, and the warnings about the trace. */
#ifndef STACKDIVE_TUI_PANES_HELP_H
#define STACKDIVE_TUI_PANES_HELP_H

#include "tui/app.h"

void help_show(struct app *app);
void warnings_show(struct app *app);
/* Keeps the warnings for their pane, and shows the gravest new one if it is `at_least` so grave. */
void warnings_announce(struct app *app, const struct warnings *warnings,
                       enum warning_kind at_least);

#endif
