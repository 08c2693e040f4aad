/*
 * Samples of time at about a quarter of their size, for a reader that makes several sources of the
 * same millions of records. saved_finish() unpacks all but the variants, which wait for their use.
 */
#ifndef STACKDIVE_FORMATS_STACKS_PACKED_H
#define STACKDIVE_FORMATS_STACKS_PACKED_H

#include "model/trace.h"

static inline double ms_of_ns(int64_t ns)
{
    return (double)ns / 1e6;
}

/* Zeroed but for its first three fields, it is ready. */
struct packer {
    struct trace *trace; /* its duration grows to cover the samples */
    struct source *source;
    int64_t origin_ns; /* the time that becomes 0 ms */
    uint64_t end_ns; /* of the last sample, from the origin */
    uint32_t thread;
};

/* A sample takes the least room if it starts where the last one ended, on the same thread. */
void packer_add(struct packer *packer, int64_t start_ns, int64_t end_ns, uint32_t stack,
                uint32_t thread);
/* Moves the packed samples, if there are any, to `samples`, in the order in which they came. */
void packed_unpack(struct source *source);

#endif
