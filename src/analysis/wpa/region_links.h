/* The references between region definitions. */
#ifndef STACKDIVE_ANALYSIS_WPA_REGION_LINKS_H
#define STACKDIVE_ANALYSIS_WPA_REGION_LINKS_H

#include "analysis/wpa/region_definitions.h"

/* Resolves every reference and fills `order`. An unknown GUID is a warning, a cycle an error. */
bool definitions_link(struct definitions *definitions, struct warnings *warnings,
                      struct error *error);

#endif
