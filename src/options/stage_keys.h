/* Tells which stages two queries share, by the arguments that each stage depends on. */
#ifndef STACKDIVE_OPTIONS_STAGE_KEYS_H
#define STACKDIVE_OPTIONS_STAGE_KEYS_H

#include "query/result.h"

/* The keys are in `arena`. They go by the table of options, so a new option needs nothing here. */
struct stage_keys stage_keys_of(struct arena *arena, const struct query *query);

#endif
