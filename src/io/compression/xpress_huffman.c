/*
 * XPRESS Huffman, section 2.2 of [MS-XCA]. Each block gives 64 KiB of output. It starts with the
 * code lengths of 512 symbols: 256 literals, and 256 matches, which hold the start of a length and
 * the number of bits in a distance. The codes follow in 16-bit words, read from the top bit down.
 */
#include "io/compression/xca.h"

#include "base/cursor.h"
#include "base/memory.h"

enum { BLOCK_SIZE = 65536, SYMBOL_COUNT = 512, LITERAL_COUNT = 256 };
enum { LONGEST_CODE = 15, LOOKUP_BITS = 11, WORD_BITS = 16, LONG_LENGTH = 15, LEAST_MATCH = 3 };

/* A canonical code. An entry is a symbol times 16, plus the length of its code. */
struct code {
    uint16_t lookup[1 << LOOKUP_BITS]; /* by the next bits; 0 when the code is longer than those */
    uint16_t entries[SYMBOL_COUNT]; /* in the order of their codes */

    /* By length: its first code, padded with zeros to LONGEST_CODE bits, and its first entry. */
    unsigned first_code[LONGEST_CODE + 2], first_entry[LONGEST_CODE + 2];
};

/* Zeros are read past the end of the input, and is_past_end() tells when one of them was used. */
struct bit_reader {
    struct bytes in;
    size_t position; /* of the next word to load */
    uint64_t bits; /* the next bit is the top one */
    unsigned count;
};

static unsigned length_of(struct bytes lengths, unsigned symbol)
{
    return lengths.data[symbol / 2] >> (symbol % 2 * 4) & 15;
}

static void fill_lookup(struct code *code)
{
    size_t at = 0;
    for (unsigned index = 0; index < code->first_entry[LOOKUP_BITS + 1]; index++) {
        uint16_t entry = code->entries[index];
        for (size_t end = at + (COUNT_OF(code->lookup) >> (entry & 15)); at < end; at++)
            code->lookup[at] = entry;
    }
    memset(code->lookup + at, 0, (COUNT_OF(code->lookup) - at) * sizeof *code->lookup);
}

/* False unless the lengths give each string of bits exactly one meaning. */
static bool build_code(struct code *code, struct bytes lengths)
{
    unsigned counts[LONGEST_CODE + 1] = { 0 }, next_entry[LONGEST_CODE + 1];
    for (unsigned symbol = 0; symbol < SYMBOL_COUNT; symbol++)
        counts[length_of(lengths, symbol)]++;

    code->first_code[1] = code->first_entry[1] = 0;
    for (unsigned length = 1; length <= LONGEST_CODE; length++) {
        next_entry[length] = code->first_entry[length];
        code->first_entry[length + 1] = code->first_entry[length] + counts[length];
        code->first_code[length + 1] =
            code->first_code[length] + (counts[length] << (LONGEST_CODE - length));
    }
    if (code->first_code[LONGEST_CODE + 1] != 1U << LONGEST_CODE)
        return false;

    for (unsigned symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        unsigned length = length_of(lengths, symbol);
        if (length)
            code->entries[next_entry[length]++] = (uint16_t)(symbol << 4 | length);
    }
    fill_lookup(code);
    return true;
}

static inline struct cursor rest_of(const struct bit_reader *reader)
{
    struct cursor c = cursor_over(reader->in);
    cursor_seek(&c, reader->position);
    return c;
}

/* Brings `count` to 48 or more. Bits below that are loaded again later, which changes nothing. */
static inline void refill(struct bit_reader *reader)
{
    const uint64_t halves = UINT64_C(0x0000FFFF0000FFFF);
    struct cursor c = rest_of(reader);
    uint64_t words = cursor_left(&c) >= 8 ? cursor_u64(&c) : cursor_unsigned(&c, cursor_left(&c));
    words = words << 32 | words >> 32;
    words = (words & halves) << WORD_BITS | (words >> WORD_BITS & halves);
    reader->bits |= words >> reader->count;
    reader->position += (size_t)(63 - reader->count) / WORD_BITS * 2;
    reader->count |= 48;
}

static inline unsigned take_bits(struct bit_reader *reader, unsigned count)
{
    unsigned value = (unsigned)(reader->bits >> 1 >> (63 - count));
    reader->bits <<= count;
    reader->count -= count;
    return value;
}

static inline bool is_past_end(const struct bit_reader *reader)
{
    return reader->position > reader->in.size &&
           reader->count < (reader->position - reader->in.size + 1) / 2 * WORD_BITS;
}

/*
 * Long lengths and the next block lie right after the words that the specification's decoder has
 * loaded, and it holds 16 to 31 bits. This gives back the words beyond those.
 */
static inline void unload(struct bit_reader *reader)
{
    reader->position -= (size_t)(reader->count / WORD_BITS - 1) * 2;
    reader->count = WORD_BITS + reader->count % WORD_BITS;
    reader->bits &= ~(UINT64_MAX >> reader->count);
}

static unsigned find_long_entry(const struct code *code, uint64_t bits)
{
    unsigned next = (unsigned)(bits >> (64 - LONGEST_CODE)), length = LOOKUP_BITS + 1;
    while (next >= code->first_code[length + 1])
        length++;
    unsigned rank = (next - code->first_code[length]) >> (LONGEST_CODE - length);
    return code->entries[code->first_entry[length] + rank];
}

static inline unsigned take_symbol(struct bit_reader *reader, const struct code *code)
{
    unsigned entry = code->lookup[reader->bits >> (64 - LOOKUP_BITS)];
    if (entry == 0)
        entry = find_long_entry(code, reader->bits);
    take_bits(reader, entry & 15);
    return entry >> 4;
}

/* Returns 0 when the length is cut or malformed. */
static inline uint64_t take_long_length(struct bit_reader *reader)
{
    unload(reader);
    struct cursor c = rest_of(reader);
    uint64_t length = LONG_LENGTH + cursor_u8(&c);
    if (length == LONG_LENGTH + UINT8_MAX) {
        length = cursor_u16(&c);
        if (length == 0)
            length = cursor_u32(&c);
    }
    reader->position = c.position;
    return cursor_ok(&c) && length >= LONG_LENGTH ? length + LEAST_MATCH : 0;
}

/* Advances `*done` to the end of the block, which a match may overshoot. False on bad input. */
static inline bool expand_block(struct bit_reader *reader, const struct code *code, uint8_t *out,
                                size_t size, size_t *done)
{
    for (size_t end = *done + MIN(BLOCK_SIZE, size - *done); *done < end;) {
        refill(reader);
        unsigned symbol = take_symbol(reader, code);
        if (symbol < LITERAL_COUNT) {
            if (is_past_end(reader))
                return false;
            out[(*done)++] = (uint8_t)symbol;
            continue;
        }
        uint64_t length =
            symbol % 16 < LONG_LENGTH ? symbol % 16 + LEAST_MATCH : take_long_length(reader);
        unsigned distance_bits = symbol / 16 % 16;
        size_t distance = (1U << distance_bits) + take_bits(reader, distance_bits);
        if (length == 0 || distance > *done || is_past_end(reader))
            return false;
        length = MIN(length, size - *done);
        xca_copy_match(out + *done, distance, (size_t)length);
        *done += (size_t)length;
    }
    return true;
}

size_t xpress_huffman_expand(struct bytes in, uint8_t *out, size_t size)
{
    struct cursor c = cursor_over(in);
    struct code code;
    size_t done = 0;
    while (done < size) {
        struct bytes lengths = cursor_take(&c, SYMBOL_COUNT / 2);
        struct bit_reader reader = { .in = in, .position = c.position };
        if (!lengths.size || !build_code(&code, lengths) ||
            !expand_block(&reader, &code, out, size, &done))
            break;
        refill(&reader);
        unload(&reader);
        c = rest_of(&reader);
    }
    return done;
}
