/* The files that a command reads, which its output must never replace. */
#ifndef STACKDIVE_OPTIONS_INPUTS_H
#define STACKDIVE_OPTIONS_INPUTS_H

#include "options/config.h"
#include "options/options.h"

/*
 * Returns whether `path` leads to `trace`, which may be NULL, or to an ETL file that is merged with
 * it.
 */
bool is_part_of_trace(const char *trace, const char *path);
/* Returns whether `path` leads to the config file, or to one that an option names for reading. */
bool is_named_input(const struct options *options, const struct config *config, const char *path);
/* Fails, because the output called `name` is such a file or the trace itself. */
bool refuse_overwriting(const char *name, struct error *error);
/* Fails, because the output would take the place of `what`, such as "a PDB". */
bool refuse_replacing(const char *name, const char *what, struct error *error);

#endif
