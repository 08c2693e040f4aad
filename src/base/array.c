#include "base/array.h"

#include <string.h>

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t size)
{
    *capacity = MAX(wanted, *capacity + *capacity / 2 + 8);
    return reallocate(items, *capacity, size);
}

void *array_extend(void *items, size_t *count, size_t *capacity, size_t wanted, size_t size)
{
    if (wanted > *capacity)
        items = array_grow(items, capacity, wanted, size);
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
    return items;
}
