#include "formats/nettrace/rows.h"

#include "base/memory.h"

enum { LEAST_HEADER_SIZE = 20, ROWS_ARE_COMPRESSED = 1 };

struct row_reader row_reader_of(struct bytes block, bool is_version_6)
{
    struct row_reader reader = { .cursor = cursor_over(block), .is_version_6 = is_version_6 };
    size_t header_size = cursor_u16(&reader.cursor);
    reader.is_compressed = cursor_u16(&reader.cursor) & ROWS_ARE_COMPRESSED;
    cursor_seek(&reader.cursor, header_size < LEAST_HEADER_SIZE ? SIZE_MAX : header_size);
    return reader;
}

bool row_read_plain(struct row_reader *reader)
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
