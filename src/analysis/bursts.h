/*
 * When the sampler ran, in a recording that turned it on only in bursts. Nothing is known of the
 * threads in between, so that time counts for none of them. A zeroed list means "all the time".
 */
#ifndef STACKDIVE_ANALYSIS_BURSTS_H
#define STACKDIVE_ANALYSIS_BURSTS_H

#include "model/source.h"

struct burst {
    double start_ms, end_ms;
    double ms_before; /* the length of all earlier bursts */
};

struct bursts {
    ARRAY(struct burst) list; /* in time order, and apart from each other */
};

/* They come in the order of their starts. One that touches the last lengthens it. */
void bursts_add(struct bursts *bursts, double start_ms, double ms);
/* Returns how much of the time from `start_ms` to `end_ms` was sampled. */
double bursts_ms(const struct bursts *bursts, double start_ms, double end_ms);
/* Returns the time itself, or from a gap or its edge, the start of the next burst if there is one.
 */
double bursts_skip_gap(const struct bursts *bursts, double time_ms);
/* Returns how many times longer a recording is than the part of it that was sampled. */
double bursts_scale(const struct bursts *bursts, double duration_ms);

struct sample_tags {
    ARRAY(uint32_t) list; /* one for each sample */
};

/*
 * Cuts the gaps out of samples that each last as long as they weigh, and notes that in the source.
 * Each part gets the tag of its sample; `tags` may be NULL.
 */
void bursts_clip(const struct bursts *bursts, struct source *source, struct sample_tags *tags,
                 double duration_ms);

#endif
