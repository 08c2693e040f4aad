/* Builds a call trace and its exceptions from the events of DebugTools' profiler. */
#ifndef STACKDIVE_ANALYSIS_CALLS_PROFILER_H
#define STACKDIVE_ANALYSIS_CALLS_PROFILER_H

#include "decode/record.h"

#define PROFILER_KINDS KIND_RANGE(KIND_CALL, KIND_TRACED_THREAD_NAME)

struct profiler;

/* Changes nothing in `trace` but its frames and text, until profiler_finish(). */
struct profiler *profiler_new(struct trace *trace);
/* Takes records in time order, and ignores those of other kinds. */
void profiler_take(struct profiler *profiler, const struct record *record);
/* False if there are signs that the record has overtaken one that it depends on. */
bool profiler_is_ready_for(struct profiler *profiler, const struct record *record);
/*
 * Sets trace->calls if there was any call, and appends to the trace's exceptions and warnings.
 * `label` names the file. Only profiler_free() may follow.
 */
void profiler_finish(struct profiler *profiler, const char *label);
void profiler_free(struct profiler *profiler);

#endif
