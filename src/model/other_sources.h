/* Tells the reader of one source when much of the file lies in others. */
#ifndef STACKDIVE_MODEL_OTHER_SOURCES_H
#define STACKDIVE_MODEL_OTHER_SOURCES_H

#include "model/source.h"

/* Sources have different units, so they are compared by how many of the file's records they use. */
struct source_size {
    const char *name;
    double records;
};

/*
 * Adds a note to `shown` if it lacks a fifth or more of `all_records`.
 * `sizes` has an entry for `shown` too, and is sorted in place. A record may be in several sources.
 */
void source_note_others(struct source *shown, struct source_size *sizes, size_t count,
                        double all_records);

#endif
