/* Tab at a prompt: extends the word before the point as far as is certain, and lists the choices.
 */
#ifndef STACKDIVE_TUI_COMMANDS_COMPLETE_H
#define STACKDIVE_TUI_COMMANDS_COMPLETE_H

#include "tui/app.h"

/* An option, a value of the option before it, or the name of a frame. */
void complete_filter(struct app *app, struct editor *editor);
/* The whole line, as a path. */
void complete_path(struct app *app, struct editor *editor);

#endif
