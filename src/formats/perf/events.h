/* What the name of a perf event says: "cycles:P", "cpu_core/cycles/u", "sched:sched_switch". */
#ifndef STACKDIVE_FORMATS_PERF_EVENTS_H
#define STACKDIVE_FORMATS_PERF_EVENTS_H

#include "base/buffer.h"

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
bool perf_event_counts_nanoseconds(struct perf_event event);
/* What its periods count, such as "cycles", or "events" where the name is no word for that. */
struct bytes perf_event_unit(struct perf_event event);

#endif
