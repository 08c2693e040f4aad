/* Plain LZ77 XPRESS, section 2.4 of [MS-XCA]. */
#include "io/compression/xca.h"

#include "base/cursor.h"
#include "base/memory.h"

/* A long length starts with half a byte; two such lengths share one byte. */
enum { NO_HALF_BYTE = 16 };

static inline size_t take_long_length(struct cursor *c, unsigned *spare_half)
{
    size_t length = *spare_half;
    if (length == NO_HALF_BYTE) {
        length = cursor_u8(c);
        *spare_half = (unsigned)length >> 4;
        length &= 15;
    } else {
        *spare_half = NO_HALF_BYTE;
    }
    if (length < 15)
        return length + 10;

    length = cursor_u8(c);
    if (length < 255)
        return length + 25;
    length = cursor_u16(c);
    if (length == 0)
        length = cursor_u32(c);
    if (length < 22)
        cursor_fail(c);
    return length + 3;
}

static inline size_t copy_literals(struct cursor *c, uint8_t *to, size_t count)
{
    if (cursor_left(c) >= XCA_SLACK) {
        memcpy(to, c->data + c->position, XCA_SLACK);
    } else {
        count = MIN(count, cursor_left(c));
        for (size_t index = 0; index < count; index++)
            to[index] = c->data[c->position + index];
    }
    cursor_skip(c, count);
    return count;
}

size_t xpress_expand(struct bytes in, uint8_t *out, size_t size)
{
    /* The flag bits that are left sit at the top of a word, above one bit that marks their end. */
    const uint64_t no_flags = UINT64_C(1) << 63;
    struct cursor c = cursor_over(in);
    uint64_t flags = no_flags;
    unsigned spare_half = NO_HALF_BYTE;
    size_t done = 0;
    while (done < size && cursor_left(&c)) {
        if (flags == no_flags)
            flags = (uint64_t)cursor_u32(&c) << 32 | no_flags >> 32;

        size_t literals = (size_t)__builtin_clzll(flags);
        done += copy_literals(&c, out + done, MIN(literals, size - done));
        flags <<= literals;
        if (flags == no_flags || done == size)
            continue;

        flags <<= 1;
        size_t match = cursor_u16(&c);
        size_t distance = (match >> 3) + 1;
        size_t length = (match & 7) < 7 ? (match & 7) + 3 : take_long_length(&c, &spare_half);
        if (!cursor_ok(&c) || distance > done)
            break;
        length = MIN(length, size - done);
        xca_copy_match(out + done, distance, length);
        done += length;
    }
    return done;
}
