/* What a gate on regions cannot see. A diff of regions asks this too. */
#ifndef STACKDIVE_TABLES_REGIONS_H
#define STACKDIVE_TABLES_REGIONS_H

#include "tables/table.h"

struct region_check {
    const char *name; /* of the trace */
    bool has_events;
    const struct regions *regions;
    struct gates gates;
    struct warnings *blind_spots;
};

/*
 * Warns of the regions that `rows` chooses and that are not there; with `is_split`, the rows are
 * parts of regions. Returns false when the gates had no region at all to judge.
 */
bool find_missing_regions(const struct region_check *check, struct texts rows, bool is_split);

#endif
