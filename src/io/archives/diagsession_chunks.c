/*
 * A packed stream of a .diagsession is a run of segments. A segment is its unpacked and packed
 * sizes, and then chunks. A chunk is the CRC-32 and the size of its unpacked bytes, the same of its
 * packed bytes, and those: one block of XPRESS Huffman, or plain bytes when the sizes are equal.
 */
#include "io/archives/diagsession.h"

#include "base/cursor.h"
#include "base/number.h"
#include "io/compression/xca.h"

#include <zlib.h>

enum { SEGMENT_HEADER_SIZE = 8, CHUNK_HEADER_SIZE = 16, CHUNK_LIMIT = 65536 };

/* What is left of the current segment. */
struct segment {
    uint32_t size, packed_size;
};

struct chunk {
    uint32_t checksum, size, packed_size;
};

struct chunk_reader {
    struct stream *stored;
    struct segment segment;
    struct bytes pending; /* unpacked, but not handed out */
    uint64_t unpacked, blank, first_blank; /* counted in unpacked bytes */
    uint8_t packed[2 * CHUNK_LIMIT], plain[CHUNK_LIMIT + XCA_SLACK];
};

static struct segment read_segment(struct cursor *c)
{
    uint32_t size = cursor_u32(c);
    return (struct segment){ size, cursor_u32(c) };
}

/* Takes the chunk off its segment; false unless it fits there. */
static bool read_chunk(struct cursor *c, struct segment *segment, struct chunk *chunk)
{
    chunk->checksum = cursor_u32(c);
    chunk->size = cursor_u32(c);
    cursor_skip(c, 4);
    chunk->packed_size = cursor_u32(c);
    if (!cursor_ok(c) || chunk->size == 0 || chunk->size > MIN(CHUNK_LIMIT, segment->size) ||
        chunk->packed_size == 0 || chunk->packed_size > 2 * CHUNK_LIMIT ||
        CHUNK_HEADER_SIZE + chunk->packed_size > segment->packed_size)
        return false;
    segment->size -= chunk->size;
    segment->packed_size -= CHUNK_HEADER_SIZE + chunk->packed_size;
    return (segment->size == 0) == (segment->packed_size == 0);
}

/* An empty segment may end the stream. */
static bool is_at_end(struct chunk_reader *reader)
{
    static const uint8_t empty[SEGMENT_HEADER_SIZE] = { 0 };
    struct bytes rest = stream_peek(reader->stored, sizeof empty + 1);
    return reader->segment.size == 0 &&
           (rest.size == 0 || bytes_equal(rest, bytes_of(empty, sizeof empty)));
}

static bool take_chunk(struct chunk_reader *reader, struct chunk *chunk)
{
    uint8_t room[SEGMENT_HEADER_SIZE + CHUNK_HEADER_SIZE];
    bool starts_segment = reader->segment.size == 0;
    size_t size = starts_segment ? sizeof room : CHUNK_HEADER_SIZE;
    struct cursor c = cursor_over(bytes_of(room, stream_read(reader->stored, room, size)));
    if (starts_segment)
        reader->segment = read_segment(&c);
    return read_chunk(&c, &reader->segment, chunk) &&
           stream_read(reader->stored, reader->packed, chunk->packed_size) == chunk->packed_size;
}

static bool expand_chunk(struct chunk_reader *reader, const struct chunk *chunk)
{
    struct bytes packed = bytes_of(reader->packed, chunk->packed_size);
    reader->pending = packed;
    if (chunk->packed_size != chunk->size)
        reader->pending =
            bytes_of(reader->plain, xpress_huffman_expand(packed, reader->plain, chunk->size));
    return reader->pending.size == chunk->size &&
           crc32(0, reader->pending.data, chunk->size) == chunk->checksum;
}

static void report_end(const struct chunk_reader *reader, struct error *damage)
{
    if (reader->blank)
        error_set(damage, ERROR_INPUT, "damaged at byte %s; skipped %s bytes that fail a checksum",
                  number_grouped((double)reader->first_blank, 0).text,
                  number_grouped((double)reader->blank, 0).text);
    stream_pass_damage(reader->stored, damage);
}

/*
 * A chunk that fails its checksum becomes zeros, which the reader of a trace skips, since the names
 * that it needs come last. Without its first chunk, a member cannot be recognised.
 */
static bool unpack_chunk(struct chunk_reader *reader, struct error *damage)
{
    if (is_at_end(reader)) {
        report_end(reader, damage);
        return false;
    }
    struct chunk chunk;
    bool is_framed = take_chunk(reader, &chunk),
         is_good = is_framed && expand_chunk(reader, &chunk);
    if (!is_framed || (!is_good && reader->unpacked == 0)) {
        reader->pending.size = 0;
        error_set(damage, ERROR_INPUT, "a packed chunk is truncated or damaged at byte %s",
                  number_grouped((double)reader->unpacked, 0).text);
        stream_pass_damage(reader->stored, damage);
        return false;
    }
    if (!is_good) {
        reader->pending = bytes_of(memset(reader->plain, 0, chunk.size), chunk.size);
        reader->first_blank = reader->blank ? reader->first_blank : reader->unpacked;
        reader->blank += chunk.size;
    }
    reader->unpacked += chunk.size;
    return true;
}

static size_t read_chunks(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct chunk_reader *reader = state;
    if (reader->pending.size == 0 && !unpack_chunk(reader, damage))
        return 0;
    size = MIN(size, reader->pending.size);
    memcpy(into, reader->pending.data, size);
    reader->pending = bytes_of(reader->pending.data + size, reader->pending.size - size);
    return size;
}

static uint64_t chunks_consumed(const void *state)
{
    return stream_consumed(((const struct chunk_reader *)state)->stored);
}

static void close_chunks(void *state)
{
    stream_close(((struct chunk_reader *)state)->stored);
    free(state);
}

struct stream *stream_of_chunks(struct stream *stored)
{
    static const struct stream_source source = { read_chunks, chunks_consumed, close_chunks };
    struct cursor c = cursor_over(stream_peek(stored, SEGMENT_HEADER_SIZE + CHUNK_HEADER_SIZE));
    struct segment segment = read_segment(&c);
    struct chunk chunk;
    if (!read_chunk(&c, &segment, &chunk))
        return stored;

    struct chunk_reader *reader = allocate(1, sizeof *reader);
    reader->stored = stored;
    return stream_new(&source, reader, stream_total(stored));
}
