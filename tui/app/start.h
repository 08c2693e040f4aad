/* The screen of a bare `stackdive`: the .NET processes, and the traces of the current folder. */
#ifndef STACKDIVE_TUI_APP_START_H
#define STACKDIVE_TUI_APP_START_H

#include "options/options.h"

/* Both are zero if the user has quit. */
struct start_choice {
    const char *path;
    int64_t pid;
};

/*
 * Takes the terminal until the user chooses or quits. It connects to no process. With nothing to
 * offer, it fails with a usage error. A signal is ERROR_CANCELLED, and goes to `ending_signal`.
 */
bool start_choose(struct arena *arena, const struct options *options, struct start_choice *choice,
                  int *ending_signal, struct error *error);

#endif
