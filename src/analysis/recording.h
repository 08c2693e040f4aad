/* What the passes over an event stream have learnt, and the sources that they can compute. */
#ifndef STACKDIVE_ANALYSIS_RECORDING_H
#define STACKDIVE_ANALYSIS_RECORDING_H

#include "analysis/code.h"
#include "analysis/event_stats.h"
#include "document/document.h"

struct computed_source {
    char *key; /* its name, and for a source of chosen events their whole description */
    const struct source *source;
};

struct recording {
    struct trace *trace;
    struct event_stream *events;
    const char *label; /* the file, for messages */
    struct process_table process_table; /* sealed once the first pass has ended */
    struct code code;
    struct event_stats stats;
    ARRAY(struct computed_source) computed;
};

/* It borrows all three. */
struct recording *recording_new(struct trace *trace, struct event_stream *events,
                                const char *label);
void recording_free(struct recording *recording);

/* The first pass, which also computes the exceptions and the wanted or else the default source. */
bool recording_read(struct recording *recording, const struct source_choice *wanted,
                    struct progress *progress, struct error *error);
const struct source *recording_source(struct recording *recording,
                                      const struct source_choice *choice, struct progress *progress,
                                      struct error *error);

#endif
