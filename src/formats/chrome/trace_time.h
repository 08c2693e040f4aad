/*
 * The times of trace events. Files give microseconds, often since 1970, which a double holds only
 * to a quarter of one. So they are kept as whole nanoseconds from the first time that is read.
 */
#ifndef STACKDIVE_FORMATS_CHROME_TRACE_TIME_H
#define STACKDIVE_FORMATS_CHROME_TRACE_TIME_H

#include "base/bytes.h"

/* About 126 years. The sum or difference of two times within this limit cannot overflow. */
#define TRACE_TIME_LIMIT INT64_C(4000000000000000000)

/* A zeroed clock has read no time. */
struct trace_clock {
    bool has_origin;
    int64_t origin_us;
};

/* These are false when the text is not a number, or the result would be past the limit. */
bool trace_clock_read(struct trace_clock *clock, struct bytes microseconds, int64_t *ns);
bool trace_duration_read(struct bytes microseconds, int64_t *ns);
/* Leaves `time` as it is when the sum would be past the limit. */
bool trace_time_add(int64_t *time, int64_t duration);

static inline double ms_of_ns(int64_t ns)
{
    return (double)ns / 1e6;
}

#endif
