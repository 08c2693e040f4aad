/* Gives the terminal back when the program dies on the spot, with no chance to call curses. */
#ifndef STACKDIVE_TUI_TERMINAL_RESCUE_H
#define STACKDIVE_TUI_TERMINAL_RESCUE_H

#include <stdbool.h>

/* Notes the modes to go back to. Call it before curses starts. */
void rescue_save_modes(void);
/* Catches crashes and abort(). Call it once curses has started. */
void rescue_prepare(void);
/* A rescue does nothing unless the viewer has the terminal. */
void rescue_enable(bool has_terminal);
/* Safe in a signal handler and on any thread. Nothing can be drawn afterwards. */
void rescue_terminal(void);

#endif
