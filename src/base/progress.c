#include "base/progress.h"

void progress_begin(struct progress *progress, const char *stage, uint64_t total)
{
    if (!progress)
        return;
    atomic_store(&progress->done, 0);
    atomic_store(&progress->total, total);
    atomic_store(&progress->stage, stage);
}

bool progress_update(struct progress *progress, uint64_t done, struct error *error)
{
    if (!progress)
        return true;
    atomic_store_explicit(&progress->done, done, memory_order_relaxed);
    return !progress_cancelled(progress) || FAIL(error, ERROR_CANCELLED, "cancelled");
}

bool progress_cancelled(const struct progress *progress)
{
    return progress && atomic_load_explicit(&progress->cancelled, memory_order_relaxed);
}
