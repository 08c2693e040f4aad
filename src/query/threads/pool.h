/* Whether the .NET thread pool ran short of threads because the program blocked them. */
#ifndef STACKDIVE_QUERY_THREADS_POOL_H
#define STACKDIVE_QUERY_THREADS_POOL_H

#include "query/threads/waits.h"

/* Waits for locks do not count here, nor do threads that were stuck before the trace began. */
struct pool_use {
    const struct wait_row *blocker; /* the site that blocks the pool for longest, or NULL */
    double blocked_ms; /* of all threads at all sites */
    uint32_t most_blocked; /* at once */

    /* The pool is tight while two or more are blocked, and either one for each core or none is
     * idle. */
    double tight_ms;
    double full_ms; /* of that time, none was idle */
    bool has_backlog; /* work was done in that time, so each thread found more waiting for it */
    uint32_t logged_growths; /* the runtime added a thread for lack of one while it was tight */
    uint32_t added; /* threads that began while it was tight, and were blocked in their turn */
    uint32_t first_size, largest_size; /* when it first got tight, and at most */
};

struct pool_use pool_use_of(const struct tracks *tracks, const struct waits *waits);

#endif
