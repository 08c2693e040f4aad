/* The garbage collections of a recording, and the pauses that they caused. */
#ifndef STACKDIVE_ANALYSIS_COLLECTIONS_H
#define STACKDIVE_ANALYSIS_COLLECTIONS_H

#include "analysis/collector.h"

enum { OLDEST_GENERATION = 2 };

/* A figure is NAN if the trace does not give it. */
struct collection {
    uint32_t thread; /* that paused the program for it */
    uint32_t number, generation; /* the generation may be NONE */
    enum gc_kind kind;
    enum gc_cause cause;
    const char *reason; /* the runtime's name for the cause, or NULL; the text is the trace's */
    uint32_t trigger; /* its index in the triggers */

    double start_ms; /* a little after its pause began */
    double end_ms; /* when it told the size of the heap */
    double pause_ms; /* a background collection has several, which this adds up */
    double before_bytes, after_bytes; /* of the whole heap, with its free space */
    double promoted_bytes; /* the survivors, so for the oldest generation all that is alive */
    double
        large_bytes; /* on the large object heap afterwards; the survivors, if it was collected */
    double allocated_bytes; /* since the process's previous collection started */
};

/* The program stood still from when the runtime began to suspend it until it had resumed. */
struct gc_pause {
    uint32_t thread; /* that began it */
    double start_ms, stop_ms; /* NAN outside the trace */
};

/* A call of GC.Collect, or the allocation that used up a generation's budget. */
struct gc_trigger {
    double time_ms;
    uint32_t thread;
    uint32_t stack; /* in the collected source, or NONE */
    bool is_start; /* old runtimes log no trigger, but a stack with the start of a collection */
};

/* Each list is in time order. Suspensions for other purposes, such as sampling, are left out. */
struct collections {
    ARRAY(struct collection) list;
    ARRAY(struct gc_pause) pauses;
    ARRAY(struct gc_trigger) triggers;
    struct gc_tracker *tracker; /* only during the pass */
};

/* Its state is a `struct collections`. */
extern const struct collector collections_collector;

#endif
