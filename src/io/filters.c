/* The streams that convert text to UTF-8, that end at a limit, and that read ahead. */
#include "io/filters.h"

#include "base/number.h"
#include "base/text.h"
#include "base/utf16.h"
#include "os/relay.h"

#include <utf8proc.h>

struct encoding {
    const char *name;
    const char *mark;
    size_t mark_size, unit_size;
    bool is_big_endian;
};

/* UTF-32LE comes first, because its mark begins with that of UTF-16LE. */
static const struct encoding encodings[] = {
    { "UTF-32LE", "\xFF\xFE\0\0", 4, 4, false }, { "UTF-32BE", "\0\0\xFE\xFF", 4, 4, true },
    { "UTF-16LE", "\xFF\xFE", 2, 2, false },     { "UTF-16BE", "\xFE\xFF", 2, 2, true },
    { "UTF-8", "\xEF\xBB\xBF", 3, 1, false },
};

enum { BATCH = 16 * 1024 };

struct decoder {
    struct stream *inner;
    const struct encoding *encoding;
    uint8_t in[BATCH], out[BATCH * 2];
    size_t in_size, out_start, out_end;
};

/* Returns the size of the first character, or 0 unless all of it is there. */
static size_t read_character(const struct encoding *encoding, struct bytes text,
                             uint32_t *character)
{
    if (encoding->unit_size == 2)
        return utf16_decode(text, encoding->is_big_endian, character);
    if (text.size < 4)
        return 0;
    *character = 0;
    for (size_t i = 0; i < 4; i++)
        *character = *character << 8 | text.data[encoding->is_big_endian ? i : 3 - i];
    return 4;
}

/* Converts up to a batch; a unit that is no character becomes U+FFFD. False at the end. */
static bool convert_batch(struct decoder *decoder)
{
    decoder->in_size +=
        stream_read(decoder->inner, decoder->in + decoder->in_size, BATCH - decoder->in_size);
    const struct encoding encoding = *decoder->encoding;
    struct bytes rest = bytes_of(decoder->in, decoder->in_size);
    uint8_t *out = decoder->out;
    uint32_t character;
    for (size_t size; (size = read_character(&encoding, rest, &character));) {
        if (character < 0x80)
            *out++ = (uint8_t)character;
        else if (utf8proc_codepoint_valid((int32_t)character))
            out += utf8proc_encode_char((int32_t)character, out);
        else
            out += utf8proc_encode_char(REPLACEMENT_CHARACTER, out);
        rest = bytes_of(rest.data + size, rest.size - size);
    }
    memmove(decoder->in, rest.data, rest.size);
    decoder->in_size = rest.size;
    decoder->out_start = 0;
    decoder->out_end = (size_t)(out - decoder->out);
    return decoder->out_end > 0;
}

static size_t read_decoded(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct decoder *decoder = state;
    if (decoder->out_start == decoder->out_end && !convert_batch(decoder)) {
        if (decoder->in_size)
            error_set(damage, ERROR_TRUNCATED,
                      "the %s text is truncated inside a character at byte %s",
                      decoder->encoding->name,
                      number_grouped((double)stream_offset(decoder->inner), 0).text);
        stream_pass_damage(decoder->inner, damage);
    }
    size = MIN(size, decoder->out_end - decoder->out_start);
    memcpy(into, decoder->out + decoder->out_start, size);
    decoder->out_start += size;
    return size;
}

static uint64_t decoder_consumed(const void *state)
{
    return stream_consumed(((const struct decoder *)state)->inner);
}

static uint64_t resume_decoder(void *state)
{
    return stream_resume(((struct decoder *)state)->inner);
}

static void close_decoder(void *state)
{
    struct decoder *decoder = state;
    stream_close(decoder->inner);
    free(decoder);
}

static struct stream *decode(struct stream *inner, const struct encoding *encoding)
{
    static const struct stream_source source = { read_decoded, decoder_consumed, close_decoder,
                                                 resume_decoder };
    struct decoder *decoder = allocate(1, sizeof *decoder);
    decoder->inner = inner;
    decoder->encoding = encoding;
    return stream_new(&source, decoder, stream_total(inner));
}

bool is_unmarked_utf16(struct bytes head)
{
    enum { FEWEST_BYTES = 6, BYTES_LOOKED_AT = 12 };
    if (head.size < FEWEST_BYTES)
        return false;
    size_t zero_at = head.data[0] != 0;
    for (size_t i = 0; i < MIN(head.size, BYTES_LOOKED_AT); i++)
        if (i % 2 == zero_at ? head.data[i] != 0 : head.data[i] < '\t')
            return false;
    return true;
}

struct stream *stream_as_text(struct stream *inner)
{
    struct bytes head = stream_peek(inner, 4);
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        const struct encoding *encoding = &encodings[i];
        if (head.size >= encoding->mark_size &&
            memcmp(head.data, encoding->mark, encoding->mark_size) == 0) {
            uint8_t mark[4];
            stream_read(inner, mark, encoding->mark_size);
            return encoding->unit_size == 1 ? inner : decode(inner, encoding);
        }
    }
    return inner;
}

struct limited {
    struct stream *inner;
    uint64_t limit;
};

static size_t read_limited(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct limited *limited = state;
    size_t got = stream_read(limited->inner, into, size);
    stream_pass_damage(limited->inner, damage);
    if (stream_offset(limited->inner) > limited->limit)
        error_set(
            damage, ERROR_INPUT,
            "it unpacks to more than %s MiB, the limit for a file of its size; if it really is that large, unpack it first",
            number_grouped((double)(limited->limit >> 20), 0).text);
    return got;
}

static uint64_t limited_consumed(const void *state)
{
    return stream_consumed(((const struct limited *)state)->inner);
}

static uint64_t resume_limited(void *state)
{
    struct limited *limited = state;
    uint64_t before = stream_total(limited->inner), total = stream_resume(limited->inner);
    limited->limit += (total - before) * EXPANSION_LIMIT;
    return total;
}

static void close_limited(void *state)
{
    stream_close(((struct limited *)state)->inner);
    free(state);
}

struct stream *stream_limited(struct stream *inner, uint64_t limit)
{
    static const struct stream_source source = { read_limited, limited_consumed, close_limited,
                                                 resume_limited };
    struct limited *limited = allocate(1, sizeof *limited);
    *limited = (struct limited){ inner, limit };
    return stream_new(&source, limited, stream_total(inner));
}

struct slot {
    uint8_t bytes[STREAM_CHUNK];
    size_t size; /* 0 marks the end */
    uint64_t consumed;
};

struct read_ahead {
    struct stream *inner;
    struct relay *relay;
    const struct slot *current; /* NULL before the first read */
    size_t position; /* in that slot */
    struct slot slots[RELAY_SLOTS];
};

static bool fill_slot(void *state, unsigned index)
{
    struct read_ahead *ahead = state;
    struct slot *slot = &ahead->slots[index];
    slot->size = stream_read(ahead->inner, slot->bytes, sizeof slot->bytes);
    slot->consumed = stream_consumed(ahead->inner);
    return slot->size > 0;
}

static size_t empty_slot(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct read_ahead *ahead = state;
    if (!ahead->current || ahead->position == ahead->current->size) {
        unsigned index;
        if (!relay_take(ahead->relay, &index))
            return 0;
        ahead->current = &ahead->slots[index];
        ahead->position = 0;
    }
    if (ahead->current->size == 0)
        stream_pass_damage(ahead->inner, damage);

    size = MIN(size, ahead->current->size - ahead->position);
    memcpy(into, ahead->current->bytes + ahead->position, size);
    ahead->position += size;
    return size;
}

static uint64_t ahead_consumed(const void *state)
{
    const struct read_ahead *ahead = state;
    return ahead->current ? ahead->current->consumed : 0;
}

static void close_ahead(void *state)
{
    struct read_ahead *ahead = state;
    relay_free(ahead->relay);
    stream_close(ahead->inner);
    free(ahead);
}

struct stream *stream_read_ahead(struct stream *inner)
{
    static const struct stream_source source = { empty_slot, ahead_consumed, close_ahead, NULL };
    struct read_ahead *ahead = allocate(1, sizeof *ahead);
    ahead->inner = inner;
    ahead->relay = relay_new(fill_slot, ahead);
    return stream_new(&source, ahead, stream_total(inner));
}
