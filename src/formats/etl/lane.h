/*
 * A lane is the buffers of one CPU in one file, oldest first, so its records are in time order.
 * A batch of compact context switches is written after them, so those get a second lane over the
 * same buffers.
 */
#ifndef STACKDIVE_FORMATS_ETL_LANE_H
#define STACKDIVE_FORMATS_ETL_LANE_H

#include "formats/etl/event_header.h"
#include "formats/etl/log_file.h"

/*
 * Compact context switches: many switches of one CPU in one record. Each names only the thread
 * that left, so the thread that came in is the one that leaves next.
 */

struct compact_switch {
    int64_t ticks;
    uint32_t old_tid, new_wait;
    uint8_t old_priority, old_state, old_wait_reason;
};

struct switch_batch {
    ARRAY(struct compact_switch) switches;
};

/* The CSwitch record that says the same as a compact switch. Its header is only a version. */
enum { SWITCH_HEADER_SIZE = 8, SWITCH_PAYLOAD_SIZE = 24, SWITCH_VERSION = 2 };

struct switch_record {
    uint8_t bytes[SWITCH_HEADER_SIZE + SWITCH_PAYLOAD_SIZE];
};

struct lane {
    const struct log_file *log;
    uint8_t log_number;
    const struct log_buffer *const *buffers;
    uint32_t buffer_count;
    bool of_switches;
};

/* Where a reader stands, so that another can start there. Zeroed is the start of the lane. */
struct lane_place {
    uint32_t buffer, offset, switch_index;
    int64_t ticks; /* of the event there, which a record without a time takes over */
};

struct log_memories {
    ARRAY(struct log_memory) list;
    size_t size; /* of those that are spent */
};

/* What the readers of one pass share. */
struct lane_context {
    struct warnings *warnings;
    struct log_memory scratch;
    uint64_t bytes_read;
    /* Unless `spent` is NULL, a reader leaves each buffer there and goes on with spare memory. */
    struct log_memories *spent, spare;
};

struct lane_reader {
    const struct lane *lane;
    struct lane_context *context;
    struct lane_place place; /* of the current event */

    struct lane_place at; /* of `record`, which in a lane of switches is the next batch */
    struct event_header record;
    struct log_memory memory;
    struct bytes records;

    struct switch_batch batch, next_batch;
};

/* These two are false at the end of the lane. Damage is skipped, with a warning. */
bool lane_start(struct lane_reader *reader, const struct lane *lane, struct lane_place place,
                struct lane_context *context);
bool lane_advance(struct lane_reader *reader);
/* Writes the current switch of a lane of switches as a record, and returns the header. */
struct event_header lane_switch(const struct lane_reader *reader, uint8_t pointer_size,
                                struct switch_record *record);
/* These two are for the current record of any other lane. The second warns if it is damaged. */
struct bytes lane_record_bytes(const struct lane_reader *reader);
bool lane_record_is_whole(const struct lane_reader *reader);
void lane_finish(struct lane_reader *reader);

/* Whether the lane's first or middle buffer shows that compact switches were recorded. */
bool lane_has_switch_batches(const struct lane *lane);
/* These two judge by its first buffer. */
bool lane_has_stack_keys(const struct lane *lane);
bool lane_has_64_bit_records(const struct lane *lane);

#endif
