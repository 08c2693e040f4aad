/* How slow work tells how far it is, and learns that it should stop. Safe across threads. */
#ifndef STACKDIVE_BASE_PROGRESS_H
#define STACKDIVE_BASE_PROGRESS_H

#include "base/error.h"

#include <stdatomic.h>

/* A zeroed struct is ready. Every function accepts NULL, for work that nobody watches. */
struct progress {
    atomic_uint_fast64_t done, total; /* total 0: unknown */
    /* Not first, because clang takes the 0 of `{ 0 }` for no atomic pointer. */
    _Atomic(const char *) stage; /* a string literal, such as "reading" */
    atomic_bool cancelled;
};

void progress_begin(struct progress *progress, const char *stage, uint64_t total);
/* False, with ERROR_CANCELLED, when the work should stop. Call it every few milliseconds. */
bool progress_update(struct progress *progress, uint64_t done, struct error *error);
bool progress_cancelled(const struct progress *progress);

#endif
