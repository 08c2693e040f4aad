#include "options/stage_keys.h"

#include "options/options.h"
#include "options/words.h"

static const char *key_of(struct arena *arena, struct query query)
{
    struct texts arguments = options_as_arguments(arena, &(struct options){ .query = query }, 0);

    /* No option sets this field. The other such fields choose the source, which holds the memo. */
    return arena_format(arena, "%d %s", query.shape.no_inlined, words_join(arena, arguments));
}

struct stage_keys stage_keys_of(struct arena *arena, const struct query *query)
{
    /* The names of regions can have arguments. */
    struct query samples = { query->selection, .shape.arguments = query->shape.arguments };
    struct query tree = *query;

    tree.shape.unique = UNIQUE_OFF;
    /* Files of tags are read for each query, and may have been edited. */
    return (struct stage_keys){ key_of(arena, samples),
                                query->shape.by_tags ? NULL : key_of(arena, tree) };
}
