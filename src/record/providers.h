/* What `record` asks the runtime for. */
#ifndef STACKDIVE_RECORD_PROVIDERS_H
#define STACKDIVE_RECORD_PROVIDERS_H

#include "options/options.h"

/*
 * The value of DOTNET_EventPipeConfig for the query's `wprp` and `providers`, or for the default
 * set when it has neither. `event_sources` receives the names that the runtime cannot vouch for,
 * and `notes` what cannot be recorded. NULL on an error.
 */
const char *record_providers(struct arena *arena, const struct options *options,
                             struct texts *event_sources, struct warnings *notes,
                             struct error *error);

#endif
