/* The arithmetic of regions: unions of spans, and the totals of a whole result. */
#ifndef STACKDIVE_WPA_REGIONS_FIGURES_H
#define STACKDIVE_WPA_REGIONS_FIGURES_H

#include "wpa/regions/regions.h"

/* Sorts the spans and joins, in place, those that touch. */
struct spans spans_unite(struct span *items, size_t count);

/*
 * Given the instances and the range, fills in the figures of every region, and those of the time
 * outside them. Shutdown lasts until the rundown, which lasts until the end; either may be NAN.
 */
void regions_add_up(struct regions *regions, double shutdown_ms, double rundown_ms);

#endif
