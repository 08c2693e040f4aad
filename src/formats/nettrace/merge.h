/*
 * The rows of all event blocks in time order, a batch at a time. A block is opened when its first
 * row is due and split into runs in time order, and the runs are merged. That happens on a thread
 * of its own, which reads only the file and the trace's lists of blocks and runs.
 */
#ifndef STACKDIVE_FORMATS_NETTRACE_MERGE_H
#define STACKDIVE_FORMATS_NETTRACE_MERGE_H

#include "formats/nettrace/nettrace.h"

/* A batch ends after each so many rows of a merge, and sooner where the rows are large. */
enum { ROWS_PER_CHECKPOINT = 4096 };

/* Every row passes from one core to another, which costs by the byte, so this is kept small. */
struct merged_row {
    uint64_t ticks, thread;
    const uint8_t *payload;
    uint32_t payload_size, metadata_id, cpu, stack_id;
    uint32_t block; /* its index in the trace's blocks */
    uint32_t labels; /* the row's label id in version 6; else an index in the batch's activities */
};

struct row_activities {
    struct guid own, related;
};

struct row_batch {
    ARRAY(struct merged_row) rows;
    ARRAY(struct row_activities) activities; /* rows that follow each other may share one */
    struct merge_key first_key; /* a merge that starts here begins with this batch */
    uint64_t bytes_read; /* by the whole merge so far */
    uint64_t unreadable_at; /* where a block proved shorter than when it was listed; else 0 */
};

/* Leaves out the rows before `start`. */
struct row_merge *row_merge_new(const struct nettrace *trace, struct merge_key start);
/* NULL after the last. A batch and the bytes that its rows point to last until the next call. */
const struct row_batch *row_merge_next(struct row_merge *merge);
void row_merge_free(struct row_merge *merge);

#endif
