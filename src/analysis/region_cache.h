/* The results that a document keeps, one for each list of definition files. NULL is empty. */
#ifndef STACKDIVE_ANALYSIS_REGION_CACHE_H
#define STACKDIVE_ANALYSIS_REGION_CACHE_H

#include "analysis/regions.h"

/* NULL when there is none. */
const struct regions *region_cache_find(const struct region_cache *cache, struct texts files);
/* Takes over `regions`. */
void region_cache_add(struct region_cache **cache, struct texts files, struct regions *regions);

#endif
