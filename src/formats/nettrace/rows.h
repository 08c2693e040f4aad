/* The rows of an event block. A compressed row leaves out what it shares with the one before. */
#ifndef STACKDIVE_FORMATS_NETTRACE_ROWS_H
#define STACKDIVE_FORMATS_NETTRACE_ROWS_H

#include "base/cursor.h"

struct row {
    uint32_t metadata_id, sequence, cpu, stack_id;
    uint32_t label_id; /* version 6 has this in place of the activities */
    uint64_t thread, capturing_thread; /* ids, or in version 6 indexes */
    uint64_t ticks;
    struct guid activity, related_activity;
    struct bytes payload;
};

/* A copy of a reader goes on from the same place. */
struct row_reader {
    struct cursor cursor;
    bool is_compressed, is_version_6;
    struct row row;
};

struct row_reader row_reader_of(struct bytes block, bool is_version_6);

/* The rest serves row_next(), and is here so that it becomes part of the loops over all rows. */

#define ALWAYS_INLINE __attribute__((always_inline)) static inline

enum row_flag {
    ROW_HAS_METADATA = 0x01,
    ROW_HAS_CAPTURE = 0x02,
    ROW_HAS_THREAD = 0x04,
    ROW_HAS_STACK = 0x08,
    ROW_HAS_ACTIVITY = 0x10,
    ROW_HAS_RELATED_ACTIVITY = 0x20,
    ROW_HAS_SIZE = 0x80,
};

static inline void row_take_guid(struct cursor *c, struct guid *guid)
{
    struct bytes bytes = cursor_take(c, sizeof *guid);
    if (bytes.size)
        memcpy(guid, bytes.data, sizeof *guid);
}

/* The time since the row before takes one to four bytes at random, so a loop would mispredict. */
static inline uint64_t row_take_time_step(struct cursor *c)
{
    struct cursor ahead = *c;
    uint32_t word = cursor_u32(&ahead), ends = ~word & 0x80808080U;
    if (!cursor_ok(&ahead) || !ends)
        return cursor_varint(c);

    c->position += (size_t)__builtin_ctz(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    return (word & 0x7F) | (word >> 1 & 0x3F80) | (word >> 2 & 0x1FC000) | (word >> 3 & 0xFE00000);
}

ALWAYS_INLINE bool row_read_compressed(struct row_reader *reader)
{
    struct cursor c = reader->cursor;
    struct row *row = &reader->row;
    unsigned flags = cursor_u8(&c);
    if (flags & ROW_HAS_METADATA)
        row->metadata_id = (uint32_t)cursor_varint(&c);
    row->sequence++;
    if (flags & ROW_HAS_CAPTURE) {
        row->sequence += (uint32_t)cursor_varint(&c);
        row->capturing_thread = cursor_varint(&c);
        row->cpu = (uint32_t)cursor_varint(&c);
    }
    if (flags & ROW_HAS_THREAD)
        row->thread = cursor_varint(&c);
    if (flags & ROW_HAS_STACK)
        row->stack_id = (uint32_t)cursor_varint(&c);
    row->ticks += row_take_time_step(&c);
    if (flags & ROW_HAS_ACTIVITY && reader->is_version_6)
        row->label_id = (uint32_t)cursor_varint(&c);
    else if (flags & ROW_HAS_ACTIVITY)
        row_take_guid(&c, &row->activity);
    if (flags & ROW_HAS_RELATED_ACTIVITY && !reader->is_version_6)
        row_take_guid(&c, &row->related_activity);
    size_t size = flags & ROW_HAS_SIZE ? (uint32_t)cursor_varint(&c) : row->payload.size;
    row->payload = cursor_take(&c, size);
    reader->cursor.position = c.position;
    reader->cursor.overrun = c.overrun;
    return cursor_ok(&c);
}

bool row_read_plain(struct row_reader *reader);

/* False at the end of the block, and at a malformed row, after which the cursor is not ok. */
ALWAYS_INLINE bool row_next(struct row_reader *reader)
{
    if (!cursor_left(&reader->cursor))
        return false;
    if (reader->is_compressed)
        return row_read_compressed(reader);

    /* A reader whose address is never passed on can stay in registers. */
    struct row_reader copy = *reader;
    bool is_read = row_read_plain(&copy);
    *reader = copy;
    return is_read;
}

#endif
