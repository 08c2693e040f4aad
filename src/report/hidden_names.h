/*
 * A pattern finds nothing in a frame that has no name, that a broken stack has lost, or that is
 * hidden as idle. This weighs the frames that could be what a gate's patterns ask for, and asks
 * whether the gate would then fail.
 */
#ifndef STACKDIVE_REPORT_HIDDEN_NAMES_H
#define STACKDIVE_REPORT_HIDDEN_NAMES_H

#include "report/report.h"

/* Adds to the run's `blind_spots`. `document` is any that the report reads. */
bool find_hidden_names(struct report_run *run, struct document *document, struct error *error);
/* For a report without rows: warns of each pattern whose matches are hidden as idle. */
bool explain_idle_matches(struct report_run *run, struct error *error);

#endif
