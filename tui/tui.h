/* The viewer, as the program sees it. */
#ifndef STACKDIVE_TUI_TUI_H
#define STACKDIVE_TUI_TUI_H

#include "options/config.h"
#include "options/options.h"
#include "tui/app/refiner.h"

/* Without a path or --pid, the user picks from a list. */
struct viewing {
    const char *path;
    struct texts listed; /* files and folders; if none, the processes and the current folder */
    const struct options *options;
    const struct config *config;
    const struct warnings *notes; /* on the command line; they show among the warnings */
    struct refiner_setup refiner_setup;
};

/*
 * Runs until the user quits; the terminal is restored when it returns. Esc while `path` loads is
 * ERROR_CANCELLED, and so is a signal, whose number goes to `ending_signal`.
 */
bool tui_run(struct arena *arena, const struct viewing *viewing, int *ending_signal,
             struct error *error);

/* Restores the terminal if the viewer has it, for a way out that cannot return. */
void tui_abandon(void);

#endif
