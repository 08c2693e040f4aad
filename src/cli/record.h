/* The `record` command: runs a .NET program under the runtime's own EventPipe. */
#ifndef STACKDIVE_CLI_RECORD_H
#define STACKDIVE_CLI_RECORD_H

#include "options/options.h"

/*
 * Uses the query's `wprp`, `providers` and `output`. `program` is the command and its arguments.
 * Writes its own messages to standard error, and returns the exit status.
 */
int record_run(const struct options *options, struct texts program);

#endif
