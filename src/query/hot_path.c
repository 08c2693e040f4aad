#include "query/hot_path.h"

#define LEAST_SHARE 0.05

/* Thread time puts first the process or thread that worked most, which may not be the heaviest. */
static bool is_hotter(const struct tree *tree, uint32_t node, uint32_t earlier)
{
    return !(tree->cpu && tree_is_owner(tree, earlier)) && tree->total[node] > tree->total[earlier];
}

uint32_t hot_path_end(const struct tree *tree, uint32_t from)
{
    uint32_t node = from;
    double whole = tree->total[from];

    while (tree_has_children(tree, node)) {
        uint32_t hottest = node + 1;
        for (uint32_t child = tree->end[hottest]; child < tree->end[node]; child = tree->end[child])
            if (is_hotter(tree, child, hottest))
                hottest = child;
        if (node != 0 && !tree_is_owner(tree, hottest) &&
            (tree->total[hottest] < LEAST_SHARE * whole || tree->total[hottest] < tree->self[node]))
            break;
        node = hottest;
        /* Among a machine's sleeping threads, nothing that one thread does is 5% of all time. */
        if (tree->cpu && tree_is_owner(tree, node) && tree->total[node] < whole / 2)
            whole = tree->total[node];
    }
    return node;
}
