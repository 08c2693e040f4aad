/* Binary search over anything that has an index. */
#ifndef STACKDIVE_BASE_BISECT_H
#define STACKDIVE_BASE_BISECT_H

#include <stddef.h>

/*
 * Raises the variable `low` to the first index before `end` at which `is_before` is false, or to
 * `end`. That condition tests the index `middle`, and must never turn from false back to true.
 */
#define BISECT(low, end, middle, is_before) \
    do { \
        for (size_t bisect_high = (end); (low) < bisect_high;) { \
            size_t middle = (low) + (bisect_high - (low)) / 2; \
            if (is_before) \
                (low) = middle + 1; \
            else \
                bisect_high = middle; \
        } \
    } while (0)

#endif
