/* One exception, with the stack that threw it. */
#ifndef STACKDIVE_TUI_PANES_THROW_H
#define STACKDIVE_TUI_PANES_THROW_H

#include "tui/app/app.h"

/* `like_it` is how many exceptions it is the first of. */
void throw_show(struct app *app, const struct exception *exception, size_t like_it);

#endif
