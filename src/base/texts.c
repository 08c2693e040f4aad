#include "base/texts.h"

struct texts texts_with(struct arena *arena, struct texts list, const char *text)
{
    const char **items = arena_allocate(arena, list.count + 1, sizeof *items);
    for (size_t i = 0; i < list.count; i++)
        items[i] = list.items[i];
    items[list.count] = arena_text(arena, text);
    return (struct texts){ items, list.count + 1 };
}

bool texts_contain(struct texts list, const char *text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(list.items[i], text) == 0)
            return true;
    }
    return false;
}

bool texts_equal(struct texts a, struct texts b)
{
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++) {
        if (strcmp(a.items[i], b.items[i]) != 0)
            return false;
    }
    return true;
}
