/* What the .NET runtime logs about blocking: waits for locks and handles, and the pool's growth. */
#ifndef STACKDIVE_ANALYSIS_WAIT_EVENTS_H
#define STACKDIVE_ANALYSIS_WAIT_EVENTS_H

#include "analysis/collector.h"

struct logged_wait {
    double start_ms, end_ms;
    uint32_t thread; /* in the trace's threads */
    int64_t owner_tid; /* of the thread that held the lock when the wait began; 0 if not known */
    bool is_for_lock;
};

/* The pool reviews its size as work gets done, and when it lacks a thread. */
struct pool_review {
    double time_ms;
    uint32_t process;
    bool is_for_starvation;
};

/* The system says that a thread was on a CPU at some moment of this time. */
struct thread_run {
    double start_ms, end_ms;
    uint32_t thread;
};

struct wait_events {
    ARRAY(struct thread_run) runs; /* by thread and time; only if it was sampled in bursts */
    ARRAY(struct logged_wait) waits; /* by thread, and then in time order */
    ARRAY(struct pool_review) reviews; /* in time order */
    ARRAY(struct open_wait) open; /* by thread, during the job */
};

/*
 * Its state is a struct wait_events. In a recording without thread time, its source also has each
 * wait as a sample that ends in BLOCKED_TIME.
 */
extern const struct collector wait_events_collector;

bool wait_events_has_waits(const struct event_stats *stats);
/* Returns whether one of the thread's `runs` reaches into this time. */
bool wait_events_has_run(const struct wait_events *events, uint32_t thread, double start_ms,
                         double end_ms);

#endif
