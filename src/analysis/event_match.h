/*
 * Chooses events by --event PATTERN and --where FIELD=PATTERN. A pattern is tried on an event's
 * name ("GC/Start"), on its provider and on "PROVIDER/NAME", once per kind of event.
 */
#ifndef STACKDIVE_ANALYSIS_EVENT_MATCH_H
#define STACKDIVE_ANALYSIS_EVENT_MATCH_H

#include "base/texts.h"
#include "events/event.h"

struct event_matcher;

/* Any of `events` (all, if there are none) and each of `where`. NULL after a usage error. */
struct event_matcher *event_matcher_new(struct texts events, struct texts where,
                                        struct error *error);
/* By name alone. One matcher serves the types of one stream. */
bool event_matcher_accepts_type(struct event_matcher *matcher, const struct event_type *type);
bool event_matcher_accepts(struct event_matcher *matcher, const struct event *event);
/*
 * Call it after a pass. False when a pattern could not be run. Warns, if `warnings` is not NULL, of
 * a field that none of the named events had.
 */
bool event_matcher_finish(const struct event_matcher *matcher, struct warnings *warnings,
                          struct error *error);
void event_matcher_free(struct event_matcher *matcher);

#endif
