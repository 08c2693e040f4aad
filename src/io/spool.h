/* Turns what can only be read once into a file that can be read anywhere. */
#ifndef STACKDIVE_IO_SPOOL_H
#define STACKDIVE_IO_SPOOL_H

#include "base/progress.h"
#include "io/stream.h"

/* A regular file is opened in place; a pipe, or "-" for standard input, is copied first. */
struct file *spool_path(const char *path, struct progress *progress, struct error *error);
/* Copies the rest of `stream`, which stays open so that its damage can be asked for. */
struct file *spool_stream(struct stream *stream, struct progress *progress, struct error *error);

#endif
