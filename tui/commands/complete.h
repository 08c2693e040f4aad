/* Tab at a prompt: extends the word before the point where that is certain, and lists choices. */
#ifndef STACKDIVE_TUI_COMMANDS_COMPLETE_H
#define STACKDIVE_TUI_COMMANDS_COMPLETE_H

#include "tui/app/app.h"

/* An option, a value of the option before it, or the name of a frame. */
size_t complete_filter(struct app *app, struct editor *editor, size_t turn);
/* The whole line, as a path. */
size_t complete_path(struct app *app, struct editor *editor, size_t turn);

/* If the line ends in an option that is not whole yet, appends what could follow. */
void complete_add_hint(struct buffer *out, const char *line);

#endif
