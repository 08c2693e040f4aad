/* The matches of a query in a call trace that is still growing, each found once. */
#ifndef STACKDIVE_QUERY_CALLS_WATCH_H
#define STACKDIVE_QUERY_CALLS_WATCH_H

#include "query/calls/filter.h"

struct call_watch {
    struct call_filter filter;
    ARRAY(uint32_t) found; /* by the latest update, in the order of arrival */

    ARRAY(uint8_t) marks; /* by call */
    ARRAY(uint32_t) thread; /* by call: an index in the threads */
    ARRAY(bool) is_seen; /* by frame, for --unique */
    ARRAY(uint32_t) running; /* calls that may yet match by their result */
};

/* Refuses the options that need the whole trace. Free the watch either way. */
bool call_watch_init(struct call_watch *watch, const struct trace *trace, const struct query *query,
                     struct error *error);
/* Looks at what trace->calls has gained, which need not be in pre-order. */
void call_watch_update(struct call_watch *watch);
const struct call_thread *call_watch_thread(const struct call_watch *watch, uint32_t call);
void call_watch_free(struct call_watch *watch);

#endif
