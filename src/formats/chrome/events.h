/* What a file of trace events holds, once it is read, and the sources that are made of that. */
#ifndef STACKDIVE_FORMATS_CHROME_EVENTS_H
#define STACKDIVE_FORMATS_CHROME_EVENTS_H

#include "formats/chrome/profiles.h"
#include "formats/chrome/samples.h"

struct chrome_events {
    struct trace_spans spans; /* on threads */
    struct trace_spans async; /* on a track for each id */
    struct chrome_profiles profiles;
    struct chrome_samples samples;
    bool has_details;
    uint64_t unfinished; /* complete events without a duration */
    uint64_t unmatched; /* headers that only end */
    /* Complete events are written as they start or, by clang, as they end. */
    int64_t callers_last; /* above 0 when callers mostly follow their callees */
};

/* Adds the sources to the trace, the default first, and warns of what had to be guessed. */
void chrome_events_add_sources(struct chrome_events *events, const struct read_request *request,
                               struct skipped *skipped);
void chrome_events_free(struct chrome_events *events);

#endif
