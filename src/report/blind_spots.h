/*
 * Why a gate that passed could not have failed. Readers, sources and filters warn of what they lack
 * by themselves. What is here matters only to a gate, and depends on what the gate asks.
 */
#ifndef STACKDIVE_REPORT_BLIND_SPOTS_H
#define STACKDIVE_REPORT_BLIND_SPOTS_H

#include "report/report.h"
#include "wpa/regions/regions.h"

/* Adds to the run's `blind_spots` those that any report can have. False only when a query fails. */
bool find_blind_spots(struct report_run *run, struct error *error);
/* For a table of events: adds those that its patterns ask for, and that were never recorded. */
void find_unrecorded_events(struct report_run *run, const struct document *document);
/* For a table of regions, or with `is_split` of their parts: adds the chosen that are not there. */
void find_missing_regions(struct report_run *run, const struct document *document,
                          const struct regions *regions, bool is_split);

#endif
