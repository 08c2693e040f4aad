#include "tests/support/support.h"
#include "tests/support/xca_compress.h"

#include <stdlib.h>

static uint8_t *room_for(size_t size)
{
    return arena_allocate(test_arena(), size + XCA_SLACK, 1);
}

/* The second example of [MS-XCA], section 3.1: "abc" a hundred times. */
START_TEST(the_specifications_example_expands)
{
    static const uint8_t packed[] = { 0xFF, 0xFF, 0xFF, 0x1F, 0x61, 0x62, 0x63,
                                      0x17, 0x00, 0x0F, 0xFF, 0x26, 0x01 };
    uint8_t *out = room_for(300);
    ck_assert_uint_eq(xpress_expand(bytes_of(packed, sizeof packed), out, 300), 300);
    for (size_t index = 0; index < 300; index++)
        ck_assert_int_eq(out[index], "abc"[index % 3]);
}
END_TEST

/* What the two vectors below were made from: some text and three runs, again and again. */
static struct bytes vector_text(size_t size)
{
    struct buffer text = { 0 };
    while (text.size < size) {
        for (int i = 0; i < 60; i++)
            buffer_format(&text, "%d,", i * i % 97);
        buffer_repeat(&text, "x", 17);
        buffer_repeat(&text, "y", 280);
        buffer_repeat(&text, "z", 3000);
    }
    return bytes_of(test_keep(&text), size);
}

/* Two blocks from wimlib's XPRESS compressor, joined. */
static const char from_wimlib[] =
    "00000000000000000000000000000000000000000000020045444454540000000000000000000000000000000000"
    "00000000000000000000000000007707000000000000000000000000000000000000000000000000000000000000"
    "00000000000000000000000000000000000000000000000000000000000000000000000007000000000070600007"
    "00000000000007000000000000000707000000000000060000000000000074000000000000000500000000000000"
    "00000000000000000000000000000000000000000000000000000000000000000000000000000060000000000000"
    "000000000000000000000000000000000000000000000000000083c0129a81457da4e512c220f9b8a232848caba9"
    "19138ac01a435fb70f36e4d8a2605c604495aa38ce5670d91522dc2465a8d4128a693a83f2337f6f95dfe7e66df9"
    "1b77f7bdaeb778fc1de3ff1401cf58ffb40b0020ff70f20000000000000000000000000000000000000000000002"
    "00464444544400000000000000000000000000000000000000000000000000000000000000770600000000000000"
    "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "00000000000000000000000000070000000000706000070000000000000700000000000000070700000000000006"
    "00000000000000640000000000000006000000000000000000000000000000000000000000000000000000000000"
    "00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
    "0000007edf1036c472ff5f0160911e6972c961907d5c511a4246bc541a1329ca5e0c393b3fd891a344b1bac0882a"
    "5471ceaeb8ec0a11729232548a898a2d5683ec6b3fdf2bffcfcdc54572e4dff9fc1ee8f1000089";

/* Two chunks from the LZNT1 compressor of DiscUtils. */
static const char from_discutils[] =
    "11b200302c312c342c392c0031362c32352c3336002c34392c36342c3800312c332c32342c3400372c37322c322c"
    "3340312c36322c39008433042c3700cc322c35332c1e3900b400ec00800016342c3500302c382c36352c3200372c"
    "38382c35342c3032322c38009a0094352c8031312c38362c3600be40382c33322c3100522c0039332c38352c3739"
    "fc2c3700050057005a020e0014001abe360124002a00300036003c780d00f679fd00947f7a7d003d203d30fd3fff"
    "fd3ffd3ffd3ffd3ffd1ffd1ffd1ffd1ffffd1ffd1ffd1ffd1ffd1ffd1ffd1ffd1ffffd1ffd1ffd1ffd1ffd1ffd1f"
    "fd1ffd1ffffd1ffd1ffd1ffd1ffd1ffd1ffd1ffd1ffffd1ffd1ffd1ffd1ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ffd"
    "0ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ffd0ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ffd0ffd0ffd0ffd0ffd0ffffd0f"
    "fd0ffd0ffd0ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ffd0ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ffd0ffd0ffd0ffd0f"
    "fd0ffffd0ffd0ffd0ffd0ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ffd0ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ffd0ffd"
    "0ffd0ffd0ffd0ffffd0ffd0ffd0ffd0ffd0ffd0ffd0ffd0ffffd0ffd0ffd0ff40fbdd8bdd8bdd8bdd8ffbdd8bdd8"
    "bdd8bdd8bdd8bdd8bdd8bdd8ff3dd73dd73dd73dd73dd73dd73dd73dd7ff3dd73dd73dd73dd73dd73dd73dd73d0f"
    "fffd0ff10f3d2d3d2d3d2d3d2d3d2d3d2d0f3d2d3d2d3d2d3d2d03b0027a6400";

static struct bytes from_hex(const char *hex)
{
    size_t size = strlen(hex) / 2;
    uint8_t *data = room_for(size);
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
    return bytes_of(data, size);
}

static void assert_expands(xca_expander *expand, struct bytes packed, struct bytes plain)
{
    uint8_t *out = room_for(plain.size);
    ck_assert(bytes_equal(bytes_of(out, expand(packed, out, plain.size)), plain));
    while (packed.size-- > 0)
        ck_assert(memcmp(out, plain.data, expand(packed, out, plain.size)) == 0);
}

START_TEST(the_output_of_other_compressors_expands_and_every_cut_gives_its_start)
{
    assert_expands(xpress_huffman_expand, from_hex(from_wimlib), vector_text(65536 + 700));
    assert_expands(lznt1_expand, from_hex(from_discutils), vector_text(4200));
}
END_TEST

/* Each of twelve bytes is twice as common as the one before, so its code is a bit shorter. */
START_TEST(codes_of_every_length_expand)
{
    struct buffer plain = { 0 }, packed = { 0 };
    uint64_t seed = 3;
    for (int i = 0; i < 60000; i++)
        buffer_add_char(&plain, (char)random_below(&seed, 200));
    for (unsigned letter = 200, count = 1; letter < 212; letter++, count *= 2)
        for (unsigned i = 0; i < count; i++)
            plain.data[random_below(&seed, 60000)] = (char)letter;
    xpress_huffman_compress(buffer_bytes(&plain), &packed);
    ck_assert_uint_ge(packed.data[200 / 2] & 15, 14);
    uint8_t *out = room_for(plain.size);
    ck_assert_uint_eq(xpress_huffman_expand(buffer_bytes(&packed), out, plain.size), plain.size);
    ck_assert_mem_eq(out, plain.data, plain.size);
    buffer_free(&plain);
    buffer_free(&packed);
}
END_TEST

START_TEST(code_lengths_that_are_too_many_or_too_few_give_nothing)
{
    uint8_t block[300] = { 0x11 };
    ck_assert_uint_eq(xpress_huffman_expand(bytes_of(block, sizeof block), room_for(9), 9), 9);
    block[1] = 0x0F;
    ck_assert_uint_eq(xpress_huffman_expand(bytes_of(block, sizeof block), room_for(9), 9), 0);
    block[0] = 0x01;
    ck_assert_uint_eq(xpress_huffman_expand(bytes_of(block, sizeof block), room_for(9), 9), 0);
}
END_TEST

/* Literals and repeats of every class of length and distance. */
static struct buffer repetitive_bytes(uint64_t *seed)
{
    static const uint32_t lengths[] = { 9, 24, 280, 2000, 140000 }, distances[] = { 7, 16, 65535 };
    struct buffer plain = { 0 };
    for (unsigned piece = random_below(seed, 30); piece > 0; piece--) {
        for (unsigned literals = 1 + random_below(seed, 40); literals > 0; literals--)
            buffer_add_char(&plain, (char)random_below(seed, 256));
        size_t distance = 1 + random_below(seed, distances[random_below(seed, 3)]);
        size_t length = 1 + random_below(seed, lengths[random_below(seed, piece % 8 == 1 ? 5 : 4)]);
        for (distance = MIN(distance, plain.size); length > 0; length--)
            buffer_add_char(&plain, buffer_text(&plain)[plain.size - distance]);
    }
    return plain;
}

START_TEST(what_was_compressed_comes_back_and_a_cut_gives_its_start)
{
    struct xca_codec codec = xca_codec(_i);
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        struct buffer plain = repetitive_bytes(&seed), packed = { 0 };
        codec.compress(buffer_bytes(&plain), &packed);
        uint8_t *out = room_for(plain.size);
        ck_assert_uint_eq(codec.expand(buffer_bytes(&packed), out, plain.size), plain.size);
        ck_assert_mem_eq(out, buffer_text(&plain), plain.size);

        memset(out, 0, plain.size);
        size_t kept = codec.expand(bytes_of(packed.data, packed.size / 2), out, plain.size);
        ck_assert(kept < plain.size || plain.size == 0);
        ck_assert_mem_eq(out, buffer_text(&plain), kept);
        buffer_free(&plain);
        buffer_free(&packed);
    }
}
END_TEST

START_TEST(a_match_from_before_the_start_ends_the_output)
{
    static const uint8_t packed[] = { 0, 0, 0, 0x40, 'a', 0x08, 0x00, 'b' };
    ck_assert_uint_eq(xpress_expand(bytes_of(packed, sizeof packed), room_for(10), 10), 1);
    ck_assert_uint_eq(lznt1_expand(from_hex("04b00261001062"), room_for(10), 10), 1);

    /* The code 0 is "a", and 1 a match whose distance is 2 or 3. */
    uint8_t block[260] = { ['a' / 2] = 0x10, [272 / 2] = 0x01, [257] = 0x40 };
    ck_assert_uint_eq(xpress_huffman_expand(bytes_of(block, sizeof block), room_for(10), 10), 1);
}
END_TEST

Suite *xca_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("xca", &tests);

    tcase_add_test(tests, the_specifications_example_expands);
    tcase_add_test(tests, the_output_of_other_compressors_expands_and_every_cut_gives_its_start);
    tcase_add_test(tests, codes_of_every_length_expand);
    tcase_add_test(tests, code_lengths_that_are_too_many_or_too_few_give_nothing);
    tcase_add_loop_test(tests, what_was_compressed_comes_back_and_a_cut_gives_its_start, XCA_XPRESS,
                        XCA_KIND_COUNT);
    tcase_add_test(tests, a_match_from_before_the_start_ends_the_output);
    return suite;
}
