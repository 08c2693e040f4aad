/* Which source a recording opens on, and what that leaves unseen. */
#ifndef STACKDIVE_ANALYSIS_DEFAULT_SOURCE_H
#define STACKDIVE_ANALYSIS_DEFAULT_SOURCE_H

#include "analysis/recording.h"

/* These need the first pass to have ended. */
const char *default_source_name(const struct recording *recording, struct event_sources declared);
/* Adds a note to the default source if much of the recording lies in other sources. */
void default_source_note_others(const struct recording *recording, struct source *source);

#endif
