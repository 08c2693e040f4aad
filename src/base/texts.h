/* An immutable list of strings in an arena, so that copying the struct copies the list. */
#ifndef STACKDIVE_BASE_TEXTS_H
#define STACKDIVE_BASE_TEXTS_H

#include "base/arena.h"

struct texts {
    const char *const *items;
    size_t count;
};

/* A new list with a copy of `text` at its end. O(n). */
struct texts texts_with(struct arena *arena, struct texts list, const char *text);
bool texts_contain(struct texts list, const char *text);
bool texts_equal(struct texts a, struct texts b);

#endif
