/* What `record` asks the runtime for. */
#ifndef STACKDIVE_RECORD_PROVIDERS_H
#define STACKDIVE_RECORD_PROVIDERS_H

#include "formats/diagnostics/messages.h"
#include "options/options.h"

/* Returns what the findings and source lines need. */
struct provider_list default_providers(bool with_sampler);
/* Returns those of them that run no managed code in the target. */
struct provider_list native_providers(void);
/* Returns the sampler alone. */
struct provider_list sampler_providers(void);

/*
 * Chooses the providers of --wprp and --provider, or the default set when there is neither. `notes`
 * receives what cannot be recorded.
 */
bool record_providers(struct arena *arena, const struct options *options,
                      struct provider_list *providers, struct warnings *notes, struct error *error);
/* Returns the names that may be mistyped, since neither the runtime nor the default set has them.
 */
struct texts event_sources_among(struct arena *arena, struct provider_list providers);

#endif
