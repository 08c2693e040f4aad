/* The list of keys, made from the key table. */
#ifndef STACKDIVE_TUI_PANES_HELP_H
#define STACKDIVE_TUI_PANES_HELP_H

#include "tui/app/app.h"

void help_show(struct app *app);

#endif
