/*
 * A merge sort. The C libraries' qsort() differ in how they order equal items, so reports would
 * differ from build to build, and that of musl is several times slower.
 */
#include "base/array.h"

#include <stdbool.h>
#include <string.h>

enum { LARGEST_MOVED = 32 };

struct sort {
    int (*compare)(const void *, const void *);
    size_t size;
    bool is_indirect; /* what is sorted is pointers to the items */
    char *spare; /* room for half of what is sorted */
};

static bool is_in_order(const struct sort *sort, const void *a, const void *b)
{
    return (sort->is_indirect ? sort->compare(*(void *const *)a, *(void *const *)b)
                              : sort->compare(a, b)) <= 0;
}

/* A copy of a constant size needs no call. */
static void move_item(char *to, const char *from, size_t size)
{
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 8)
        memcpy(to, from, 8);
    else if (size == 16)
        memcpy(to, from, 16);
    else
        memcpy(to, from, size);
}

static void merge_sort(const struct sort *sort, char *items, size_t count)
{
    size_t size = sort->size, half = count / 2;
    char *right = items + half * size, *end = items + count * size;
    if (half > 1)
        merge_sort(sort, items, half);
    if (count - half > 1)
        merge_sort(sort, right, count - half);
    if (count > 2 && is_in_order(sort, right - size, right))
        return;

    const char *left = memcpy(sort->spare, items, half * size), *left_end = left + half * size;
    for (; left < left_end && right < end; items += size) {
        if (is_in_order(sort, left, right)) {
            move_item(items, left, size);
            left += size;
        } else {
            move_item(items, right, size);
            right += size;
        }
    }
    memcpy(items, left, (size_t)(left_end - left));
}

/* Moves each item once, along the cycles of `sources`, which says whose place it takes. */
static void arrange(char *items, size_t count, size_t size, char **sources, char *spare)
{
    for (size_t start = 0; start < count; start++) {
        char *first = items + start * size;
        if (sources[start] == first)
            continue;
        memcpy(spare, first, size);
        for (size_t at = start; sources[at] != items + at * size;) {
            char *source = sources[at];
            sources[at] = memcpy(items + at * size, source == first ? spare : source, size);
            at = (size_t)(source - items) / size;
        }
    }
}

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    bool is_indirect = size > LARGEST_MOVED;
    struct sort sort = { compare, is_indirect ? sizeof(char *) : size, is_indirect, NULL };
    max_align_t nearby[32];
    size_t room = MAX(count / 2 * sort.size, size);
    sort.spare = room <= sizeof nearby ? (char *)nearby : reallocate(NULL, room, 1);

    if (is_indirect) {
        char **sources = reallocate(NULL, count, sizeof *sources);
        for (size_t i = 0; i < count; i++)
            sources[i] = (char *)items + i * size;
        merge_sort(&sort, (char *)sources, count);
        arrange(items, count, size, sources, sort.spare);
        free(sources);
    } else {
        merge_sort(&sort, items, count);
    }
    if (room > sizeof nearby)
        free(sort.spare);
}
