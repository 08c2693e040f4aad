/*
 * Tells native work from waiting. The .NET sampler only says that a thread is outside managed code;
 * the system says, for each tenth of a second or so, how long the thread was blocked. Each stack is
 * given the share of blocked time that best explains all of those figures.
 */
#ifndef STACKDIVE_ANALYSIS_SOURCES_NATIVE_TIME_H
#define STACKDIVE_ANALYSIS_SOURCES_NATIVE_TIME_H

#include "decode/record.h"

/* It starts zeroed. */
struct native_time {
    ARRAY(struct activity_span) spans;
    ARRAY(uint32_t) last_spans; /* by thread: 1 + an index in `spans`, or 0 */
};

/* Takes a record of KIND_THREAD_CPU. */
void native_time_take(struct native_time *native, const struct record *record);
/* Changes the kind of each unmanaged sample whose stack clearly worked, or clearly waited. */
void native_time_settle(const struct native_time *native, struct source *source,
                        struct frames *frames);
void native_time_free(struct native_time *native);

#endif
