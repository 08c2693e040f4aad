#include "tui/app/node_path.h"

#include "base/buffer.h"
#include "base/text.h"

/* A path with more callers than this is no easier to read than a number. */
enum { MOST_CALLERS = 4 };

struct nodes {
    ARRAY(uint32_t) list;
};

/* Names may hold a ';' or a '#' themselves, so the path is not split, but consumed name by name. */
static struct nodes nodes_of_path(const struct tree *tree, const char *path, unsigned long *number)
{
    struct nodes nodes = { 0 };
    uint32_t *consumed = allocate(tree->count, sizeof *consumed);

    for (uint32_t node = 1; node < tree->count; node++) {
        const char *name = tree_name(tree, node), *rest = path + consumed[tree->parent[node]];
        consumed[node] = consumed[tree->parent[node]];
        if (!text_starts_with(rest, name))
            continue;
        rest += strlen(name);
        bool has_number = *rest == '#' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")];
        if (*rest == ';')
            consumed[node] = (uint32_t)(rest + 1 - path);
        else if (!*rest || has_number)
            ARRAY_PUSH(nodes.list, node);
        if (has_number)
            *number = strtoul(rest + 1, NULL, 10);
    }
    free(consumed);
    return nodes;
}

uint32_t node_of_path(const struct tree *tree, const char *path)
{
    unsigned long number = 0;
    struct nodes nodes = nodes_of_path(tree, path, &number);
    uint32_t found = 0;

    for (size_t i = 0; i < nodes.list.count; i++)
        if (number ? number == i + 1
                   : !found || tree->total[nodes.list.items[i]] > tree->total[found])
            found = nodes.list.items[i];
    ARRAY_FREE(nodes.list);
    return found;
}

/* Returns the outermost caller of `node` that `other` lacks, or 0. */
static uint32_t parting_caller(const struct tree *tree, uint32_t node, uint32_t other)
{
    uint32_t parting = 0;

    for (node = tree->parent[node]; !tree_holds(tree, node, other); node = tree->parent[node])
        parting = node;
    return parting;
}

const char *path_of_node(struct arena *arena, const struct tree *tree, uint32_t node)
{
    const char *callers = "", *name = tree_name(tree, node), *path = name;
    uint32_t found = node_of_path(tree, path), last = 0;

    for (int count = 0; found != node && count < MOST_CALLERS; count++) {
        uint32_t caller = parting_caller(tree, node, found);
        if (caller <= last)
            break;
        callers = arena_format(arena, "%s%s;", callers, tree_name(tree, last = caller));
        found = node_of_path(tree, path = arena_format(arena, "%s%s", callers, name));
    }
    if (found == node)
        return path;

    unsigned long unused;
    struct nodes namesakes = nodes_of_path(tree, name, &unused);
    size_t before = 0;
    while (before < namesakes.list.count && namesakes.list.items[before] < node)
        before++;
    ARRAY_FREE(namesakes.list);
    return arena_format(arena, "%s#%zu", name, before + 1);
}
