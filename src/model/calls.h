/* A call trace: every invocation, in pre-order, with each thread as a root. Never changes once
 * read. */
#ifndef STACKDIVE_MODEL_CALLS_H
#define STACKDIVE_MODEL_CALLS_H

#include "base/array.h"
#include "base/buffer.h"

enum call_kind {
    CALL_THREAD,
    CALL_PLAIN,
    CALL_DETAILED, /* it has values, though either blob may be missing */
    CALL_MANAGED_TO_UNMANAGED,
    CALL_UNMANAGED_TO_MANAGED,
};

/* Parallel arrays, indexed by call. */
struct calls {
    uint32_t count, capacity;
    uint32_t *parent; /* NONE for a thread */
    uint32_t *frame; /* in the trace's frames: FRAME_THREAD or FRAME_CODE */
    int64_t *sequence;
    uint8_t *kind; /* enum call_kind */
};

void calls_free(struct calls *calls);

#endif
