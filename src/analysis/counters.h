/* The EventCounters of a recording, each as the readings that its program logged. */
#ifndef STACKDIVE_ANALYSIS_COUNTERS_H
#define STACKDIVE_ANALYSIS_COUNTERS_H

#include "analysis/collector.h"

/* It sums up the interval that ends at its time. */
struct counter_reading {
    double time_ms;
    double mean, min, max; /* of an incrementing counter, all three are its rate in a second */
    double weight; /* the number of values behind the mean, or the seconds behind the rate */
};

/* The text is the trace's, and may be "". */
struct counter {
    uint32_t thread; /* that first logged it */
    double first_ms; /* when it did so */
    const char *provider, *name, *title, *unit;
    bool is_incrementing;
    ARRAY(struct counter_reading) readings; /* in time order */
};

struct counters {
    ARRAY(struct counter) list; /* in order of appearance */
    struct intern keys; /* their ids are indexes in the list */
};

/* Its state is a `struct counters`. */
extern const struct collector counters_collector;

#endif
