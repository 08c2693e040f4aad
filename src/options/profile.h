/* --profile: what a saved WPA window layout comes to as options. */
#ifndef STACKDIVE_OPTIONS_PROFILE_H
#define STACKDIVE_OPTIONS_PROFILE_H

#include "options/options.h"

/*
 * Adds the files that --profile names, and fills in the view, source and grouping where the
 * user chose none. `command` is the report about to run, or NULL for the viewer. `notes` receives
 * what was ignored. Afterwards --profile is NULL; when it is so already, nothing happens.
 */
bool profile_apply(struct arena *arena, struct options *options, const char *command,
                   struct warnings *notes, struct error *error);

#endif
