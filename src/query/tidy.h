/* What the lists of data/builtin/tidy.ini say about a frame. */
#ifndef STACKDIVE_QUERY_TIDY_H
#define STACKDIVE_QUERY_TIDY_H

#include "model/frames.h"

enum trait {
    TRAIT_FRAMEWORK = 1 << 0, /* code that is not the user's, or that has no name */
    TRAIT_CORE = 1 << 1, /* framework too general to say why a thread waits */
    TRAIT_SYSTEM = 1 << 2, /* native code of the runtime or the operating system, named or not */
    TRAIT_NOISE = 1 << 3, /* charged to its caller */
    TRAIT_NAMELESS = 1 << 4, /* unnamed code or a stub, which says nothing of its own */
    TRAIT_WAKER = 1 << 5, /* the frames below it belong to another thread */
    /* Kinds of time. */
    TRAIT_CPU = 1 << 6,
    TRAIT_UNMANAGED = 1 << 7, /* working or waiting; the runtime does not say which */
    TRAIT_BLOCKED = 1 << 8,
    TRAIT_STALLED = 1 << 9, /* beside TRAIT_CPU: the thread may have been suspended */
    TRAIT_STARTUP = 1 << 10,
    TRAIT_WORKED = 1 << 14, /* beside TRAIT_UNMANAGED, where that was measured */
    TRAIT_WAITED = 1 << 15,

    TRAIT_LIBRARY = 1 << 11, /* a well-known package, which is no part of the framework */

    /* Only tidy_wait_traits() gives these. */
    TRAIT_LOCK = 1 << 16,
    TRAIT_SLEEP = 1 << 17,
    TRAIT_SIGNAL = 1 << 18, /* waits for an event, a task or a thread */
    TRAIT_IDLE_WAIT = 1 << 19, /* waits for work */
    TRAIT_IDLE_LOOP = 1 << 20, /* waits for work, and does it */
    TRAIT_HOST = 1 << 21, /* waits for the program's host to start, and then to shut down */
    TRAIT_SERVER = 1 << 22, /* only runs once a host has started */
    TRAIT_REQUEST = 1 << 23, /* serves a request, so nothing below it waits for work */

    /* Only tidy_reason_traits() gives these. */
    TRAIT_SEMAPHORE = 1 << 24,
    TRAIT_TASK = 1 << 25,
    TRAIT_JOIN = 1 << 26,
    TRAIT_IO = 1 << 27, /* blocks on a file, a socket or a process */
    TRAIT_SPIN = 1 << 28, /* waits on the CPU */
    TRAIT_POOL = 1 << 29, /* runs the thread pool's work */
    TRAIT_RUNS_TASK = 1 << 12,
    TRAIT_TRACING = 1 << 13,
};

struct tidy_rules;

struct tidy_rules *tidy_rules_new(void);
/* A set of enum trait. The frame's text must stay in place for as long as the rules are used. */
unsigned tidy_traits(struct tidy_rules *rules, const struct frame *frame);
/* How a frame of the framework waits. Only thread time asks, so these long lists load on demand. */
unsigned tidy_wait_traits(struct tidy_rules *rules, const struct frame *frame);
/* What a frame of the framework waits for, which fewer still ask. */
unsigned tidy_reason_traits(struct tidy_rules *rules, const struct frame *frame);
void tidy_rules_free(struct tidy_rules *rules);

#endif
