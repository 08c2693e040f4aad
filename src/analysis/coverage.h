/*
 * Whether a recording would hold certain events, had they happened. A trace seldom lists the
 * providers and keywords that were on, so this judges by what else it holds. Ask only after the
 * first pass. Each function returns true when the events were being recorded, and otherwise appends
 * to `why` what the trace shows and how to record them.
 */
#ifndef STACKDIVE_ANALYSIS_COVERAGE_H
#define STACKDIVE_ANALYSIS_COVERAGE_H

#include "analysis/recording.h"

enum { CLR_ALLOCATION_TICK = 10, CLR_THROW = 80, CLR_CONTENTION = 81 };

/* For the event of the .NET runtime with this id. */
bool coverage_of_runtime_event(const struct recording *recording, uint32_t id, struct buffer *why);
/* For the events that a pattern of --event chooses. */
bool coverage_of_events(const struct recording *recording, const char *pattern, struct buffer *why);

/*
 * Whether the source of this name is made of things that need not happen, such as exceptions. If
 * they were being recorded, an empty one is an answer; any other empty source is a lack of data.
 */
bool source_may_be_empty(const char *name);
/* For a source with that property, whose job has found nothing. */
struct job;
bool coverage_of_source(const struct job *job, struct buffer *why);

#endif
