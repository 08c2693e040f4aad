/* The output of another program as a stream. */
#ifndef STACKDIVE_IO_COMMAND_H
#define STACKDIVE_IO_COMMAND_H

#include "base/progress.h"
#include "io/stream.h"

struct command {
    const char *title; /* for messages */
    const char *const *arguments; /* NULL-terminated; the first is looked for on the PATH */
    const struct file *input; /* becomes its standard input */
    struct warnings *warnings; /* receives what it complains of, if it succeeds all the same */
    const struct progress *progress; /* cancelling it ends the stream */
};

/*
 * Starts the program, with no shell. If it fails, the stream ends as damaged, with the program's
 * own words. Closing the stream kills it and all that it started, and so does the end of this
 * process. NULL when it cannot be started; errno is then ENOENT only if there is no such program.
 */
struct stream *command_output(const struct command *command, struct error *error);

#endif
