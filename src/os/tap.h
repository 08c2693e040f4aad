/*
 * Passes a child's standard error on, and keeps what it says when it dies. A helper process does
 * the copying, for as long as anything may still write.
 */
#ifndef STACKDIVE_OS_TAP_H
#define STACKDIVE_OS_TAP_H

#include "base/texts.h"

/*
 * Whenever one of the `markers` passes, the file at `path` gets what follows from there on, up to a
 * few lines. Returns NULL if standard error is a terminal, which a child must keep, or on a
 * failure.
 */
struct tap *tap_open(const char *path, struct texts markers);
/* Returns once all that has been written so far is passed on. Accepts NULL. */
void tap_close(struct tap *tap);

#endif
