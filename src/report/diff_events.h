/* `diff --by regions` and `diff --by exceptions`. */
#ifndef STACKDIVE_REPORT_DIFF_EVENTS_H
#define STACKDIVE_REPORT_DIFF_EVENTS_H

#include "report/report.h"

bool diff_regions(struct report_run *run, struct error *error);
bool diff_exceptions(struct report_run *run, struct error *error);

#endif
