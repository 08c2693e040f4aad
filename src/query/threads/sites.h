/*
 * Sums each stack of thread time up as a site: the user's method, and whether it runs there or what
 * it waits for. The runtime reaches one wait by many stacks as it inlines more, and all are one
 * site.
 */
#ifndef STACKDIVE_QUERY_THREADS_SITES_H
#define STACKDIVE_QUERY_THREADS_SITES_H

#include "query/own_code.h"
#include "query/samples/frame_catalog.h"

enum wait_reason {
    WAIT_NONE, /* the thread runs, or is in native code that is no known wait */
    WAIT_IDLE,
    /* The frames tell these. */
    WAIT_LOCK,
    WAIT_SEMAPHORE,
    WAIT_EVENT, /* also any handle, since the frames do not tell a mutex from an event */
    WAIT_TASK,
    WAIT_JOIN,
    WAIT_SLEEP,
    WAIT_IO,
    /* The kernel tells these. */
    WAIT_DISK,
    WAIT_NETWORK,
    WAIT_PAGE_FAULT,
    WAIT_CORE,
    WAIT_BLOCKED,
    WAIT_REASON_COUNT,
};

/* Returns the word that the table `waits` has for it. */
const char *wait_reason_name(enum wait_reason reason);

struct site {
    /*
     * It is the user's nearest frame; or else the nearest outside the core library; or else the
     * thread's. It is NONE if the stack has none of those.
     */
    uint32_t frame;
    enum wait_reason reason;
    bool is_own;
    uint32_t slot; /* of its heaviest stack */
};

enum stack_fact {
    FACT_IN_REQUEST = 1 << 0,
    FACT_IN_POOL = 1 << 1,
    FACT_IN_MAIN = 1 << 2,
    FACT_HAS_OWN = 1 << 3, /* its site is the user's, or a package's */
    FACT_SPINS = 1 << 4, /* a wait has begun to spin, so time on the CPU belongs to it */
    FACT_HAS_WAKER = 1 << 5,
    /* These two hold where samples end. Time in a stall of the sampler has neither. */
    FACT_ON_CPU = 1 << 6,
    FACT_IN_NATIVE = 1 << 7, /* without FACT_ON_CPU, it may have run or waited */

    FACT_IN_TASK = 1 << 8, /* it runs a task, or the rest of an async method */
    FACT_BELOW_MAIN = 1 << 9, /* its site is a method of the user's that Main has called */
    FACT_IN_TRACING = 1 << 10,
};

struct stack_facts {
    uint32_t site; /* among the sites, where samples end */
    uint32_t site_slot; /* the part of the stack that ends in the site's frame */
    uint32_t call; /* the frame that it called, such as Thread.Sleep; or NONE */
    uint32_t owner_slot; /* the part that ends in the thread, or else in the process */
    uint8_t awaited; /* enum wait_reason: the wait that the stack has entered, even if it runs */
    uint16_t facts; /* enum stack_fact */
};

struct sites {
    struct stack_facts *stacks; /* by slot */
    ARRAY(struct site) list;
};

/* Judges the live stacks, and sets their marks for the kinds of time. */
struct sites sites_find(struct weighed *weighed, struct catalog *catalog, struct own_code *own,
                        const struct document *document, const struct source *source);
void sites_free(struct sites *sites);

#endif
