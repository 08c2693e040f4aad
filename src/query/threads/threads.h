/* Sums up what each thread did, or each group of threads that did the same. */
#ifndef STACKDIVE_QUERY_THREADS_THREADS_H
#define STACKDIVE_QUERY_THREADS_THREADS_H

#include "query/threads/waits.h"

/* Stuck threads come first and idle ones last; those between go by their time. */
enum thread_state { THREAD_STUCK, THREAD_RUNNING, THREAD_WAITING, THREAD_IDLE, THREAD_STATE_COUNT };

/* The parts of some time, in the source's unit. */
struct time_use {
    double total;
    double running; /* neither waiting nor idle; it holds the next two, and the sampler's stalls */
    double cpu, native; /* on the CPU for certain; in native code, which may have run or waited */
    double waiting;
    double native_cpu; /* the part of `cpu` that is known to be native code */
};

static inline bool time_use_is_mostly_native(struct time_use use)
{
    return use.native + use.native_cpu > use.cpu - use.native_cpu;
}

/* Adds the part of the stretch that the query keeps. */
void time_use_add(struct time_use *use, const struct tracks *tracks, const struct stretch *stretch);

struct thread_row {
    uint32_t track;
    enum thread_state state; /* by most of the time in which it had something to do */
    struct time_use use;
    uint32_t slot; /* its main stack: where it is stuck, or else spent most time in that state */
    double rank;
    uint32_t count; /* of the threads in its group */
};

struct thread_rows {
    ARRAY(struct thread_row) list;
    /* The tracks of a group follow from its row's by this, until NONE. */
    uint32_t *next_track;
};

/*
 * With `groups`, the threads of one process are one row if they are in one state, have the same
 * frames of the user's in their main stacks, and wait for the same kind of thing.
 */
struct thread_rows threads_of(const struct tracks *tracks, const struct waits *waits, bool groups);
void threads_free(struct thread_rows *rows);

#endif
