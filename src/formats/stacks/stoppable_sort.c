/* Sorts short runs with the C library, which cannot be interrupted, and then merges them. */
#include "formats/stacks/stoppable_sort.h"

#include <string.h>

enum { RUN_LENGTH = 16 * 1024 };

struct sort {
    size_t size;
    int (*compare)(const void *, const void *);
    const struct progress *progress;
    char *spare; /* room for the first of two runs */
};

/* Merges the runs [to, second) and [second, end) in place. */
static void merge(const struct sort *sort, char *to, char *second, const char *end)
{
    size_t size = sort->size;
    if (sort->compare(second - size, second) <= 0)
        return;
    char *first = memcpy(sort->spare, to, (size_t)(second - to));
    for (size_t step = 0; to < second && second < end; step++, to += size) {
        if (step % RUN_LENGTH == 0 && progress_cancelled(sort->progress))
            break;
        char **least = sort->compare(first, second) <= 0 ? &first : &second;
        memcpy(to, *least, size);
        *least += size;
    }
    /* What is left of the first run exactly fills the gap before what is left of the second. */
    memcpy(to, first, (size_t)(second - to));
}

void stoppable_sort(void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *), const struct progress *progress)
{
    char *bytes = items;
    for (size_t at = 0; at < count && !progress_cancelled(progress); at += RUN_LENGTH)
        sort_items(bytes + at * size, MIN(RUN_LENGTH, count - at), size, compare);

    struct sort sort = { size, compare, progress, NULL };
    for (size_t run = RUN_LENGTH; run < count; run *= 2) {
        sort.spare = reallocate(sort.spare, run, size);
        for (size_t at = 0; at + run < count && !progress_cancelled(progress); at += 2 * run)
            merge(&sort, bytes + at * size, bytes + (at + run) * size,
                  bytes + MIN(at + 2 * run, count) * size);
    }
    free(sort.spare);
}
