/* The viewer, as the program sees it. */
#ifndef STACKDIVE_TUI_TUI_H
#define STACKDIVE_TUI_TUI_H

#include "options/config.h"
#include "options/options.h"

/*
 * Opens `path`, or the process of --pid, or without either what the user picks from a list. It runs
 * until the user quits; the terminal is restored when it returns. `notes` on the command line show
 * among the warnings. Esc while loading is ERROR_CANCELLED, and so is a signal, whose number goes
 * to `ending_signal`.
 */
bool tui_run(struct arena *arena, const char *path, const struct options *options,
             const struct config *config, const struct warnings *notes, int *ending_signal,
             struct error *error);

/* Restores the terminal if the viewer has it, for a way out that cannot return. */
void tui_abandon(void);

#endif
