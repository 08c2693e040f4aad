/* One thrown exception. */
#ifndef STACKDIVE_MODEL_EXCEPTION_H
#define STACKDIVE_MODEL_EXCEPTION_H

#include <stdbool.h>
#include <stdint.h>

/* The first five are DebugTools' own numbers. */
enum exception_status {
    EXCEPTION_INCOMPLETE,
    EXCEPTION_CAUGHT,
    EXCEPTION_UNMANAGED_CAUGHT,
    EXCEPTION_SUPERSEDED,
    EXCEPTION_UNHANDLED_IN_FILTER,
    EXCEPTION_STATUS_UNKNOWN, /* the recording has no catch events */
};

/* Text belongs to the trace, and is NULL when unknown. */
struct exception {
    int64_t pid, tid; /* pid -1: unknown */
    double time_ms; /* NAN: unknown */
    int64_t sequence; /* counts from 1 on each thread */
    const char *type, *message;
    enum exception_status status;
    const char *thrown_frame, *handled_frame; /* Namespace.Type.Method */
    const char *user_frame; /* the user's method nearest to the throw; only a query fills it in */
    const char *file; /* of that method; it and `line` are known only to a query with lines */
    uint32_t line;
    uint32_t stack; /* in the source "exceptions", or NONE */
    uint32_t thrown_call, handled_call; /* in the trace's calls, or NONE */
};

/* Returns "Caught" and so on; NULL for EXCEPTION_STATUS_UNKNOWN. */
const char *exception_status_name(enum exception_status status);

#endif
