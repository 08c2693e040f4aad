/*
 * The list to choose from: the traces that the command line names, or else the .NET processes and
 * the traces of the current folder. Its rows fill in the background, one file at a time.
 */
#ifndef STACKDIVE_TUI_APP_START_H
#define STACKDIVE_TUI_APP_START_H

#include "options/options.h"
#include "tui/terminal/terminal.h"

struct start;

/* Both `path` and `pid` are zero if the user has quit. */
struct start_choice {
    const char *path;
    int64_t pid;
    const char *baseline; /* or NULL */
};

/*
 * Lists the files and folders of `listed`, which may be empty, and fails if there is nothing to
 * offer. It connects to no process. `options` has its presets resolved. Paths go in `arena`.
 */
struct start *start_new(struct arena *arena, struct texts listed, const struct options *options,
                        struct error *error);
/* Accepts NULL. */
void start_free(struct start *start);

/* Puts the cursor on the row of this file. Returns false if there is none. */
bool start_go_to(struct start *start, const char *path);
/* Makes the cursor's trace the baseline. */
void start_take_baseline(struct start *start);
/* Shows why the last choice could not be opened, until the next key. */
void start_complain(struct start *start, const char *message);

/*
 * Runs until the user chooses or quits, and has no file open afterwards. The cursor stays for the
 * next call. A signal is ERROR_CANCELLED, and goes to `ending_signal`.
 */
bool start_choose(struct start *start, struct terminal *terminal, struct start_choice *choice,
                  int *ending_signal, struct error *error);

#endif
