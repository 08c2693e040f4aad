/* Reads the output of another program. */
#ifndef STACKDIVE_OS_COMMAND_H
#define STACKDIVE_OS_COMMAND_H

#include "base/progress.h"
#include "os/file.h"

struct command {
    const char *title; /* for messages */
    const char *const *arguments; /* NULL-terminated; the first is looked for on the PATH */
    const struct file *input; /* becomes its standard input */
    struct warnings *warnings; /* receives what it complains of, if it succeeds all the same */
    const struct progress *progress; /* cancelling it ends the output */
};

/*
 * Starts the program, with no shell. Returns NULL when it cannot be started; errno is then ENOENT
 * only if there is no such program.
 */
struct running_command *command_start(const struct command *command, struct error *error);

/* These take a running command as `state`, so that they can be the source of a stream. */

/* Returns 0 at the end. If the program failed, `damage` then has its own words. */
size_t command_read(void *state, uint8_t *into, size_t size, struct error *damage);
uint64_t command_bytes_read(const void *state);
/* Kills the program and all that it started, as the end of this process also does. */
void command_close(void *state);

#endif
