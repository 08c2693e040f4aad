/* Sorting that can be cancelled, for lists of millions. */
#ifndef STACKDIVE_FORMATS_STACKS_STOPPABLE_SORT_H
#define STACKDIVE_FORMATS_STACKS_STOPPABLE_SORT_H

#include "base/progress.h"

/* As sort_items(). Once cancelled it returns soon, with all the items there but in any order. */
void stoppable_sort(void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *), const struct progress *progress);

#endif
