#include "query/diff/noise.h"
#include "tests/support/support.h"

#include <math.h>

enum { TRIALS = 2000 };

/* Returns a factor whose logarithm is about normal, with this standard deviation. */
static double jitter(uint64_t *seed, double deviation)
{
    double sum = -6;

    for (int i = 0; i < 12; i++)
        sum += random_below(seed, 1000) / 999.0;
    return exp(sum * deviation);
}

/* Returns how often a row of half the weight is found to have grown. */
static double share_found(struct sides sides, double growth, double deviation)
{
    uint64_t seed = 7;
    int found = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        double values[2 * MOST_RUNS], totals[2 * MOST_RUNS];
        for (size_t run = 0; run < run_count(sides); run++) {
            values[run] = 100 * (run < sides.before ? 1 : growth) * jitter(&seed, deviation);
            totals[run] = values[run] + 100 * jitter(&seed, deviation);
        }
        struct estimate row = estimate_tested(values, totals, sides);
        found += row.delta > 0 && !row.is_noise;
    }
    return (double)found / TRIALS;
}

static const struct sides sizes[] = { { 4, 4 }, { 4, 5 }, { 3, 3 }, { 12, 9 } };

START_TEST(noise_seldom_passes_for_growth)
{
    double share = share_found(sizes[_i], 1, 0.2);

    ck_assert_msg(share > 0.02 && share < 0.09, "%g", share);
}
END_TEST

START_TEST(growth_by_half_is_found)
{
    ck_assert_double_gt(share_found(sizes[_i], 1.5, 0.1), 0.97);
}
END_TEST

Suite *noise_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("noise", &tests);

    tcase_add_loop_test(tests, noise_seldom_passes_for_growth, 0, COUNT_OF(sizes));
    tcase_add_loop_test(tests, growth_by_half_is_found, 0, COUNT_OF(sizes));
    return suite;
}
