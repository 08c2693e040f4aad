/* The uniqueness mode `sibling`, which merges nodes where the others remove them. */
#ifndef STACKDIVE_QUERY_UNIQUE_SIBLING_H
#define STACKDIVE_QUERY_UNIQUE_SIBLING_H

#include "query/unique/plan.h"

/* Fills a plan that has no rows yet, and room for as many as the outline has nodes. */
void plan_merges(struct plan *plan, const struct outline *outline, const struct progress *progress);

#endif
