/* Runs a program to its end, as if the user had started it directly. */
#ifndef STACKDIVE_OS_CHILD_H
#define STACKDIVE_OS_CHILD_H

#include "os/tap.h"

struct child {
    int64_t pid;
    int start_error; /* an errno value; 0 when it ran */
    int signal; /* that ended it, or 0 */
    const char *signal_name;
    int status; /* as a shell gives it: 128 + N after a signal, 126 or 127 when it did not start */
};

/*
 * Blocks the signals that child_run() passes on, so that none can end this process before it has
 * tidied up. Returns which were blocked before.
 */
const struct signal_mask *child_hold_signals(struct arena *arena);

/* Returns the file that child_run() would start for `name`, or `name` itself if there is none. */
const char *child_find_program(struct arena *arena, const char *name);

/* `settings` are NAME=VALUE, and replace those of the environment. The child gets `mask`, and
 * writes its errors to `tap` unless that is NULL. */
struct child child_run(struct texts program, struct texts settings, const struct signal_mask *mask,
                       const struct tap *tap);

bool process_is_running(int64_t pid);

#endif
