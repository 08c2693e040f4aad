#include "formats/put.h"

#include "base/text.h"

void buffer_put_number(struct buffer *out, uint64_t number, size_t width)
{
    for (size_t i = 0; i < width; i++, number >>= 8)
        buffer_add_char(out, (char)(number & 0xFF));
}

void buffer_put_varint(struct buffer *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buffer_add_char(out, (char)(number | 0x80));
    buffer_add_char(out, (char)number);
}

void buffer_put_utf16(struct buffer *out, const char *text)
{
    for (struct bytes rest = bytes_of_text(text); rest.size > 0;) {
        uint32_t character;
        size_t size = utf8_decode(rest, &character);
        rest = bytes_of(rest.data + size, rest.size - size);
        if (character > 0xFFFF) {
            buffer_put_number(out, 0xD800 + ((character - 0x10000) >> 10), 2);
            character = 0xDC00 + (character & 0x3FF);
        }
        buffer_put_number(out, character, 2);
    }
    buffer_put_number(out, 0, 2);
}
