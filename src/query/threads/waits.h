/* Where threads waited, by site; which of those waits do not end; and what ended the others. */
#ifndef STACKDIVE_QUERY_THREADS_WAITS_H
#define STACKDIVE_QUERY_THREADS_WAITS_H

#include "query/threads/tracks.h"

/* The sampler's first rounds may lack a thread that was there all along. */
#define FIRST_ROUNDS_MS 100.0

/* One thread waited at one site without a break. */
struct wait {
    double start_ms, end_ms;
    uint32_t track;
    uint32_t slot; /* its last stack */
    bool is_kept; /* by the query, at least in part */
    bool is_open; /* it lasts until the tracks end */
    bool is_steady; /* it stayed on one stack for long enough to be stuck */
    bool is_stuck;
};

enum ender_evidence {
    ENDER_UNKNOWN,
    ENDER_WAKER, /* the kernel names it */
    ENDER_OWNER, /* the runtime names it */
    ENDER_INSIDE, /* it was in the method that takes the lock, and past the wait */
    ENDER_LIKELY, /* it was at work whenever threads waited, and seldom otherwise */
};

/* What ended the waits of a site: the holder of the lock, or the thread that woke the waiter. */
struct ender {
    enum ender_evidence evidence;
    /* Each is NONE if it is not known. A waker has only `frame`. */
    uint32_t site, frame;
    /* These give an example: the thread, during one of the waits. */
    int64_t tid;
    double start_ms, end_ms;
};

struct wait_row {
    uint32_t site;
    enum wait_reason reason; /* the site's, but an event that acts as a mutex is a lock */
    uint64_t count;
    uint32_t threads;
    double total_ms, max_ms;
    double stuck_ms, request_ms; /* parts of the total */
    /* This part is of threads that do next to nothing else, such as a loop between its polls. */
    double background_ms;
    double rank; /* the total less what holds nothing up */
    uint32_t heaviest_track;
    bool is_contended; /* it is a lock, or a semaphore that is used as one */
    struct ender ender;
    ARRAY(struct wait) waits; /* by track, and then in time order; also those that are not kept */
};

static inline bool wait_is_background(const struct wait_row *row)
{
    return 2 * row->background_ms > row->total_ms;
}

struct waits {
    ARRAY(struct wait_row) rows; /* by descending rank; those that the query drops have no count */
};

/* Leaves out the waits for work unless `with_idle`. */
struct waits waits_of(const struct tracks *tracks, bool with_idle);
void waits_free(struct waits *waits);

#endif
