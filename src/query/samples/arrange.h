/*
 * A source is reordered for the queries that list the times of its samples, as the viewer's do one
 * after another. In the order of recording, stacks and samples make each pass wait for memory.
 */
#ifndef STACKDIVE_QUERY_SAMPLES_ARRANGE_H
#define STACKDIVE_QUERY_SAMPLES_ARRANGE_H

#include "base/progress.h"
#include "model/source.h"

/*
 * Numbers the stacks in pre-order, and sorts the samples by stack, unless that is done. False when
 * cancelled, and then the source is as it was.
 */
bool source_arrange(struct source *source, struct progress *progress, struct error *error);

#endif
