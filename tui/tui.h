/* The viewer, as the program sees it. */
#ifndef STACKDIVE_TUI_TUI_H
#define STACKDIVE_TUI_TUI_H

#include "options/config.h"

/*
 * Opens `path` and runs until the user quits; the terminal is restored when it returns. `notes` on
 * the command line show among the warnings. A signal, or Esc while loading, is ERROR_CANCELLED.
 */
bool tui_run(const char *path, const struct query *query, const struct config *config,
             const struct warnings *notes, struct error *error);

/* Restores the terminal if the viewer has it, for a way out that cannot return. */
void tui_abandon(void);

#endif
