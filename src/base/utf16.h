/*
 * The one place that joins and splits UTF-16's surrogates. utf8proc knows no UTF-16, libxml2 lets a
 * lone surrogate through as bad UTF-8, and Debian has no iconv for Windows.
 */
#ifndef STACKDIVE_BASE_UTF16_H
#define STACKDIVE_BASE_UTF16_H

#include "base/bytes.h"

static inline uint32_t utf16_unit(const uint8_t *at, bool is_big_endian)
{
    return (uint32_t)(is_big_endian ? at[0] << 8 | at[1] : at[1] << 8 | at[0]);
}

/*
 * Returns the size of the first character, or 0 unless all of it is there. A lone surrogate counts
 * as a character, for the caller to replace.
 */
static inline size_t utf16_decode(struct bytes text, bool is_big_endian, uint32_t *character)
{
    if (text.size < 2)
        return 0;
    *character = utf16_unit(text.data, is_big_endian);
    if ((*character & 0xFC00) != 0xD800)
        return 2;
    if (text.size < 4)
        return 0;
    uint32_t second = utf16_unit(text.data + 2, is_big_endian);
    if ((second & 0xFC00) != 0xDC00)
        return 2;
    *character = 0x10000 + ((*character & 0x3FF) << 10 | (second & 0x3FF));
    return 4;
}

/* Returns how many units the character takes. */
static inline size_t utf16_encode(uint32_t character, uint16_t units[2])
{
    bool is_pair = character > 0xFFFF;
    units[0] = (uint16_t)(is_pair ? 0xD800 + ((character - 0x10000) >> 10) : character);
    units[1] = (uint16_t)(0xDC00 + (character & 0x3FF));
    return is_pair ? 2 : 1;
}

#endif
