#include "model/tree.h"

void tree_allocate(struct tree *tree, uint32_t count)
{
    tree->count = count;
    tree->parent = allocate(count, sizeof *tree->parent);
    tree->end = allocate(count, sizeof *tree->end);
    tree->frame = allocate(count, sizeof *tree->frame);
    tree->self = allocate(count, sizeof *tree->self);
    tree->total = allocate(count, sizeof *tree->total);
    tree->flags = allocate(count, sizeof *tree->flags);
    tree->parent[0] = NONE;
}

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

void tree_free(struct tree *tree)
{
    frames_free(&tree->frames);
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
    free(tree->first_time);
    free(tree->times);
    *tree = (struct tree){ 0 };
}
