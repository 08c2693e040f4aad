#include "tests/support/payload.h"

#include "base/text.h"

void put_number(struct buffer *out, uint64_t number, size_t size)
{
    uint8_t bytes[sizeof number];
    for (size_t index = 0; index < sizeof bytes; index++)
        bytes[index] = (uint8_t)(number >> 8 * index);
    buffer_add(out, bytes, size);
}

void patch_number(struct buffer *out, size_t offset, uint64_t number, size_t size)
{
    for (size_t index = 0; index < size; index++)
        out->data[offset + index] = (char)(number >> 8 * index);
}

void put_varint(struct buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        put_number(out, number | 0x80, 1);
    put_number(out, number, 1);
}

static void put_zeros(struct buffer *out, size_t count)
{
    static const uint8_t zeros[256];
    for (; count > sizeof zeros; count -= sizeof zeros)
        buffer_add(out, zeros, sizeof zeros);
    buffer_add(out, zeros, count);
}

void put_padding(struct buffer *out, size_t alignment)
{
    put_zeros(out, (alignment - out->size % alignment) % alignment);
}

static void put_utf16(struct buffer *out, const char *text)
{
    for (size_t at = 0, size = strlen(text); at < size;) {
        uint32_t character;
        at += utf8_decode(bytes_of(text + at, size - at), &character);
        if (character > 0xFFFF) {
            put_number(out, 0xD800 + ((character - 0x10000) >> 10), 2);
            character = 0xDC00 + (character & 0x3FF);
        }
        put_number(out, character, 2);
    }
    put_number(out, 0, 2);
}

static void put_item(struct buffer *out, const struct payload_item *item, unsigned pointer_size)
{
    uint64_t bits;
    switch (item->kind) {
    case ITEM_NUMBER:
        put_number(out, item->number, item->size);
        break;
    case ITEM_POINTER:
        put_number(out, item->number, pointer_size);
        break;
    case ITEM_VARINT:
        put_varint(out, item->number);
        break;
    case ITEM_REAL:
        memcpy(&bits, &item->real, sizeof bits);
        put_number(out, bits, sizeof bits);
        break;
    case ITEM_UTF16:
        put_utf16(out, item->data);
        break;
    case ITEM_UTF8:
        buffer_add(out, item->data, strlen(item->data) + 1);
        break;
    case ITEM_COUNTED:
        put_number(out, strlen(item->data), 2);
        buffer_add_text(out, item->data);
        break;
    case ITEM_BYTES:
        buffer_add(out, item->data, item->size);
        break;
    case ITEM_ZEROS:
        put_zeros(out, item->size);
        break;
    }
}

void put_payload(struct buffer *out, struct payload payload, unsigned pointer_size)
{
    for (size_t index = 0; index < payload.count; index++)
        put_item(out, &payload.items[index], pointer_size);
}

void put_addresses(struct buffer *out, struct addresses addresses, unsigned pointer_size)
{
    for (size_t index = 0; index < addresses.count; index++)
        put_number(out, addresses.items[index], pointer_size);
}
