/*
 * Tells apart the stacks of thread time: on the CPU, waiting for something, or with nothing to do.
 * A stack is judged by its frames and never by its weight, so that a wait cannot vanish by growing.
 */
#ifndef STACKDIVE_QUERY_SAMPLES_IDLE_H
#define STACKDIVE_QUERY_SAMPLES_IDLE_H

#include "query/query.h"
#include "query/samples/frame_catalog.h"

/* Returns the traits of all kinds of time that are in use: 0 unless the stacks are thread time. */
unsigned time_kinds_in(struct catalog *catalog);

/*
 * Returns whether those kinds come from the kernel's context switches, which tell running from
 * waiting.
 */
static inline bool is_kernel_time(unsigned kinds)
{
    return (kinds & TRAIT_BLOCKED) && !(kinds & TRAIT_UNMANAGED);
}

/*
 * Sets MARK_CPU, MARK_WAIT and MARK_UNKNOWN on the stacks of thread time. Unless the query shows
 * idle time, it then takes MARK_SAMPLED from the idle stacks, and returns their weight.
 */
double set_idle_aside(struct weighed *weighed, struct catalog *catalog,
                      const struct document *document, const struct source *source,
                      const struct query *query);

struct time_classes {
    uint32_t *traits; /* by frame in use: enum trait, with those of tidy_wait_traits() */
    bool *is_idle; /* by slot; NULL if no stack is */
};

/* Sets the same marks, and tells the idle stacks instead of hiding them. */
struct time_classes time_classes_of(struct weighed *weighed, struct catalog *catalog,
                                    const struct document *document, const struct source *source);
void time_classes_free(struct time_classes *classes);

#endif
