/*
 * Turns the signals that would end, suspend or resize the viewer into bytes on a pipe, so that no
 * handler is needed. Those of a crash cannot wait; see rescue.h.
 */
#ifndef STACKDIVE_TUI_TERMINAL_POSIX_SIGNALS_H
#define STACKDIVE_TUI_TERMINAL_POSIX_SIGNALS_H

#include "base/error.h"

/* Call it before any other thread starts, since threads inherit which signals are blocked. */
struct signals *signals_start(struct error *error);
/* The descriptor is readable while a signal waits to be taken. */
int signals_descriptor(const struct signals *signals);
/* The next signal; only when the pipe is readable. */
int signals_take(struct signals *signals);
/* Stops the process as Ctrl-Z does, and returns when it is continued. */
void signals_suspend(void);
void signals_stop(struct signals *signals);

#endif
