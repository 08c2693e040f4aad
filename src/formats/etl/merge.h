/*
 * The records of all lanes in time order, a batch at a time. Reading, expanding and merging happen
 * on a thread of its own, which reads only the files and their lanes.
 */
#ifndef STACKDIVE_FORMATS_ETL_MERGE_H
#define STACKDIVE_FORMATS_ETL_MERGE_H

#include "formats/etl/etl.h"

/* Each is one event: a damaged record is left out, and a compact switch has become a record. */
struct merged_record {
    struct event_header header;
    const uint8_t *bytes;
    int64_t ticks;
    double time_ms;
    uint64_t stack_hash; /* see struct event */
    uint16_t cpu;
};

struct record_batch {
    ARRAY(struct merged_record) records;
    /* The place of every lane, if the batch starts at a multiple of `checkpoint_step` records. */
    ARRAY(struct lane_place) places;
    struct warnings warnings;
    uint64_t bytes_read; /* by the whole merge so far */
};

/* Starts each lane at its place, or at its beginning if `places` is NULL. */
struct record_merge *record_merge_new(const struct etl *etl, const struct lane_place *places);
/* NULL after the last. A batch and the bytes that its records point to last until the next call. */
const struct record_batch *record_merge_next(struct record_merge *merge);
void record_merge_free(struct record_merge *merge);

#endif
