/* Hands each key to whatever has the keyboard: a prompt, the timeline, a pane or the view. */
#ifndef STACKDIVE_TUI_APP_DISPATCH_H
#define STACKDIVE_TUI_APP_DISPATCH_H

#include "tui/app/app.h"

void dispatch(struct app *app, struct press press);

#endif
