/* The events of `perf script` text as sources, and what their samples weigh. */
#ifndef STACKDIVE_FORMATS_PERF_SOURCES_H
#define STACKDIVE_FORMATS_PERF_SOURCES_H

#include "formats/format.h"

enum { PERF_MOST_EVENTS = 4096 };

/* A zeroed struct has none. */
struct perf_sources {
    struct intern events; /* as printed */
    ARRAY(struct source *) source_of_event;
};

/* NULL past the limit. Until the end, its samples weigh their period, or NAN when they have none.
 */
struct source *perf_sources_get(struct perf_sources *sources, struct trace *trace,
                                struct bytes event);
/* Settles the weights, the units, time 0 and the default source, and frees `sources`. */
void perf_sources_finish(struct perf_sources *sources, const struct read_request *request);

#endif
