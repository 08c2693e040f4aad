#include "query/top.h"

uint32_t *first_frames_by_name(const struct frames *frames)
{
    uint32_t *first = allocate(frames_count(frames), sizeof *first);
    struct id_index by_name = { 0 };

    id_index_reserve(&by_name, frames_count(frames));
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        const char *name = frames_name(frames, id);
        struct id_search search = id_index_search(&by_name, bytes_hash(bytes_of_text(name)));

        while ((first[id] = id_search_next(&search)) != NONE &&
               strcmp(frames_name(frames, first[id]), name) != 0)
            continue;
        if (first[id] == NONE)
            id_search_put(&search, first[id] = id);
    }
    id_index_free(&by_name);
    return first;
}

/* All that the pass over the nodes touches for one name, side by side. */
struct name_tally {
    double self, total, cpu, unknown;
    double best_self, best_total;
    uint32_t best_node; /* 0 while the name has not been met */
    uint32_t counted_until; /* nodes before this are inside one that was counted */
};

static void count_node(struct name_tally *name, const struct tree *tree, uint32_t node)
{
    double self = tree_self(tree, node), total = tree->total[node];

    name->self += self;
    /* The whole condition seldom holds, so one branch is easier to predict than its parts. */
    if ((name->best_node == 0) | (self > name->best_self) |
        ((self == name->best_self) & (total > name->best_total))) {
        name->best_node = node;
        name->best_self = self;
        name->best_total = total;
    }
    if (node >= name->counted_until) {
        name->counted_until = tree->end[node];
        name->total += total;
        if (tree->cpu)
            name->cpu += tree->cpu[node];
        if (tree->unknown)
            name->unknown += tree->unknown[node];
    }
}

/* The tree is a copy, whose fields need not be read again after each tally that is written. */
static void count_nodes(struct name_tally *names, const uint32_t *first, struct tree tree)
{
    enum { LOOK_AHEAD = 16 };

    for (uint32_t node = 1; node < tree.count; node++) {
        if (tree.count - node > LOOK_AHEAD) {
            const struct name_tally *later = &names[first[tree.frame[node + LOOK_AHEAD]]];
            __builtin_prefetch(&later->self);
            __builtin_prefetch(&later->counted_until);
        }
        count_node(&names[first[tree.frame[node]]], &tree, node);
    }
}

/* Turns the tallies into rows in the same block, as there may be millions. */
static struct top rows_of(const struct tree *tree, struct name_tally *names)
{
    _Static_assert(sizeof(struct top_row) <= sizeof *names, "a row fits where its tally was");
    struct top top = { .rows = { (void *)names, 0, frames_count(&tree->frames) } };

    for (uint32_t frame = 0; frame < frames_count(&tree->frames); frame++) {
        struct name_tally name;
        memcpy(&name, &names[frame], sizeof name);
        if (name.best_node == 0 ||
            (tree->ranks_only_code && name.self == 0 && tree_is_owner(tree, name.best_node)))
            continue;
        struct top_row row = { frame,       name.best_node, frames_name(&tree->frames, frame),
                               name.self,   name.total,     name.cpu,
                               name.unknown };
        memcpy(&top.rows.items[top.rows.count++], &row, sizeof row);
    }
    return top;
}

struct top top_of(const struct tree *tree)
{
    uint32_t *first = first_frames_by_name(&tree->frames);
    struct name_tally *names = allocate(frames_count(&tree->frames), sizeof *names);

    count_nodes(names, first, *tree);
    free(first);
    struct top top = rows_of(tree, names);
    if (tree_self(tree, 0) != 0)
        ARRAY_PUSH(top.rows, (struct top_row){ .frame = tree->frame[0],
                                               .name = tree_name(tree, 0),
                                               .self = tree_self(tree, 0),
                                               .total = tree->total[0],
                                               .cpu = tree->cpu ? tree->cpu[0] : 0,
                                               .unknown = tree->unknown ? tree->unknown[0] : 0 });
    top_sort(&top, TOP_BY_SELF);
    return top;
}

bool top_row_is_hot(const struct tree *tree, const struct top_row *row)
{
    return row->self > 0 && row->node != 0 && !tree_is_owner(tree, row->node) &&
           frames_marker(&tree->frames, row->frame) != MARKER_NO_STACK;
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
