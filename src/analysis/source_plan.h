/* Which sources a recording offers, and which analysis a user's choice among them comes to. */
#ifndef STACKDIVE_ANALYSIS_SOURCE_PLAN_H
#define STACKDIVE_ANALYSIS_SOURCE_PLAN_H

#include "analysis/recording.h"

struct source_plan {
    const struct analysis *analysis;
    struct event_source events; /* for event_analysis */
    struct arena arena;
    struct buffer key; /* equal for two plans that give the same source */
};

/* NULL when the choice, which may be NULL too, leaves it to the default. */
const char *source_choice_name(const struct source_choice *choice);
/* Returns whether the source of this name is "event", or a declared one. */
bool source_is_of_events(const struct source_choice *choice, const char *name);
/* That name, or else the default's, which is known only after the first pass. */
const char *recording_source_name(const struct recording *recording,
                                  const struct source_choice *choice);
/* Adds a note to the default source if much of the recording lies in other sources. */
void default_source_note_others(const struct recording *recording, struct source *source);
size_t recording_list_sources(const struct recording *recording, struct event_sources declared,
                              struct arena *arena, struct source_listing **listing);

/* Fills a zeroed plan for the source of that name. Free it either way. */
bool source_plan_make(const struct recording *recording, const struct source_choice *choice,
                      const char *name, struct source_plan *plan, struct error *error);
void source_plan_free(struct source_plan *plan);

#endif
