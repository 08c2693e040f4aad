/*
 * The events of perf: what a name such as "cycles:P", "cpu_core/cycles/u" or "sched:sched_switch"
 * says, which source the event becomes, and what its samples weigh.
 */
#ifndef STACKDIVE_FORMATS_PERF_EVENTS_H
#define STACKDIVE_FORMATS_PERF_EVENTS_H

#include "base/buffer.h"
#include "formats/format.h"

/* The parts borrow the name, or are constants. */
struct perf_event {
    struct bytes counted; /* "cycles", however it was spelled, sampled or restricted */
    struct bytes modifiers; /* "uP" */
    bool is_tracepoint;
};

struct perf_event perf_event_named(struct bytes name);
/* Appends the name, which for "cpu_core/cycles/P" and "cpu_atom/cycles/P" alike is "cycles:P". */
void perf_event_add_source_name(struct buffer *out, struct bytes name);
/* Whether the event is a timer of the time spent on a CPU. */
bool perf_event_is_clock(struct perf_event event);
/* What its periods count, such as "cycles", or "events" where the name is no word for that. */
struct bytes perf_event_unit(struct perf_event event);

enum { PERF_MOST_EVENTS = 4096 };

/* A zeroed struct has none. */
struct perf_sources {
    struct intern events; /* as printed */
    ARRAY(struct source *) source_of_event;
};

/* Returns NULL past the limit. Until the end, a sample weighs its period, or NAN without one. */
struct source *perf_sources_get(struct perf_sources *sources, struct trace *trace,
                                struct bytes event);
/* Settles the weights, the units, time 0 and the default source, and frees `sources`. */
void perf_sources_finish(struct perf_sources *sources, const struct read_request *request);

#endif
