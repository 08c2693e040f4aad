#include "model/tree.h"

#include <stdatomic.h>

/* A parent precedes its children, so one backward pass serves this and the totals. */
void tree_link(struct tree *tree)
{
    for (uint32_t node = 0; node < tree->count; node++)
        tree->end[node] = node + 1;
    for (uint32_t node = tree->count; node-- > 1;) {
        uint32_t *end = &tree->end[tree->parent[node]];
        *end = MAX(*end, tree->end[node]);
    }
}

void tree_sum_totals(struct tree *tree)
{
    memcpy(tree->total, tree->self, tree->count * sizeof *tree->total);
    for (uint32_t node = tree->count; node-- > 1;)
        tree->total[tree->parent[node]] += tree->total[node];
}

uint32_t *tree_depths(const struct tree *tree)
{
    uint32_t *depths = allocate(tree->count, sizeof *depths);
    for (uint32_t node = 1; node < tree->count; node++)
        depths[node] = tree->parent[node] ? depths[tree->parent[node]] + 1 : 0;
    return depths;
}

struct tree tree_share(struct tree *tree)
{
    if (!tree->sharers) {
        tree->sharers = allocate(1, sizeof *tree->sharers);
        atomic_init(tree->sharers, 1);
    }
    atomic_fetch_add(tree->sharers, 1);

    struct tree twin = *tree;
    twin.frames = frames_copy(&tree->frames);
    twin.first_time = NULL;
    twin.times = NULL;
    return twin;
}

static void free_nodes(struct tree *tree)
{
    free(tree->parent);
    free(tree->end);
    free(tree->frame);
    free(tree->self);
    free(tree->total);
    free(tree->flags);
    free(tree->merged);
    free(tree->call);
    free(tree->elapsed_ms);
    free(tree->cpu);
    free(tree->unknown);
    free((void *)tree->sharers);
}

void tree_free(struct tree *tree)
{
    if (!tree->sharers || atomic_fetch_sub(tree->sharers, 1) == 1)
        free_nodes(tree);
    frames_free(&tree->frames);
    free(tree->first_time);
    free(tree->times);
    *tree = (struct tree){ 0 };
}
