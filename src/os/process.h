/* This process: its standard streams, and the signals that would end it. */
#ifndef STACKDIVE_OS_PROCESS_H
#define STACKDIVE_OS_PROCESS_H

#include "base/progress.h"

#include <stdio.h>

/* Call it first. It sets up the standard streams and the character set. */
void process_prepare(void);
/* From now on, a write to a pipe that nobody reads fails instead of ending the process. */
void process_survive_broken_pipes(void);
/* From now on, SIGINT, SIGTERM and SIGHUP say that the run was interrupted before they end it. */
void process_announce_interruptions(void);
/* Turns those signals into a cancellation. Returns NULL if there is no thread to wait for them. */
struct interruption *interruption_watch(struct progress *progress);
/* The signals stay held back until process_announce_interruptions(). Accepts NULL. */
void interruption_unwatch(struct interruption *interruption);

bool goes_to_terminal(FILE *stream);
/* Returns 0 if the stream is no terminal. */
size_t terminal_columns(FILE *stream);
bool locale_is_utf8(void);
/* Whether standard output and standard error lead to one file, pipe or terminal. */
bool errors_go_with_output(void);
/* The editor that every installation of this system has. */
const char *standard_editor(void);

#endif
