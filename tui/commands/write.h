/* Writing the view to a file: asks for a format, then for a name. */
#ifndef STACKDIVE_TUI_COMMANDS_WRITE_H
#define STACKDIVE_TUI_COMMANDS_WRITE_H

#include "tui/app/app.h"

void write_begin(struct app *app);
bool write_is_under_way(const struct app *app);

#endif
