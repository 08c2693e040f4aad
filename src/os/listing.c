/* The part of os/path.h that is alike on every system. */
#include "base/array.h"
#include "base/text.h"
#include "os/path.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct search {
    struct arena *arena;
    struct bytes start;
    ARRAY(const char *) found;
};

static void take_name(void *context, const char *name)
{
    struct search *search = context;
    if (compare_any_case_n(name, (const char *)search->start.data, search->start.size) == 0)
        ARRAY_PUSH(search->found, arena_text(search->arena, name));
}

struct texts folder_list(struct arena *arena, const char *folder, struct bytes start)
{
    struct search search = { .arena = arena, .start = start };
    folder_each(folder, take_name, &search);
    ARRAY_SORT(search.found, compare_names);

    const char **items = arena_allocate(arena, search.found.count, sizeof *items);
    struct texts names = { items, search.found.count };
    for (size_t i = 0; i < search.found.count; i++)
        items[i] = search.found.items[i];
    ARRAY_FREE(search.found);
    return names;
}
