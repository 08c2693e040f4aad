/* LZNT1, section 2.5 of [MS-XCA]: chunks that each give 4 KiB of output and share no history. */
#include "io/compression/xca.h"

#include "base/cursor.h"
#include "base/memory.h"

enum { CHUNK_SIZE = 4096, SIZE_MASK = 0x0FFF, IS_COMPRESSED = 0x8000, LEAST_MATCH = 3 };

/* A match has 16 bits, of which the distance takes as many as it could need, and at least four. */
static unsigned length_bits_at(size_t done)
{
    return done <= 16 ? 12 : (unsigned)__builtin_clz((unsigned)done - 1) - 16;
}

/* Fails the cursor when the chunk is malformed. */
static size_t expand_chunk(struct cursor *c, uint8_t *out, size_t size)
{
    size_t done = 0;
    /* The flags that are left sit below one bit that marks their end. */
    for (unsigned flags = 1; done < size && cursor_left(c); flags >>= 1) {
        if (flags == 1)
            flags = 0x100U | cursor_u8(c);
        if (!cursor_left(c))
            break;
        if (!(flags & 1)) {
            out[done++] = cursor_u8(c);
            continue;
        }
        size_t match = cursor_u16(c), length_bits = length_bits_at(done);
        size_t distance = (match >> length_bits) + 1;
        size_t length = MIN((match & ((1U << length_bits) - 1)) + LEAST_MATCH, size - done);
        if (!cursor_ok(c) || distance > done) {
            cursor_fail(c);
            break;
        }
        xca_copy_match(out + done, distance, length);
        done += length;
    }
    return done;
}

static size_t copy_chunk(struct bytes chunk, uint8_t *out, size_t size)
{
    size = MIN(size, chunk.size);
    if (size)
        memcpy(out, chunk.data, size);
    return size;
}

size_t lznt1_expand(struct bytes in, uint8_t *out, size_t size)
{
    struct cursor c = cursor_over(in);
    size_t done = 0;
    /* Only the last chunk may be short. */
    for (unsigned header; done < size && done % CHUNK_SIZE == 0 && (header = cursor_u16(&c));) {
        struct bytes stored = cursor_take(&c, MIN((header & SIZE_MASK) + 1, cursor_left(&c)));
        struct cursor chunk = cursor_over(stored);
        size_t room = MIN(CHUNK_SIZE, size - done);
        done += header & IS_COMPRESSED ? expand_chunk(&chunk, out + done, room)
                                       : copy_chunk(stored, out + done, room);
        if (!cursor_ok(&chunk))
            break;
    }
    return done;
}
