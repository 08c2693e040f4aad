/*
 * A pattern finds nothing in a frame that has no name, that a broken stack has lost, or that is
 * hidden as idle. This weighs the frames that could be what a gate's patterns ask for, and asks
 * whether the gate would then fail.
 */
#ifndef STACKDIVE_REPORT_HIDDEN_NAMES_H
#define STACKDIVE_REPORT_HIDDEN_NAMES_H

#include "report/report.h"

/* Returns whether find_hidden_names() has anything to look for in a trace of that kind. */
bool names_may_be_hidden(const struct report_run *run, bool is_from_perf);
/* Adds to the run's `blind_spots`. `document` is any that the report reads. */
bool find_hidden_names(struct report_run *run, struct document *document, struct error *error);
/* For a report without rows: warns of each pattern whose matches are hidden as idle. */
bool explain_idle_matches(struct report_run *run, struct error *error);

#endif
