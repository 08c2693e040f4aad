/* Tells a change from the noise between the runs of a program. */
#ifndef STACKDIVE_QUERY_DIFF_NOISE_H
#define STACKDIVE_QUERY_DIFF_NOISE_H

#include <stdbool.h>
#include <stddef.h>

enum { MOST_RUNS = 100 }; /* on one side */

/* How many runs each side has. A value by run has those before, and then those after. */
struct sides {
    size_t before, after;
};

struct estimate {
    double before, after; /* medians */
    double delta; /* 0 where only rounding sets them apart */
    double spread; /* from the least to the greatest run, on the side where that is wider */
    bool is_noise; /* there is a delta, but the runs of one side differ as much */
};

static inline size_t run_count(struct sides sides)
{
    return sides.before + sides.after;
}

/* Returns the medians and their spread, and does not look for noise. */
struct estimate estimate_of(const double *values, struct sides sides);
/* The same, and tests the delta. Each value is a part of its run's total. */
struct estimate estimate_tested(const double *values, const double *totals, struct sides sides);

#endif
