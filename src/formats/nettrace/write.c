#include "formats/nettrace/write.h"

#include "formats/put.h"

enum { BLOCK_VERSION = 2, ROWS_HEADER_SIZE = 20, COMPRESSED_ROWS = 1 };

void block_add(struct nettrace_output *out, enum block_kind kind, struct bytes body)
{
    static const char start[] = { TAG_BEGIN, TAG_BEGIN, TAG_END_OF_STREAM };
    const char *name = nettrace_block_name(kind);
    buffer_add(&out->bytes, start, sizeof start);
    buffer_put_number(&out->bytes, BLOCK_VERSION, 4);
    buffer_put_number(&out->bytes, BLOCK_VERSION, 4);
    buffer_put_number(&out->bytes, strlen(name), 4);
    buffer_add_text(&out->bytes, name);
    buffer_add_char(&out->bytes, TAG_END);
    buffer_put_number(&out->bytes, body.size, 4);
    buffer_put_number(&out->bytes, 0, -(out->offset + out->bytes.size) & 3);
    buffer_add(&out->bytes, body.data, body.size);
    buffer_add_char(&out->bytes, TAG_END);
}

static unsigned flags_of(const struct row *row, const struct row *previous)
{
    bool has_capture = row->sequence != previous->sequence + 1 || row->cpu != previous->cpu ||
                       row->capturing_thread != previous->capturing_thread;
    return (row->metadata_id != previous->metadata_id ? ROW_HAS_METADATA : 0U) |
           (row->metadata_id && has_capture ? ROW_HAS_CAPTURE : 0U) |
           (row->thread != previous->thread ? ROW_HAS_THREAD : 0U) |
           (row->stack_id != previous->stack_id ? ROW_HAS_STACK : 0U) |
           (guid_equal(&row->activity, &previous->activity) ? 0U : ROW_HAS_ACTIVITY) |
           (guid_equal(&row->related_activity, &previous->related_activity)
                ? 0U
                : ROW_HAS_RELATED_ACTIVITY) |
           (row->payload.size != previous->payload.size ? ROW_HAS_SIZE : 0U);
}

void row_add(struct row_writer *writer, const struct row *row)
{
    struct buffer *out = &writer->rows;
    unsigned flags = flags_of(row, &writer->previous);
    writer->first_ticks = out->size ? MIN(writer->first_ticks, row->ticks) : row->ticks;
    writer->last_ticks = MAX(writer->last_ticks, row->ticks);

    buffer_put_number(out, flags, 1);
    if (flags & ROW_HAS_METADATA)
        buffer_put_varint(out, row->metadata_id);
    if (flags & ROW_HAS_CAPTURE) {
        buffer_put_varint(out, row->sequence - writer->previous.sequence - 1);
        buffer_put_varint(out, row->capturing_thread);
        buffer_put_varint(out, row->cpu);
    }
    if (flags & ROW_HAS_THREAD)
        buffer_put_varint(out, row->thread);
    if (flags & ROW_HAS_STACK)
        buffer_put_varint(out, row->stack_id);
    buffer_put_varint(out, row->ticks - writer->previous.ticks);
    if (flags & ROW_HAS_ACTIVITY)
        buffer_add(out, &row->activity, sizeof row->activity);
    if (flags & ROW_HAS_RELATED_ACTIVITY)
        buffer_add(out, &row->related_activity, sizeof row->related_activity);
    if (flags & ROW_HAS_SIZE)
        buffer_put_varint(out, row->payload.size);
    if (row->payload.size)
        buffer_add(out, row->payload.data, row->payload.size);
    writer->previous = *row;
}

void rows_flush(struct row_writer *writer, enum block_kind kind, struct nettrace_output *out)
{
    if (writer->rows.size == 0)
        return;
    struct buffer body = { 0 };
    buffer_put_number(&body, ROWS_HEADER_SIZE, 2);
    buffer_put_number(&body, COMPRESSED_ROWS, 2);
    buffer_put_number(&body, writer->first_ticks, 8);
    buffer_put_number(&body, writer->last_ticks, 8);
    buffer_add(&body, writer->rows.data, writer->rows.size);
    block_add(out, kind, buffer_bytes(&body));
    buffer_free(&body);
    buffer_free(&writer->rows);
    *writer = (struct row_writer){ 0 };
}

void metadata_add(struct buffer *payload, uint32_t metadata_id, enum own_event id, const char *name,
                  const struct own_field *fields, size_t count)
{
    buffer_put_number(payload, metadata_id, 4);
    buffer_put_utf16(payload, OWN_PROVIDER);
    buffer_put_number(payload, id, 4);
    buffer_put_utf16(payload, name);
    buffer_put_number(payload, 0, 8); /* keywords */
    buffer_put_number(payload, 0, 4); /* version */
    buffer_put_number(payload, 0, 4); /* level */
    buffer_put_number(payload, count, 4);
    for (size_t i = 0; i < count; i++) {
        buffer_put_number(payload, fields[i].type, 4);
        buffer_put_utf16(payload, fields[i].name);
    }
}
