/*
 * A call trace: every invocation, with each thread as a root. A caller always precedes its callees.
 * Once read, the calls are in pre-order and never change.
 */
#ifndef STACKDIVE_MODEL_CALLS_H
#define STACKDIVE_MODEL_CALLS_H

#include "base/buffer.h"
#include "model/frames.h"

enum call_kind {
    CALL_THREAD,
    CALL_PLAIN,
    CALL_DETAILED, /* it has values, though either blob may be missing */
    CALL_MANAGED_TO_UNMANAGED,
    CALL_UNMANAGED_TO_MANAGED,
};

/* These are ids in `blobs`, or NONE for what was not recorded. */
struct call_blobs {
    uint32_t enter, leave;
};

struct call_span {
    double start_ms, end_ms; /* end_ms is NAN for a call that was not seen to end */
};

struct call_thread {
    uint32_t call;
    int64_t pid, tid; /* pid -1: unknown */
};

/* A method that the trace names, whether or not it was called. */
struct call_method {
    uint32_t frame;
    uint32_t token;
    bool has_token;
};

/* A zeroed struct is empty. */
struct calls {
    /* Parallel arrays, indexed by call. */
    uint32_t count, capacity;
    uint32_t *parent; /* NONE for a thread */
    uint32_t *frame; /* in the trace's frames: FRAME_THREAD, or one FRAME_CODE for each method */
    int64_t *sequence;
    uint8_t *kind; /* enum call_kind */
    struct call_blobs *values; /* NULL when no call is detailed */
    struct call_span *span; /* NULL when the trace has no times */

    struct intern blobs; /* encoded values, each distinct one kept once; see value.h */
    ARRAY(struct call_thread) threads; /* in the order of their calls */
    ARRAY(struct call_method) methods;
};

enum { CALLS_LIMIT = INT32_MAX };

/* Each returns the new call. The caller keeps the count below CALLS_LIMIT. */
uint32_t calls_add(struct calls *calls, uint32_t parent, uint32_t frame, int64_t sequence,
                   enum call_kind kind);
uint32_t calls_add_thread(struct calls *calls, uint32_t frame, int64_t pid, int64_t tid);
/* Returns the id of a blob, for `values`; NONE for an empty one. */
uint32_t calls_add_blob(struct calls *calls, struct bytes blob);
/* Gives every call a span. The trace must still be empty. */
void calls_keep_times(struct calls *calls);
/*
 * Puts calls that were added in time order into pre-order, with the threads by process and id.
 * Returns each one's new index, for the caller to free.
 */
uint32_t *calls_sort(struct calls *calls);
/* Returns a copy that shares nothing, for calls_free() and free(). */
struct calls *calls_copy(const struct calls *calls);
/* Frees the content, not the struct. */
void calls_free(struct calls *calls);

/* Returns the frame of a thread, named "NAME ID" or "ID". */
uint32_t calls_thread_frame(struct frames *frames, int64_t tid, const char *name);
uint32_t calls_method_frame(struct frames *frames, uint64_t function_id, const char *module_path,
                            const char *type, const char *method);

/* Returns the thread that a call ran on, in O(log threads). The calls must be in pre-order. */
const struct call_thread *calls_thread_of(const struct calls *calls, uint32_t call);
/* Returns a number that tells the same call after its file has grown, when its index may not. */
uint64_t calls_identity(const struct calls *calls, uint32_t call);
/* Returns how long it ran; NAN when unknown. */
double calls_duration_ms(const struct calls *calls, uint32_t call);
/* Returns "thread", "managed", "M2U" or "U2M". */
const char *call_kind_name(enum call_kind kind);

static inline bool call_is_transition(enum call_kind kind)
{
    return kind == CALL_MANAGED_TO_UNMANAGED || kind == CALL_UNMANAGED_TO_MANAGED;
}

#endif
