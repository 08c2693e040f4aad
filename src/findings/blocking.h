/* What the findings about threads share: their tracks, which are made once, and their words. */
#ifndef STACKDIVE_FINDINGS_BLOCKING_H
#define STACKDIVE_FINDINGS_BLOCKING_H

#include "findings/finding.h"
#include "query/threads/waits.h"

#define BLOCKING_NEEDS \
    { \
        .sources = { "thread-time" }, .collectors = { &wait_events_collector } \
    }

struct blocking {
    struct tracks tracks;
    struct waits waits; /* it is empty if the file shows no waits */
};

/* Returns NULL after an error. The inquiry keeps it. */
const struct blocking *inquiry_blocking(struct inquiry *inquiry, struct error *error);
void blocking_free(struct blocking *blocking);

/* Returns whether the site is the user's code or serves a request, and so is fit to blame. */
bool site_is_blamable(const struct tracks *tracks, const struct site *site);
/* Returns whether one of the findings so far blames this site's frame. */
bool site_is_blamed(const struct inquiry *inquiry, const struct tracks *tracks,
                    const struct site *site);

/* Makes the site's rows of `waits` the evidence. */
void show_wait(struct inquiry *inquiry, struct finding *finding, const struct tracks *tracks,
               const struct site *site);

/* These return words for a sentence. */
const char *frame_words(struct inquiry *inquiry, const struct tracks *tracks, uint32_t frame);
const char *site_words(struct inquiry *inquiry, const struct tracks *tracks,
                       const struct site *site);
/* Spells a sum of stretches. If they lie in bursts, it is an estimate for the whole time. */
const char *total_words(struct inquiry *inquiry, const struct tracks *tracks, double ms);
/* Returns " (12 NOUN, up to 3 ms)" for the row's waits, or as much of that as is known. */
const char *count_words(struct inquiry *inquiry, const struct tracks *tracks,
                        const struct wait_row *row, const char *noun);
/* Returns "a lock", "a task" and so on. */
const char *reason_words(enum wait_reason reason);
/* Returns the sentence " Its holder is in ...", or "" if the trace does not show that. */
const char *holder_words(struct inquiry *inquiry, const struct tracks *tracks,
                         const struct wait_row *row);

#endif
