/* Finds what ended the waits of a site. Only waits.c needs this. */
#ifndef STACKDIVE_QUERY_THREADS_ENDERS_H
#define STACKDIVE_QUERY_THREADS_ENDERS_H

#include "query/threads/waits.h"

/* These two go by events, in time that grows with the row's waits. They return false without any.
 */
bool ender_find_waker(const struct tracks *tracks, struct wait_row *row);
/* `by_tid` starts empty, and serves all rows of the same tracks. */
bool ender_find_owner(const struct tracks *tracks, struct map *by_tid, struct wait_row *row);

/*
 * Goes by what other threads did during the waits, in a few passes over all stretches. It also
 * tells whether a semaphore or a handle is used as a lock, and sets `is_contended` if so.
 */
void ender_infer_holder(const struct tracks *tracks, struct wait_row *row);

/* Returns the waits that the runtime logged for the thread during this one, and their number. */
const struct logged_wait *wait_logged(const struct tracks *tracks, const struct wait *wait,
                                      size_t *count);

#endif
