/* What the program says on standard error. */
#ifndef STACKDIVE_CLI_MESSAGES_H
#define STACKDIVE_CLI_MESSAGES_H

#include "base/progress.h"

/* One printable line, after the program's name. */
PRINTF_LIKE(1, 2) void say(const char *format, ...);
void say_warnings(const struct warnings *warnings);
/* In its place, for a gate that cannot pass: the lesser warnings, then a list of the causes. */
void say_why_blind(const struct warnings *warnings);
/* Returns the exit status that goes with the error. */
int say_error(const struct error *error);

/* Draws progress on standard error once work has lasted a moment. It may return NULL. */
struct meter *meter_start(const struct progress *progress);
/* Erases the progress line. Accepts NULL. */
void meter_stop(struct meter *meter);

#endif
