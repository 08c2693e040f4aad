#include "base/base64.h"

void base64_encode(struct buffer *out, struct bytes bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t size = MIN(bytes.size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < size; i++)
            group |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        char text[4] = { '=', '=', '=', '=' };
        for (size_t i = 0; i <= size; i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        buffer_add(out, text, sizeof text);
    }
}

static int value_of_digit(uint8_t c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (c >= '0' && c <= '9')
        return c - '0' + 52;
    return c == '+' ? 62 : c == '/' ? 63 : -1;
}

bool base64_decode(struct buffer *out, struct bytes text)
{
    uint8_t block[64] = { 0 };
    size_t size = 0, at = 0;
    uint32_t pending = 0, pending_bits = 0;
    for (; at < text.size; at++) {
        int digit = value_of_digit(text.data[at]);
        if (digit < 0 && text.data[at] > ' ')
            break;
        if (digit < 0)
            continue;
        pending = pending << 6 | (uint32_t)digit;
        pending_bits += 6;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            block[size++] = (uint8_t)(pending >> pending_bits);
        }
        if (size == sizeof block) {
            buffer_add(out, block, size);
            size = 0;
        }
    }
    buffer_add(out, block, size);
    while (at < text.size && (text.data[at] == '=' || text.data[at] <= ' '))
        at++;
    return at == text.size;
}
