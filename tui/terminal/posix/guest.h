/* A program that has the terminal for a while, in the viewer's own process group. */
#ifndef STACKDIVE_TUI_TERMINAL_POSIX_GUEST_H
#define STACKDIVE_TUI_TERMINAL_POSIX_GUEST_H

#include "base/texts.h"
#include "tui/terminal/posix/signals.h"

/*
 * Runs it to its end, with `keyboard` as its standard input. Ctrl-C and Ctrl-Z are its own
 * meanwhile. A signal that ends the viewer ends the guest first, and is then sent again.
 */
bool guest_run(struct texts command, int keyboard, struct signals *signals, struct error *error);

#endif
