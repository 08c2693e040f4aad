/* Looks for the symbols of the cursor's module, and shows the tree with the names that it found. */
#ifndef STACKDIVE_TUI_COMMANDS_LOOK_UP_H
#define STACKDIVE_TUI_COMMANDS_LOOK_UP_H

#include "tui/app/app.h"

void look_up_symbols(struct app *app);

#endif
