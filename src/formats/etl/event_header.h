/* One record of an ETL buffer, under any of its kinds of header. */
#ifndef STACKDIVE_FORMATS_ETL_EVENT_HEADER_H
#define STACKDIVE_FORMATS_ETL_EVENT_HEADER_H

#include "base/buffer.h"
#include "events/catalog.h"

enum header_kind {
    HEADER_INVALID,
    HEADER_SYSTEM,
    HEADER_COMPACT,
    HEADER_PERFINFO,
    HEADER_CLASSIC,
    HEADER_INSTANCE,
    HEADER_EVENT,
    HEADER_MESSAGE, /* WPP */
};

enum { HOOK_HEADER = 0x0000, HOOK_CONTEXT_SWITCH = 0x0524, HOOK_SWITCH_BATCH = 0x0525 };
enum { HOOK_SAMPLE = 0x0F2E, NOT_A_HOOK = 0x10000 };

/* Enough for the longest header. */
enum { RECORD_HEAD_SIZE = 80 };

struct event_header {
    int64_t ticks;
    uint32_t hook; /* NOT_A_HOOK unless it has one of the kernel's own headers */
    uint16_t header_size, size; /* the second includes the first */
    enum header_kind kind;
    uint8_t pointer_size;
    bool has_time;
};

/* Reads the header at the start of `bytes`; the rest of the record need not be there. */
bool event_header_read(struct bytes bytes, struct event_header *record);

/* Whether the record at the start of `bytes` names code, a process or a thread, or sets a rate. */
bool record_gives_names(const struct event_header *record, struct bytes bytes);

/* False when the record's extended data is malformed. */
bool record_is_whole(const struct event_header *record, struct bytes bytes);
/* Returns the `stack_hash` of the record's event. */
uint64_t record_stack_hash(const struct event_header *record, const uint8_t *bytes);

/* Finds the types of records. Start with only `catalog` set. */
struct record_decoder {
    struct event_catalog *catalog;
    struct buffer key;
    struct {
        uint32_t tag;
        const struct event_type *type;
    } recent_kernel[256];
};

/* Sets all of a whole record's `event` but its number, time, CPU and hashes. */
void record_decode(struct record_decoder *decoder, const struct event_header *record,
                   struct bytes bytes, struct event *event);

#endif
