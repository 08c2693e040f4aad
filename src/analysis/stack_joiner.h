/*
 * Gives the events of an ETL file their stacks, which come as later records: in a kernel half and a
 * user half, as keys that are defined later still, or from the CLR. Notes are held back while their
 * event may be named by such a record. A user half or a key's definition may come any time later.
 */
#ifndef STACKDIVE_ANALYSIS_STACK_JOINER_H
#define STACKDIVE_ANALYSIS_STACK_JOINER_H

#include "analysis/event_stats.h"
#include "analysis/raw_stacks.h"
#include "model/trace.h"

struct joiner_links {
    const struct trace *trace;
    struct raw_stacks *raw_stacks;
    struct notes *held; /* the analyses add to these */
    struct notes *done; /* they move here, in order, with their stack */
    struct event_stats *stats; /* NULL after the first pass */
};

struct joiner;

struct joiner *joiner_new(struct joiner_links links);
/* Takes every event, after the last `note_count` notes were taken of it. */
void joiner_add(struct joiner *joiner, const struct sighting *sighting, size_t note_count);
/* Releases the notes of the events so far. */
void joiner_release(struct joiner *joiner);
void joiner_free(struct joiner *joiner);

#endif
