/* What the compressors share, and the one for LZNT1. */
#include "tests/support/xca_compress.h"

#include "tests/support/payload.h"

enum { LEAST_MATCH = 3, LZNT1_CHUNK = 4096 };

struct xca_codec xca_codec(enum xca_kind kind)
{
    if (kind == XCA_LZNT1)
        return (struct xca_codec){ 2, lznt1_compress, lznt1_expand };
    if (kind == XCA_HUFFMAN)
        return (struct xca_codec){ 4, xpress_huffman_compress, xpress_huffman_expand };
    return (struct xca_codec){ 3, xpress_compress, xpress_expand };
}

struct lz_match match_find(struct match_finder *finder, struct bytes plain, size_t at,
                           size_t window)
{
    if (plain.size - at < LEAST_MATCH)
        return (struct lz_match){ 0 };
    const uint8_t *here = plain.data + at;
    uint32_t hash = (uint32_t)(here[0] | here[1] << 8 | here[2] << 16) * 0x9E3779B1U;
    uint32_t *latest = &finder->latest[(uint64_t)hash * COUNT_OF(finder->latest) >> 32];
    size_t from = *latest, length = 0;
    *latest = (uint32_t)at;
    while (from < at && at - from <= window && at + length < plain.size &&
           plain.data[from + length] == here[length])
        length++;
    return (struct lz_match){ at - from, length < LEAST_MATCH ? 0 : length };
}

static void add_lznt1_items(struct bytes plain, struct buffer *out)
{
    struct match_finder finder = { 0 };
    size_t flags_at = 0;
    unsigned length_bits = 12;
    for (size_t at = 0, item = 0; at < plain.size; item++) {
        if (item % 8 == 0) {
            flags_at = out->size;
            put_number(out, 0, 1);
        }
        while (at > 1U << (16 - length_bits))
            length_bits--;
        struct lz_match match = match_find(&finder, plain, at, at);
        if (!match.length) {
            put_number(out, plain.data[at++], 1);
            continue;
        }
        size_t extra = MIN(match.length - LEAST_MATCH, (1U << length_bits) - 1);
        put_number(out, (match.distance - 1) << length_bits | extra, 2);
        out->data[flags_at] = (char)(out->data[flags_at] | 1 << item % 8);
        at += LEAST_MATCH + extra;
    }
}

void lznt1_compress(struct bytes plain, struct buffer *out)
{
    for (size_t at = 0; at < plain.size; at += LZNT1_CHUNK) {
        struct bytes chunk = bytes_of(plain.data + at, MIN(LZNT1_CHUNK, plain.size - at));
        struct buffer items = { 0 };
        add_lznt1_items(chunk, &items);
        bool shrinks = items.size < chunk.size;
        struct bytes stored = shrinks ? buffer_bytes(&items) : chunk;
        put_number(out, (shrinks ? 0xB000 : 0x3000) | (stored.size - 1), 2);
        buffer_add(out, stored.data, stored.size);
        buffer_free(&items);
    }
}
