/* The references between region definitions. */
#ifndef STACKDIVE_WPA_REGIONS_LINKS_H
#define STACKDIVE_WPA_REGIONS_LINKS_H

#include "wpa/regions/definitions.h"

/* Resolves every reference and fills `order`. An unknown GUID is a warning, a cycle an error. */
bool definitions_link(struct definitions *definitions, struct warnings *warnings,
                      struct error *error);

#endif
