/*
 * Mends the order of the profiler's events while a file is followed. Each CPU's buffer is written
 * when it fills, so an event can arrive before its predecessor or its method's name; it then waits
 * here for a moment.
 */
#ifndef STACKDIVE_ANALYSIS_CALLS_PROFILER_QUEUE_H
#define STACKDIVE_ANALYSIS_CALLS_PROFILER_QUEUE_H

#include "analysis/calls/profiler.h"

/* Set `profiler` and zero the rest. */
struct profiler_queue {
    struct profiler *profiler;
    ARRAY(struct queued_event) events;
};

/* Ignores other providers. The event's type must last until it has been released. */
void profiler_queue_add(struct profiler_queue *queue, const struct event *event);
/* Passes on what is in order by now, or has waited too long. `now_ms` is on any steady clock. */
void profiler_queue_release(struct profiler_queue *queue, double now_ms);
/* Passes on all that is left, and frees the queue. */
void profiler_queue_flush(struct profiler_queue *queue);

#endif
