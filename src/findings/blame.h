/* Where some operations spent their time, for the findings about requests and calls. */
#ifndef STACKDIVE_FINDINGS_BLAME_H
#define STACKDIVE_FINDINGS_BLAME_H

#include "analysis/operations/operation_time.h"
#include "findings/finding.h"

struct blame {
    /* This is the user's method that is nearest to most of their time. Both names may be NULL. */
    const char *frame, *method; /* its whole name, and as its author would say it */
    const char *caller; /* the user's method that nearly always called it, or NULL */
    double frame_ms;
    bool is_await; /* most of that time is awaits */
};

/* Gathers the time of operations, which costs a pass and so waits until there is a suspect. */
const struct operation_time *blame_gather(struct inquiry *inquiry, struct error *error);
/* Weighs the operations that `is_suspect` marks. It adds the marks of those inside them. */
bool blame_operations(struct inquiry *inquiry, bool *is_suspect, struct blame *blame,
                      struct error *error);
/*
 * Returns whether the slowness is only the symptom of an earlier alarm: of one that names the same
 * frame, or of a starved pool, which makes every await late.
 */
bool blame_is_taken(const struct inquiry *inquiry, const char *frame, bool is_own_work);

#endif
