/* What the first pass saw, which tells what each source would hold without computing it. */
#ifndef STACKDIVE_ANALYSIS_EVENT_STATS_H
#define STACKDIVE_ANALYSIS_EVENT_STATS_H

#include "analysis/notes.h"

enum { CLR_RUNTIME_START = 187 };

struct census {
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

struct census census_empty(void);
void census_count(struct census *census, const struct sighting *sighting, int64_t pid);
void census_count_stack(struct census *census, uint32_t type, bool is_visible);
void census_free(struct census *census);

static inline bool census_has(const struct census *census, enum event_kind kind)
{
    return census->kinds & KIND_BIT(kind);
}

#endif
