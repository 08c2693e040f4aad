/*
 * Reorders a source for the queries that list the times of its samples, as the viewer's do one
 * after another. As they were recorded, stacks and samples make each pass wait for memory.
 */
#ifndef STACKDIVE_QUERY_SAMPLES_ARRANGE_H
#define STACKDIVE_QUERY_SAMPLES_ARRANGE_H

#include "base/progress.h"
#include "model/trace.h"

/*
 * Numbers the stacks of one of the trace's sources in pre-order, and sorts its samples by stack,
 * unless that is done. False when cancelled, and then the source is as it was.
 */
bool arrange_source(struct trace *trace, const struct source *source, struct progress *progress,
                    struct error *error);

#endif
