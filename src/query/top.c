#include "query/top.h"

uint32_t *first_frames_by_name(const struct frames *frames)
{
    uint32_t *first = allocate(frames_count(frames), sizeof *first);
    struct map by_name = { 0 };

    /* Names are interned, so equal names are at one address. */
    for (uint32_t id = 0; id < frames_count(frames); id++)
        first[id] = map_get_or_put(&by_name, (uintptr_t)frames_name(frames, id), id);
    map_free(&by_name);
    return first;
}

static bool is_heavier(const struct tree *tree, uint32_t node, uint32_t other)
{
    if (tree->self[node] != tree->self[other])
        return tree->self[node] > tree->self[other];
    return tree->total[node] > tree->total[other];
}

struct top top_of(const struct tree *tree)
{
    struct top top = { 0 };
    uint32_t *first = first_frames_by_name(&tree->frames);
    struct {
        uint32_t row; /* counted from 1 */
        uint32_t counted_until; /* nodes before this are inside one that was counted */
    } *names = allocate(frames_count(&tree->frames), sizeof *names);

    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t frame = first[tree->frame[node]];
        if (names[frame].row == 0) {
            ARRAY_PUSH(top.rows, (struct top_row){
                                     .frame = frame, .node = node, .name = tree_name(tree, node) });
            names[frame].row = (uint32_t)top.rows.count;
        }
        struct top_row *row = &top.rows.items[names[frame].row - 1];
        row->self += tree->self[node];
        if (is_heavier(tree, node, row->node))
            row->node = node;
        if (node >= names[frame].counted_until) {
            names[frame].counted_until = tree->end[node];
            row->total += tree->total[node];
            row->cpu += tree->cpu ? tree->cpu[node] : 0;
        }
    }
    if (tree->self[0] != 0)
        ARRAY_PUSH(top.rows, (struct top_row){ .frame = tree->frame[0],
                                               .name = tree_name(tree, 0),
                                               .self = tree->self[0],
                                               .total = tree->total[0],
                                               .cpu = tree->cpu ? tree->cpu[0] : 0 });
    free(first);
    free(names);
    top_sort(&top, TOP_BY_SELF);
    return top;
}

static int by_name(const void *first, const void *second)
{
    const struct top_row *a = first, *b = second;

    return strcmp(a->name, b->name);
}

static int by_self(const void *first, const void *second)
{
    const struct top_row *a = first, *b = second;

    if (a->self != b->self)
        return COMPARE(b->self, a->self);
    return a->total != b->total ? COMPARE(b->total, a->total) : by_name(a, b);
}

static int by_total(const void *first, const void *second)
{
    const struct top_row *a = first, *b = second;

    return a->total != b->total ? COMPARE(b->total, a->total) : by_self(a, b);
}

void top_sort(struct top *top, enum top_order order)
{
    ARRAY_SORT(top->rows, order == TOP_BY_SELF    ? by_self
                          : order == TOP_BY_TOTAL ? by_total
                                                  : by_name);
}

void top_free(struct top *top)
{
    ARRAY_FREE(top->rows);
}
