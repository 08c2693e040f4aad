/* Holds the static build's own memmove() and so on to those of the C library. */
#include "tests/support/support.h"

#ifdef __x86_64__
#define memmove own_memmove
#define memcpy own_memcpy
#define memset own_memset
#define memcmp own_memcmp
#define memchr own_memchr
#define strlen own_strlen
#include "build-aux/musl-strings.c" // NOLINT(bugprone-suspicious-include)
#undef memmove
#undef memcpy
#undef memset
#undef memcmp
#undef memchr
#undef strlen

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

START_TEST(every_size_overlap_and_alignment_agrees)
{
    enum { LONGEST = WORTH_REP + 40, ROOM = 3 * LONGEST };
    unsigned char start[ROOM], ours[ROOM], theirs[ROOM];
    uint64_t seed = 1;
    for (size_t i = 0; i < ROOM; i++)
        start[i] = (unsigned char)random_below(&seed, 256);
    start[ROOM - 1] = 0;

    bool agrees = true;
    for (int round = 0; round < 20000 && agrees; round++) {
        size_t size = round % 8 ? random_below(&seed, 70) : LONGEST - random_below(&seed, 80);
        uint32_t spread = round % 3 ? 40 : 2 * LONGEST;
        size_t from = random_below(&seed, spread), to = random_below(&seed, spread);
        int byte = (int)random_below(&seed, 512);
        memcpy(theirs, start, ROOM);
        own_memcpy(ours, start, ROOM);
        memmove(theirs + to, theirs + from, size);
        agrees &= own_memmove(ours + to, ours + from, size) == ours + to;
        agrees &= memcmp(ours, theirs, ROOM) == 0;

        ours[to + random_below(&seed, (uint32_t)size + 1)] = (unsigned char)byte;
        agrees &= sign(own_memcmp(ours + to, start + from, size)) ==
                  sign(memcmp(ours + to, start + from, size));
        agrees &= own_memchr(ours + to, byte, size) == memchr(ours + to, byte, size);
        agrees &= own_strlen((char *)start + from) == strlen((char *)start + from);

        memcpy(theirs, ours, ROOM);
        memset(theirs + to, byte, size);
        agrees &= own_memset(ours + to, byte, size) == ours + to;
        agrees &= memcmp(ours, theirs, ROOM) == 0;
    }
    ck_assert(agrees);
}
END_TEST
#endif

Suite *musl_strings_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("musl_strings", &tests);
#ifdef __x86_64__
    tcase_add_test(tests, every_size_overlap_and_alignment_agrees);
#endif
    return suite;
}
