/* What the first pass saw, which tells what each source would hold without computing it. */
#ifndef STACKDIVE_ANALYSIS_EVENT_STATS_H
#define STACKDIVE_ANALYSIS_EVENT_STATS_H

#include "decode/record.h"

/* The counting needs the records of these kinds to be decoded. */
#define STATS_KINDS (KIND_RANGE(KIND_SETTINGS, KIND_INTERVAL) | KIND_BIT(KIND_THREAD_SAMPLE))

struct event_stats {
    uint64_t kinds; /* the set of those that occur */
    ARRAY(bool) has_stacks; /* by event type */
    bool has_busy_samples; /* of a thread that was not idle or, in a nettrace, ran managed code */
    bool has_visible_events, has_visible_stacks; /* outside process 0, and not bookkeeping */
    bool has_method_rundown;
    double sample_interval_ms;
    bool has_stated_interval;
    double first_sample_ms, last_sample_ms, rundown_ms; /* NAN until seen */

    /* What the trace says about how it was recorded. Each is 0 when it does not say. */
    uint64_t stated_keywords; /* of the .NET runtime's provider */
    uint64_t kernel_flags; /* the first two group masks of the kernel's session */
    unsigned runtime_version; /* the major version of CoreCLR */
};

struct event_stats event_stats_empty(void);
void event_stats_count(struct event_stats *stats, const struct record *record, bool is_idle);
void event_stats_count_stack(struct event_stats *stats, uint32_t type, bool is_visible);
/* From this time on the recording holds only shutdown and rundown. It may be NAN. */
double event_stats_shutdown_ms(const struct event_stats *stats);
void event_stats_free(struct event_stats *stats);

static inline bool event_stats_has(const struct event_stats *stats, enum record_kind kind)
{
    return stats->kinds & KIND_BIT(kind);
}

#endif
