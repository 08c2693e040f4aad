/* Copying to the clipboard. */
#ifndef STACKDIVE_TUI_COMMANDS_SHARE_H
#define STACKDIVE_TUI_COMMANDS_SHARE_H

#include "tui/app/app.h"

/* The cursor's stack, innermost frame first. */
void share_stack(struct app *app);
/* The command line that gives this screen. */
void share_command(struct app *app);
/* Every line of a pane. */
void share_page(struct app *app, const struct page *page);

#endif
