#include "query/relations.h"

#include "query/top.h"

#include <math.h>

/* A node that a row stands for, which brings the share of index `origin` to it. */
struct strand {
    uint32_t node, origin;
};

/* The rows that one unfolding makes. `slot` of the relations holds 1 + the index of a name's row.
 */
struct brood {
    struct relations *relations;
    enum direction direction;
    uint32_t depth;
    uint64_t parent_key;
    ARRAY(struct relation_row) rows;
};

static void add_strand(struct brood *brood, struct strand strand)
{
    struct relations *relations = brood->relations;
    const struct tree *tree = relations->tree;
    uint32_t node = strand.node, *slot = &relations->slot[relations->first[tree->frame[node]]];
    if (*slot == 0) {
        const char *name = tree_name(tree, node);
        uint64_t key = hash_number(brood->parent_key + bytes_hash(bytes_of_text(name)));
        ARRAY_PUSH(brood->rows, (struct relation_row){ node, name, brood->depth, .key = key });
        *slot = (uint32_t)brood->rows.count;
    }
    struct relation_row *row = &brood->rows.items[*slot - 1];
    row->total += relations->share[strand.origin];
    row->before += relations->share_before ? relations->share_before[strand.origin] : 0;
    if (tree->total[node] > tree->total[row->node])
        row->node = node;
    if (brood->direction == TO_CALLEES ? tree_has_children(tree, node)
                                       : node != 0 && tree->parent[node] != 0)
        row->has_more = true;
    ARRAY_PUSH(row->strands, strand);
}

static int largest_first(const void *first, const void *second)
{
    const struct relation_row *a = first, *b = second;
    int order = COMPARE(fmax(b->total, b->before), fmax(a->total, a->before));
    return order ? order : strcmp(a->name, b->name);
}

static void insert_brood(struct brood *brood, size_t at)
{
    struct relations *relations = brood->relations;
    size_t count = brood->rows.count, old_count = relations->rows[brood->direction].count;
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        relations->slot[relations->first[relations->tree->frame[brood->rows.items[i].node]]] = 0;
    ARRAY_SORT(brood->rows, largest_first);
    ARRAY_EXTEND(relations->rows[brood->direction], old_count + count);
    struct relation_row *rows = relations->rows[brood->direction].items;
    memmove(rows + at + count, rows + at, (old_count - at) * sizeof *rows);
    memcpy(rows + at, brood->rows.items, count * sizeof *rows);
    ARRAY_FREE(brood->rows);
}

static void add_first_rows(struct relations *relations, const struct occurrences *occurrences)
{
    struct brood above = { relations, TO_CALLERS, .parent_key = TO_CALLERS };
    for (size_t i = 0; i < occurrences->starts.count; i++) {
        struct occurrence start = occurrences->starts.items[i];
        add_strand(&above, (struct strand){ relations->tree->parent[start.node], start.share });
    }
    insert_brood(&above, 0);

    struct brood below = { relations, TO_CALLEES, .parent_key = TO_CALLEES };
    for (size_t i = 0; i < occurrences->callees.count; i++) {
        struct occurrence callee = occurrences->callees.items[i];
        add_strand(&below, (struct strand){ callee.node, callee.share });
    }
    insert_brood(&below, 0);
}

/* Returns the shares, and frees the rest. */
static double *keep_shares(struct occurrences *occurrences)
{
    ARRAY_FREE(occurrences->starts);
    ARRAY_FREE(occurrences->callees);
    return occurrences->shares.items;
}

bool relations_of(const struct tree *tree, const double *before, const char *word,
                  struct relations *relations, struct error *error)
{
    struct texts words = { &word, 1 };
    struct occurrences now = { 0 }, then = { 0 };
    *relations = (struct relations){
        .tree = tree,
        .first = first_frames_by_name(&tree->frames),
        .slot = allocate(frames_count(&tree->frames), sizeof *relations->slot),
    };
    bool ok = callers_locate(tree, words, &relations->callers, &now, error);
    if (ok && before) {
        struct tree earlier = *tree;
        struct callers callers;
        earlier.total = (double *)before;
        ok = callers_locate(&earlier, words, &callers, &then, error);
        relations->before = callers.total;
        relations->share_before = keep_shares(&then);
        callers_free(&callers);
    }
    relations->share = now.shares.items;
    if (ok)
        add_first_rows(relations, &now);
    keep_shares(&now);
    return ok;
}

void relations_unfold(struct relations *relations, enum direction direction, size_t row)
{
    const struct tree *tree = relations->tree;
    struct relation_row *parent = &relations->rows[direction].items[row];
    struct brood brood = { relations, direction, parent->depth + 1, .parent_key = parent->key };
    if (parent->is_open || !parent->has_more)
        return;
    parent->is_open = true;
    for (size_t i = 0; i < parent->strands.count; i++) {
        uint32_t node = parent->strands.items[i].node, origin = parent->strands.items[i].origin;
        if (direction == TO_CALLERS && node != 0)
            add_strand(&brood, (struct strand){ tree->parent[node], origin });
        else if (direction == TO_CALLEES)
            for (uint32_t child = node + 1; child < tree->end[node]; child = tree->end[child])
                add_strand(&brood, (struct strand){ child, origin + (child - node) });
    }
    insert_brood(&brood, row + 1);
}

void relations_fold(struct relations *relations, enum direction direction, size_t row)
{
    struct relation_row *rows = relations->rows[direction].items;
    size_t *count = &relations->rows[direction].count, end = row + 1;
    for (; end < *count && rows[end].depth > rows[row].depth; end++)
        ARRAY_FREE(rows[end].strands);
    memmove(rows + row + 1, rows + end, (*count - end) * sizeof *rows);
    *count -= end - row - 1;
    rows[row].is_open = false;
}

void relations_free(struct relations *relations)
{
    for (int direction = 0; direction < DIRECTION_COUNT; direction++) {
        for (size_t i = 0; i < relations->rows[direction].count; i++)
            ARRAY_FREE(relations->rows[direction].items[i].strands);
        ARRAY_FREE(relations->rows[direction]);
    }
    callers_free(&relations->callers);
    free(relations->share);
    free(relations->share_before);
    free(relations->first);
    free(relations->slot);
}
