#include "formats/put.h"

#include "base/text.h"
#include "base/utf16.h"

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
        uint16_t units[2];
        for (size_t i = 0, count = utf16_encode(character, units); i < count; i++)
            buffer_put_number(out, units[i], 2);
    }
    buffer_put_number(out, 0, 2);
}
