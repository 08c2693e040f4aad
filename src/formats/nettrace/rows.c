#include "formats/nettrace/rows.h"

#include "base/memory.h"

enum { LEAST_HEADER_SIZE = 20, ROWS_ARE_COMPRESSED = 1 };

enum row_flag {
    HAS_METADATA = 0x01,
    HAS_CAPTURE = 0x02,
    HAS_THREAD = 0x04,
    HAS_STACK = 0x08,
    HAS_ACTIVITY = 0x10,
    HAS_RELATED_ACTIVITY = 0x20,
    HAS_SIZE = 0x80,
};

struct row_reader row_reader_of(struct bytes block, bool is_version_6)
{
    struct row_reader reader = { .cursor = cursor_over(block), .is_version_6 = is_version_6 };
    size_t header_size = cursor_u16(&reader.cursor);
    reader.is_compressed = cursor_u16(&reader.cursor) & ROWS_ARE_COMPRESSED;
    cursor_seek(&reader.cursor, header_size < LEAST_HEADER_SIZE ? SIZE_MAX : header_size);
    return reader;
}

/* Inline, so that the cursor of the hottest loop can stay in registers. */
static inline void take_guid(struct cursor *c, struct guid *guid)
{
    struct bytes bytes = cursor_take(c, sizeof *guid);
    if (bytes.size)
        memcpy(guid, bytes.data, sizeof *guid);
}

/* The time since the row before takes one to four bytes at random, so a loop would mispredict. */
static inline uint64_t take_time_step(struct cursor *c)
{
    struct cursor ahead = *c;
    uint32_t word = cursor_u32(&ahead), ends = ~word & 0x80808080U;
    if (!cursor_ok(&ahead) || !ends)
        return cursor_varint(c);

    c->position += (size_t)__builtin_ctz(ends) / 8 + 1;
    word &= ends ^ (ends - 1);
    return (word & 0x7F) | (word >> 1 & 0x3F80) | (word >> 2 & 0x1FC000) | (word >> 3 & 0xFE00000);
}

static bool read_compressed(struct row_reader *reader)
{
    struct cursor c = reader->cursor;
    struct row *row = &reader->row;
    unsigned flags = cursor_u8(&c);
    if (flags & HAS_METADATA)
        row->metadata_id = (uint32_t)cursor_varint(&c);
    row->sequence++;
    if (flags & HAS_CAPTURE) {
        row->sequence += (uint32_t)cursor_varint(&c);
        row->capturing_thread = cursor_varint(&c);
        row->cpu = (uint32_t)cursor_varint(&c);
    }
    if (flags & HAS_THREAD)
        row->thread = cursor_varint(&c);
    if (flags & HAS_STACK)
        row->stack_id = (uint32_t)cursor_varint(&c);
    row->ticks += take_time_step(&c);
    if (flags & HAS_ACTIVITY && reader->is_version_6)
        row->label_id = (uint32_t)cursor_varint(&c);
    else if (flags & HAS_ACTIVITY)
        take_guid(&c, &row->activity);
    if (flags & HAS_RELATED_ACTIVITY && !reader->is_version_6)
        take_guid(&c, &row->related_activity);
    size_t size = flags & HAS_SIZE ? (uint32_t)cursor_varint(&c) : row->payload.size;
    row->payload = cursor_take(&c, size);
    reader->cursor.position = c.position;
    reader->cursor.overrun = c.overrun;
    return cursor_ok(&c);
}

static bool read_plain(struct row_reader *reader)
{
    struct cursor *outer = &reader->cursor;
    struct cursor c = cursor_over(cursor_take(outer, cursor_u32(outer)));
    struct row *row = &reader->row;
    row->metadata_id = cursor_u32(&c) & INT32_MAX;
    row->sequence = cursor_u32(&c);
    row->thread = cursor_u64(&c);
    row->capturing_thread = cursor_u64(&c);
    row->cpu = cursor_u32(&c);
    row->stack_id = cursor_u32(&c);
    row->ticks = cursor_u64(&c);
    if (reader->is_version_6) {
        row->label_id = cursor_u32(&c);
    } else {
        row->activity = cursor_guid(&c);
        row->related_activity = cursor_guid(&c);
        cursor_skip(outer, MIN(-outer->position & 3, cursor_left(outer)));
    }
    row->payload = cursor_take(&c, cursor_u32(&c));
    if (!cursor_ok(&c))
        cursor_fail(outer);
    return cursor_ok(outer);
}

bool row_next(struct row_reader *reader)
{
    if (!cursor_left(&reader->cursor))
        return false;
    return reader->is_compressed ? read_compressed(reader) : read_plain(reader);
}
