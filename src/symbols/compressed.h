/* The compressed numbers of ECMA-335, which Windows PDBs use for their inline sites too. */
#ifndef STACKDIVE_SYMBOLS_COMPRESSED_H
#define STACKDIVE_SYMBOLS_COMPRESSED_H

#include "base/cursor.h"

/* It is big-endian, and its first bits tell whether it takes 1, 2 or 4 bytes. */
static inline uint32_t compressed_unsigned(struct cursor *c)
{
    uint32_t first = cursor_u8(c);
    if (first < 0x80)
        return first;
    if (first >= 0xE0)
        cursor_fail(c);
    uint32_t value = first & 0x3F;
    for (int more = first < 0xC0 ? 1 : 3; more > 0; more--)
        value = value << 8 | cursor_u8(c);
    return cursor_ok(c) ? value : 0;
}

/* It is in two's complement of 7, 14 or 29 bits, rotated so that the sign comes last. */
static inline int32_t compressed_signed(struct cursor *c)
{
    size_t start = c->position;
    uint32_t value = compressed_unsigned(c);
    size_t size = c->position - start;
    unsigned bits = size == 1 ? 7 : size == 2 ? 14 : 29;
    return (int32_t)(value >> 1) - (int32_t)((value & 1) << (bits - 1));
}

#endif
