/* One value of --region, taken apart. */
#ifndef STACKDIVE_QUERY_FILTER_REGION_SELECTOR_H
#define STACKDIVE_QUERY_FILTER_REGION_SELECTOR_H

#include "pattern/patterns.h"
#include "wpa/regions/regions.h"

struct selector {
    struct patterns region;
    struct patterns instance_name; /* empty: any */
    bool has_thread, has_number;
    int64_t thread, number;
};

/* Free the selector either way. */
bool selector_parse(struct selector *selector, const char *text, struct error *error);
void selector_free(struct selector *selector);

bool selector_names_region(struct selector *selector, const struct region *region);
/* Whether the instance satisfies what follows the first pattern. */
bool selector_admits(struct selector *selector, const struct region_instance *instance);
/* False once a pattern has hit a limit. */
bool selector_ok(const struct selector *selector, struct error *error);

#endif
