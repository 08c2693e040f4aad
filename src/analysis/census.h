/* What the first pass saw, which tells what each source would hold without computing it. */
#ifndef STACKDIVE_ANALYSIS_CENSUS_H
#define STACKDIVE_ANALYSIS_CENSUS_H

#include "analysis/notes.h"

struct census {
    uint64_t kinds; /* the set of those that occur */
    ARRAY(bool) has_stacks; /* by event type */
    bool has_busy_samples; /* of a thread that was not idle or, in a nettrace, ran managed code */
    bool has_visible_events, has_visible_stacks; /* outside process 0, and not bookkeeping */
    bool has_method_rundown;
    double sample_interval_ms;
    bool has_stated_interval;
    double first_sample_ms, last_sample_ms, rundown_ms; /* NAN until seen */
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
