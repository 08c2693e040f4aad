#include "formats/pprof/protobuf.h"

struct protobuf_field protobuf_head(struct cursor *c)
{
    uint64_t tag = cursor_varint(c);
    struct protobuf_field field = { .number = tag >> 3, .type = (enum protobuf_type)(tag & 7) };
    if (field.type == PROTOBUF_VARINT || field.type == PROTOBUF_BYTES)
        field.value = cursor_varint(c);
    else if (field.type == PROTOBUF_FIXED64 || field.type == PROTOBUF_FIXED32)
        field.value = cursor_unsigned(c, field.type == PROTOBUF_FIXED64 ? 8 : 4);
    else
        cursor_fail(c);
    if (field.number == 0)
        cursor_fail(c);
    return field;
}

bool protobuf_next(struct cursor *c, struct protobuf_field *field)
{
    if (cursor_left(c) == 0)
        return false;
    *field = protobuf_head(c);
    if (field->type == PROTOBUF_BYTES)
        field->bytes = cursor_take(c, (size_t)MIN(field->value, SIZE_MAX));
    return cursor_ok(c);
}

void protobuf_add_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_add_char(out, (char)((value & 0x7F) | 0x80));
    buffer_add_char(out, (char)value);
}

static void add_tag(struct buffer *out, unsigned field, enum protobuf_type type)
{
    protobuf_add_varint(out, (uint64_t)field << 3 | type);
}

void protobuf_add_number(struct buffer *out, unsigned field, uint64_t value)
{
    if (value == 0)
        return;
    add_tag(out, field, PROTOBUF_VARINT);
    protobuf_add_varint(out, value);
}

void protobuf_add_double(struct buffer *out, unsigned field, double value)
{
    uint64_t bits;
    if (value == 0)
        return;
    memcpy(&bits, &value, sizeof bits);
    add_tag(out, field, PROTOBUF_FIXED64);
    for (unsigned shift = 0; shift < 64; shift += 8)
        buffer_add_char(out, (char)(bits >> shift & 0xFF));
}

void protobuf_add_message(struct buffer *out, unsigned field, struct buffer *message)
{
    add_tag(out, field, PROTOBUF_BYTES);
    protobuf_add_varint(out, message->size);
    buffer_add(out, message->data, message->size);
    buffer_truncate(message, 0);
}
