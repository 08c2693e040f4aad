#include "analysis/calls/profiler_queue.h"

#include <math.h>

/* ETW writes out a buffer that is not full after a second. */
enum { PATIENCE_MS = 2500, QUEUE_LIMIT = 200000 };

struct queued_event {
    struct event event; /* its payload is our copy, and it has no stack */
    size_t arrival;
    double waiting_since_ms; /* NAN until a release has passed it over */
};

static int compare_times(const void *a, const void *b)
{
    const struct queued_event *x = a, *y = b;
    return x->event.time_ms != y->event.time_ms ? COMPARE(x->event.time_ms, y->event.time_ms)
                                                : COMPARE(x->arrival, y->arrival);
}

static void release(struct profiler_queue *queue, double now_ms, bool is_forced)
{
    ARRAY_SORT(queue->events, compare_times);
    size_t kept = 0;
    for (size_t i = 0; i < queue->events.count; i++) {
        struct queued_event queued = queue->events.items[i];
        struct record record = record_of(&queued.event, PROFILER_KINDS);
        if (is_forced || now_ms - queued.waiting_since_ms > PATIENCE_MS ||
            profiler_is_ready_for(queue->profiler, &record)) {
            profiler_take(queue->profiler, &record);
            free((void *)queued.event.payload.data);
            continue;
        }
        queued.arrival = kept;
        if (isnan(queued.waiting_since_ms))
            queued.waiting_since_ms = now_ms;
        queue->events.items[kept++] = queued;
    }
    queue->events.count = kept;
}

void profiler_queue_add(struct profiler_queue *queue, const struct event *event)
{
    struct record record = record_of(event, PROFILER_KINDS);

    if (profiler_is_ready_for(queue->profiler, &record)) {
        profiler_take(queue->profiler, &record);
        return;
    }
    struct queued_event queued = { *event, queue->events.count, NAN };
    queued.event.stack = (struct bytes){ 0 };
    queued.event.payload.data =
        memcpy(allocate(event->payload.size, 1), event->payload.data, event->payload.size);
    ARRAY_PUSH(queue->events, queued);
    if (queue->events.count >= QUEUE_LIMIT)
        release(queue, NAN, true);
}

void profiler_queue_release(struct profiler_queue *queue, double now_ms)
{
    release(queue, now_ms, false);
}

void profiler_queue_flush(struct profiler_queue *queue)
{
    release(queue, NAN, true);
    ARRAY_FREE(queue->events);
}
