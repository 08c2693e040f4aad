/*
 * Compact context switches: many switches of one CPU in one record. Each names only the thread
 * that left, so the thread that came in is the one that leaves next.
 */
#ifndef STACKDIVE_FORMATS_ETL_SWITCH_BATCH_H
#define STACKDIVE_FORMATS_ETL_SWITCH_BATCH_H

#include "base/array.h"
#include "base/bytes.h"

struct compact_switch {
    int64_t ticks;
    uint32_t old_tid, new_wait;
    uint8_t old_priority, old_state, old_wait_reason;
};

struct switch_batch {
    ARRAY(struct compact_switch) switches;
};

enum { SWITCH_PAYLOAD_SIZE = 24, SWITCH_VERSION = 2 };

/* Replaces the content of `batch`. */
void switch_batch_read(struct switch_batch *batch, struct bytes payload, uint32_t os_build);
/* The payload of the CSwitch event that says the same. */
void switch_payload(const struct compact_switch *out, const struct compact_switch *next,
                    uint8_t payload[SWITCH_PAYLOAD_SIZE]);

#endif
