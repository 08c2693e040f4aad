/* What a tail reads: a regular file, or a pipe or socket whose bytes can be had only once. */
#ifndef STACKDIVE_OS_INTAKE_H
#define STACKDIVE_OS_INTAKE_H

#include "os/file.h"

struct intake;

/* Sets either `*file` or `*pipe`. "-" is standard input, which may be either. */
bool intake_open(const char *path, struct file **file, struct intake **pipe, struct error *error);
/*
 * Waits for at most so long, and sets `*size`, which says how much fits, to what has arrived.
 * Returns false at the end, when errno is 0, and after a failure.
 */
bool intake_read(struct intake *pipe, void *into, size_t *size, int milliseconds);
/* Accepts NULL. */
void intake_close(struct intake *pipe);

#endif
