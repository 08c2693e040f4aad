/* Options that a command takes, but that would do nothing beside these others or on this file. */
#ifndef STACKDIVE_CLI_UNUSED_OPTIONS_H
#define STACKDIVE_CLI_UNUSED_OPTIONS_H

#include "cli/cli.h"

/*
 * Refuses one that should have changed the numbers, and notes the rest. Only what was typed is
 * judged: a preset or a profile serves many commands.
 */
bool check_unused_options(const struct invocation *invocation, const struct document *document,
                          struct warnings *warnings, struct error *error);

#endif
