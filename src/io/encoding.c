/* The one place where text files become UTF-8. */
#include "io/filters.h"

#include "base/number.h"

#include <errno.h>
#include <iconv.h>

struct encoding {
    const char *name;
    const char *mark;
    size_t mark_size, unit_size;
};

/* UTF-32LE comes first, because its mark begins with that of UTF-16LE. */
static const struct encoding encodings[] = {
    { "UTF-32LE", "\xFF\xFE\0\0", 4, 4 }, { "UTF-32BE", "\0\0\xFE\xFF", 4, 4 },
    { "UTF-16LE", "\xFF\xFE", 2, 2 },     { "UTF-16BE", "\xFE\xFF", 2, 2 },
    { "UTF-8", "\xEF\xBB\xBF", 3, 1 },
};

enum { BATCH = 16 * 1024 };

struct decoder {
    struct stream *inner;
    const struct encoding *encoding;
    iconv_t converter;
    char in[BATCH], out[BATCH * 2];
    size_t in_size, out_start, out_end;
};

static bool has_converter(const struct decoder *decoder)
{
    return (intptr_t)decoder->converter != -1;
}

/* Converts up to a batch; a unit that is no character becomes U+FFFD. False at the end. */
static bool convert_batch(struct decoder *decoder)
{
    decoder->in_size +=
        stream_read(decoder->inner, decoder->in + decoder->in_size, BATCH - decoder->in_size);
    char *in = decoder->in, *out = decoder->out;
    size_t room = sizeof decoder->out;
    size_t result = iconv(decoder->converter, &in, &decoder->in_size, &out, &room);
    if (result == (size_t)-1 && errno == EILSEQ && room > 3) {
        out = stpcpy(out, "\xEF\xBF\xBD");
        in += decoder->encoding->unit_size;
        decoder->in_size -= decoder->encoding->unit_size;
    }
    memmove(decoder->in, in, decoder->in_size);
    decoder->out_start = 0;
    decoder->out_end = (size_t)(out - decoder->out);
    return decoder->out_end > 0;
}

static size_t read_decoded(void *state, uint8_t *into, size_t size, struct error *damage)
{
    struct decoder *decoder = state;
    if (!has_converter(decoder)) {
        error_set(damage, ERROR_INPUT, "this system's iconv cannot read %s; save it as UTF-8",
                  decoder->encoding->name);
        return 0;
    }
    if (decoder->out_start == decoder->out_end && !convert_batch(decoder)) {
        if (decoder->in_size)
            error_set(damage, ERROR_INPUT, "the %s text is truncated inside a character at byte %s",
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

static void close_decoder(void *state)
{
    struct decoder *decoder = state;
    if (has_converter(decoder))
        iconv_close(decoder->converter);
    stream_close(decoder->inner);
    free(decoder);
}

static struct stream *decode(struct stream *inner, const struct encoding *encoding)
{
    static const struct stream_source source = { read_decoded, decoder_consumed, close_decoder };
    struct decoder *decoder = allocate(1, sizeof *decoder);
    decoder->inner = inner;
    decoder->encoding = encoding;
    decoder->converter = iconv_open("UTF-8", encoding->name);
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
