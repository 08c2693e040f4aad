/* The map of code through time, against a search of every range. */
#include "symbols/code_map.h"
#include "tests/support/support.h"

#include <math.h>

enum { SPACES = 2, ADDRESSES = 200, STEPS = 400 };

static bool holds(const struct code_range *range, uint32_t space, uint64_t address)
{
    return range->space == space && address - range->start < range->size;
}

/* Each new range ends those that it overlaps, as a runtime frees code before it reuses the room. */
static void load_at_random(struct code_map *map, uint64_t *seed, double now_ms)
{
    struct code_range range = { .space = random_below(seed, SPACES),
                                .from_ms = now_ms,
                                .until_ms = INFINITY };

    range.start = random_below(seed, ADDRESSES / 4) * 4;
    range.size = 1 + random_below(seed, 30);
    for (size_t i = 0; i < map->ranges.count; i++) {
        struct code_range *old = &map->ranges.items[i];
        if (holds(old, range.space, range.start) || holds(&range, old->space, old->start))
            old->until_ms = MIN(old->until_ms, now_ms - 0.25);
    }
    code_map_add(map, range, now_ms);
}

START_TEST(live_code_is_always_found_and_the_answer_holds_as_long_as_promised)
{
    struct code_map map = { 0 };
    uint64_t seed = 1;
    unsigned live = 0;

    for (int step = 0; step < STEPS; step++)
        load_at_random(&map, &seed, step);
    for (int round = 0; round < 3000; round++) {
        uint32_t space = random_below(&seed, SPACES);
        uint64_t address = random_below(&seed, ADDRESSES);
        double time_ms = random_below(&seed, STEPS) + 0.5, until_ms = STEPS, unused = 0;
        uint32_t found = code_map_find(&map, space, address, time_ms, &until_ms);
        for (uint32_t i = 0; i < map.ranges.count; i++) {
            const struct code_range *range = &map.ranges.items[i];
            if (holds(range, space, address) && range->from_ms <= time_ms &&
                time_ms <= range->until_ms) {
                ck_assert_uint_eq(found, i);
                live++;
            }
        }
        ck_assert_uint_eq(code_map_find(&map, space, address, until_ms, &unused), found);
    }
    ck_assert_uint_gt(live, 1000);
    code_map_free(&map);
}
END_TEST

START_TEST(code_is_named_before_its_load_and_only_lingering_code_after_its_end)
{
    struct code_map map = { 0 };
    double until_ms = INFINITY;

    code_map_add(&map, (struct code_range){ 0, false, 100, 10, 5, 6 }, 5);
    code_map_add(&map, (struct code_range){ 0, true, 200, 10, 5, 6 }, 5);
    ck_assert_uint_eq(code_map_find(&map, 0, 109, 1, &until_ms), 0);
    ck_assert_uint_eq(code_map_find(&map, 0, 110, 1, &until_ms), NONE);
    ck_assert_uint_eq(code_map_find(&map, 1, 100, 1, &until_ms), NONE);
    ck_assert_uint_eq(code_map_find(&map, 0, 100, 7, &until_ms), NONE);
    ck_assert_uint_eq(code_map_find(&map, 0, 200, 7, &until_ms), 1);
    code_map_free(&map);
}
END_TEST

Suite *code_map_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("code_map", &tests);

    tcase_add_test(tests, live_code_is_always_found_and_the_answer_holds_as_long_as_promised);
    tcase_add_test(tests, code_is_named_before_its_load_and_only_lingering_code_after_its_end);
    return suite;
}
