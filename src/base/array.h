/* Growable arrays of any type. A zeroed array is empty. Growing moves the items. */
#ifndef STACKDIVE_BASE_ARRAY_H
#define STACKDIVE_BASE_ARRAY_H

#include "base/memory.h"

#include <stdlib.h>

#define ARRAY(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
    }

#define ARRAY_RESERVE(array, wanted) \
    ((wanted) > (array).capacity \
         ? (void)((array).items = array_grow((array).items, &(array).capacity, (wanted), \
                                             sizeof *(array).items)) \
         : (void)0)

/* `value` is evaluated after the array has grown, and must not read its count. */
#define ARRAY_PUSH(array, ...) \
    (ARRAY_RESERVE(array, (array).count + 1), \
     (void)((array).items[(array).count++] = (__VA_ARGS__)))

/* Makes the array at least `wanted` long; new items are zeroed. */
#define ARRAY_EXTEND(array, wanted) \
    ((wanted) > (array).count \
         ? (void)((array).items = array_extend((array).items, &(array).count, &(array).capacity, \
                                               (wanted), sizeof *(array).items)) \
         : (void)0)

#define ARRAY_LAST(array) ((array).items[(array).count - 1])
#define ARRAY_SORT(array, compare) \
    sort_items((array).items, (array).count, sizeof *(array).items, compare)
#define ARRAY_FREE(array) \
    (free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

__attribute__((returns_nonnull)) void *array_grow(void *items, size_t *capacity, size_t wanted,
                                                  size_t size);
__attribute__((returns_nonnull)) void *array_extend(void *items, size_t *count, size_t *capacity,
                                                    size_t wanted, size_t size);

/* Works like qsort(), but equal items keep their order, and an empty array may be NULL. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
