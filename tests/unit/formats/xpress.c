#include "formats/etl/xpress.h"
#include "tests/support/etl_builder.h"
#include "tests/support/support.h"

static uint8_t *room_for(size_t size)
{
    return arena_allocate(test_arena(), size + XPRESS_SLACK, 1);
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

/* Literals and repeats of every class of length and distance. */
static struct buffer repetitive_bytes(uint64_t *seed)
{
    static const uint32_t lengths[] = { 9, 24, 280, 2000, 70000 }, distances[] = { 7, 16, 8192 };
    struct buffer plain = { 0 };
    for (unsigned piece = random_below(seed, 30); piece > 0; piece--) {
        for (unsigned literals = 1 + random_below(seed, 40); literals > 0; literals--)
            buffer_add_char(&plain, (char)random_below(seed, 256));
        size_t distance = 1 + random_below(seed, distances[random_below(seed, 3)]);
        size_t length = 1 + random_below(seed, lengths[random_below(seed, piece == 1 ? 5 : 4)]);
        for (distance = MIN(distance, plain.size); length > 0; length--)
            buffer_add_char(&plain, buffer_text(&plain)[plain.size - distance]);
    }
    return plain;
}

START_TEST(what_was_compressed_comes_back_and_a_cut_gives_its_start)
{
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        struct buffer plain = repetitive_bytes(&seed), packed = { 0 };
        xpress_compress(buffer_bytes(&plain), &packed);
        uint8_t *out = room_for(plain.size);
        ck_assert_uint_eq(xpress_expand(buffer_bytes(&packed), out, plain.size), plain.size);
        ck_assert_mem_eq(out, buffer_text(&plain), plain.size);

        memset(out, 0, plain.size);
        size_t kept = xpress_expand(bytes_of(packed.data, packed.size / 2), out, plain.size);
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
}
END_TEST

Suite *xpress_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("xpress", &tests);

    tcase_add_test(tests, the_specifications_example_expands);
    tcase_add_test(tests, what_was_compressed_comes_back_and_a_cut_gives_its_start);
    tcase_add_test(tests, a_match_from_before_the_start_ends_the_output);
    return suite;
}
