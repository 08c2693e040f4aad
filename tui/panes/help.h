/* What the viewer has to tell: its keys, and the warnings about the trace. */
#ifndef STACKDIVE_TUI_PANES_HELP_H
#define STACKDIVE_TUI_PANES_HELP_H

#include "tui/app.h"

void help_show(struct app *app);
void warnings_show(struct app *app);
/* Keeps the warnings for their pane, and puts the gravest new one on the bottom line. */
void warnings_announce(struct app *app, const struct warnings *warnings);

#endif
