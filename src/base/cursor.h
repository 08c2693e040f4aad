/*
 * Bounded little-endian reading. A read past the end yields zeros and is
 * remembered, so a decoder reads a whole record and asks cursor_ok() once.
 */
#ifndef STACKDIVE_BASE_CURSOR_H
#define STACKDIVE_BASE_CURSOR_H

#include "base/bytes.h"
#include "base/guid.h"

struct cursor {
    const uint8_t *data;
    size_t size, position;
    bool overrun;
};

static inline struct cursor cursor_over(struct bytes bytes)
{
    return (struct cursor){ .data = bytes.data, .size = bytes.size };
}

static inline bool cursor_ok(const struct cursor *c)
{
    return !c->overrun;
}

static inline size_t cursor_left(const struct cursor *c)
{
    return c->size - c->position;
}

static inline void cursor_fail(struct cursor *c)
{
    c->position = c->size;
    c->overrun = true;
}

/* Empty on an overrun. */
static inline struct bytes cursor_take(struct cursor *c, size_t size)
{
    if (size > cursor_left(c)) {
        cursor_fail(c);
        return (struct bytes){ 0 };
    }
    if (size == 0)
        return (struct bytes){ c->data, 0 };
    c->position += size;
    return (struct bytes){ c->data + c->position - size, size };
}

static inline void cursor_skip(struct cursor *c, size_t size)
{
    (void)cursor_take(c, size);
}

static inline void cursor_seek(struct cursor *c, size_t position)
{
    if (position > c->size || c->overrun)
        cursor_fail(c);
    else
        c->position = position;
}

/* An unsigned number of 1 to 8 bytes. */
static inline uint64_t cursor_unsigned(struct cursor *c, size_t width)
{
    uint64_t value = 0;
    if (width > cursor_left(c) || width > sizeof value) {
        cursor_fail(c);
        return 0;
    }
    memcpy(&value, c->data + c->position, width);
    c->position += width;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    value = __builtin_bswap64(value);
#endif
    return value;
}

static inline uint8_t cursor_u8(struct cursor *c)
{
    return (uint8_t)cursor_unsigned(c, 1);
}

static inline uint16_t cursor_u16(struct cursor *c)
{
    return (uint16_t)cursor_unsigned(c, 2);
}

static inline uint32_t cursor_u32(struct cursor *c)
{
    return (uint32_t)cursor_unsigned(c, 4);
}

static inline uint64_t cursor_u64(struct cursor *c)
{
    return cursor_unsigned(c, 8);
}

static inline uint64_t cursor_pointer(struct cursor *c, unsigned pointer_size)
{
    return pointer_size == 8 ? cursor_u64(c) : cursor_u32(c);
}

/* Unsigned LEB128. */
static inline uint64_t cursor_varint(struct cursor *c)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 70; shift += 7) {
        uint8_t byte = cursor_u8(c);
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(c);
    return 0;
}

float cursor_f32(struct cursor *c);
double cursor_f64(struct cursor *c);
struct guid cursor_guid(struct cursor *c);

/* Text up to its terminator, which is consumed but not returned. A missing one is an overrun. */
struct bytes cursor_text8(struct cursor *c);
struct bytes cursor_text16(struct cursor *c);

#endif
