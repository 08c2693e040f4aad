/* The table of the sources that events can give. */
#ifndef STACKDIVE_ANALYSIS_SOURCES_TABLE_H
#define STACKDIVE_ANALYSIS_SOURCES_TABLE_H

#include "analysis/job.h"

/* A new source is declared here and listed in table.c. alloc.c is a short one to start from. */
extern const struct analysis cpu_analysis, thread_time_analysis, ready_thread_analysis,
    activities_analysis, exceptions_analysis, alloc_analysis, contention_analysis, any_analysis,
    all_events_analysis, event_analysis;

/* NULL past the end of the table. */
const struct analysis *analysis_at(size_t index);
/* NULL when there is no such source. */
const struct analysis *analysis_named(const char *name);

/* These describe a source of chosen events without computing it. */
const char *event_source_unit(const struct event_source *choice);
bool event_source_has_data(const struct recording *recording, const struct event_source *choice);

/* Returns what a record of an allocation stands for. The flag starts false, and lasts a pass. */
double allocation_bytes(const struct record *record, bool *distrusts_amounts);

/* The label "Event PROVIDER/NAME". */
uint32_t event_label(struct job *job, const struct event_type *type);

#endif
