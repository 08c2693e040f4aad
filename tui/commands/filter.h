/* The filter prompt: the query's filters as a line of options, applied as they are typed. */
#ifndef STACKDIVE_TUI_COMMANDS_FILTER_H
#define STACKDIVE_TUI_COMMANDS_FILTER_H

#include "tui/app/app.h"

void filter_open_prompt(struct app *app);
void filter_clear(struct app *app);
bool filter_any(const struct options *options);
/* Appends, in short, the filters that the view in sight applies. */
void filter_add_applied(struct buffer *out, const struct app *app);

#endif
