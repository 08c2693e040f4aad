/* What the passes over an event stream have learnt, and the sources that they can compute. */
#ifndef STACKDIVE_ANALYSIS_RECORDING_H
#define STACKDIVE_ANALYSIS_RECORDING_H

#include "analysis/document.h"

/* The first pass. It sets `document->recording`, also when it fails. */
bool recording_read(struct document *document, const struct source_choice *wanted,
                    struct progress *progress, struct error *error);
const char *recording_default_source(const struct document *document);
const struct source *recording_source(struct document *document, const struct source_choice *choice,
                                      struct progress *progress, struct error *error);
size_t recording_list_sources(const struct document *document, struct event_sources declared,
                              struct arena *arena, struct source_listing **listing);
void recording_free(struct recording *recording);

#endif
