/* A greedy XPRESS Huffman compressor. Its matches reach into earlier blocks and past their own. */
#include "base/array.h"
#include "tests/support/payload.h"
#include "tests/support/xca_compress.h"

enum { BLOCK_SIZE = 65536, WINDOW = 65535, SYMBOLS = 512, END_SYMBOL = 256, LONGEST_CODE = 15 };

struct token {
    unsigned symbol;
    struct lz_match match;
};

/* The decoder is always two words ahead, so bytes go after two places that are still open. */
struct bit_writer {
    struct buffer *out;
    size_t open[2];
    uint32_t bits;
    unsigned count;
};

static size_t open_word(struct buffer *out)
{
    put_number(out, 0, 2);
    return out->size - 2;
}

static void put_bits(struct bit_writer *writer, uint32_t value, unsigned count)
{
    writer->bits = writer->bits << count | value;
    writer->count += count;
    if (writer->count > 16) {
        writer->count -= 16;
        patch_number(writer->out, writer->open[0], writer->bits >> writer->count & 0xFFFF, 2);
        writer->open[0] = writer->open[1];
        writer->open[1] = open_word(writer->out);
    }
}

static unsigned take_lightest(uint32_t *weights, unsigned count, uint32_t *sum)
{
    unsigned lightest = count;
    for (unsigned node = 0; node < count; node++)
        if (weights[node] && (lightest == count || weights[node] < weights[lightest]))
            lightest = node;
    *sum += weights[lightest];
    weights[lightest] = 0;
    return lightest;
}

/* Huffman's algorithm on counts of at least `least`. False when a code comes out too long. */
static bool find_lengths(const uint32_t *counts, uint32_t least, unsigned *lengths)
{
    uint32_t weights[2 * SYMBOLS] = { 0 };
    unsigned parents[2 * SYMBOLS] = { 0 }, used = 0;
    for (unsigned symbol = 0; symbol < SYMBOLS; symbol++) {
        weights[symbol] = counts[symbol] ? MAX(counts[symbol], least) : 0;
        used += counts[symbol] > 0;
    }
    for (unsigned node = SYMBOLS; node + 1 < SYMBOLS + used; node++) {
        parents[take_lightest(weights, node, &weights[node])] = node;
        parents[take_lightest(weights, node, &weights[node])] = node;
    }
    bool fits = true;
    for (unsigned symbol = 0; symbol < SYMBOLS; symbol++) {
        lengths[symbol] = 0;
        for (unsigned node = symbol; parents[node]; node = parents[node])
            lengths[symbol]++;
        fits &= lengths[symbol] <= LONGEST_CODE;
    }
    return fits;
}

static void put_match(struct bit_writer *writer, struct token token)
{
    size_t extra = token.match.length - 3;
    unsigned distance_bits = token.symbol / 16 % 16;
    if (extra >= 15)
        put_number(writer->out, MIN(extra - 15, 255), 1);
    if (extra >= 15 + 255)
        put_number(writer->out, extra <= UINT16_MAX ? extra : 0, 2);
    if (extra > UINT16_MAX)
        put_number(writer->out, extra, 4);
    put_bits(writer, (uint32_t)token.match.distance - (1U << distance_bits), distance_bits);
}

static void put_block(const struct token *tokens, size_t count, struct buffer *out)
{
    /* A code needs two symbols. */
    uint32_t counts[SYMBOLS] = { [0] = 1, [END_SYMBOL] = 1 }, codes[SYMBOLS] = { 0 };
    unsigned lengths[SYMBOLS];
    for (size_t i = 0; i < count; i++)
        counts[tokens[i].symbol]++;
    for (uint32_t least = 1; !find_lengths(counts, least, lengths);)
        least *= 2;
    for (uint32_t length = 1, next = 0; length <= LONGEST_CODE; length++, next *= 2)
        for (unsigned symbol = 0; symbol < SYMBOLS; symbol++)
            if (lengths[symbol] == length)
                codes[symbol] = next++;

    for (unsigned symbol = 0; symbol < SYMBOLS; symbol += 2)
        put_number(out, lengths[symbol] | lengths[symbol + 1] << 4, 1);
    struct bit_writer writer = { .out = out, .open[0] = open_word(out) };
    writer.open[1] = open_word(out);
    for (size_t i = 0; i < count; i++) {
        put_bits(&writer, codes[tokens[i].symbol], lengths[tokens[i].symbol]);
        if (tokens[i].match.length)
            put_match(&writer, tokens[i]);
    }
    patch_number(out, writer.open[0], writer.bits << (16 - writer.count) & 0xFFFF, 2);
}

static struct token token_at(struct match_finder *finder, struct bytes plain, size_t at)
{
    struct lz_match match = match_find(finder, plain, at, WINDOW);
    if (!match.length)
        return (struct token){ plain.data[at], match };
    unsigned distance_bits = 31 - (unsigned)__builtin_clz((unsigned)match.distance);
    return (struct token){ 256 + 16 * distance_bits + (unsigned)MIN(match.length - 3, 15), match };
}

void xpress_huffman_compress(struct bytes plain, struct buffer *out)
{
    struct match_finder finder = { 0 };
    ARRAY(struct token) tokens = { 0 };
    for (size_t at = 0; at < plain.size; tokens.count = 0) {
        for (size_t end = MIN(at + BLOCK_SIZE, plain.size); at < end;) {
            ARRAY_PUSH(tokens, token_at(&finder, plain, at));
            at += MAX(ARRAY_LAST(tokens).match.length, 1);
        }
        if (at == plain.size)
            ARRAY_PUSH(tokens, (struct token){ .symbol = END_SYMBOL });
        put_block(tokens.items, tokens.count, out);
    }
    ARRAY_FREE(tokens);
}
