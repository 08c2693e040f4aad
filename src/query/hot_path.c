#include "query/hot_path.h"

#define LEAST_SHARE 0.05

static bool is_owner(const struct tree *tree, uint32_t node)
{
    enum frame_kind kind = frames_kind(&tree->frames, tree->frame[node]);

    return kind == FRAME_PROCESS || kind == FRAME_THREAD;
}

/* A thread that sleeps throughout weighs as much as one that works, so CPU time goes first. */
static bool is_hotter(const struct tree *tree, uint32_t node, uint32_t other)
{
    if (tree->cpu && is_owner(tree, node) && is_owner(tree, other) &&
        tree->cpu[node] != tree->cpu[other])
        return tree->cpu[node] > tree->cpu[other];
    return tree->total[node] > tree->total[other];
}

uint32_t hot_path_end(const struct tree *tree, uint32_t from)
{
    uint32_t node = from;

    while (tree_has_children(tree, node)) {
        uint32_t hottest = node + 1;
        for (uint32_t child = tree->end[hottest]; child < tree->end[node]; child = tree->end[child])
            if (is_hotter(tree, child, hottest))
                hottest = child;
        if (node != 0 && !is_owner(tree, hottest) &&
            (tree->total[hottest] < LEAST_SHARE * tree->total[from] ||
             tree->total[hottest] < tree->self[node]))
            break;
        node = hottest;
    }
    return node;
}
