/* Which instance lies inside which: of the region above, and of the same region. */
#include "wpa/regions/search.h"

/* An instance that may be a parent. */
struct candidate {
    uint32_t key, index;
    double start_ms;
    double reach_ms; /* the latest stop of this one and of those before it with its key */
};

struct candidates {
    struct intern keys;
    ARRAY(struct candidate) list; /* by key, then start */
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->index, b->index);
}

static void collect_candidates(struct region_search *search, uint32_t child, uint32_t parent,
                               struct candidates *candidates)
{
    const struct match *match = &search->definitions->list.items[child].parenting;
    const struct region_finding *finding = &search->findings[parent];
    for (uint32_t i = 0; i < finding->pairs.count; i++) {
        struct pair pair = finding->pairs.items[i];
        if (!region_search_make_key(search, child, match, 1, pair.start))
            continue;
        uint32_t key = intern_add(&candidates->keys, buffer_bytes(&search->key));
        ARRAY_PUSH(candidates->list,
                   (struct candidate){ key, i, pair.start->time_ms, pair.stop->time_ms });
    }
    ARRAY_SORT(candidates->list, compare_candidates);

    struct candidate *list = candidates->list.items;
    for (size_t i = 1; i < candidates->list.count; i++)
        if (list[i].key == list[i - 1].key)
            list[i].reach_ms = MAX(list[i].reach_ms, list[i - 1].reach_ms);
}

/* Returns the number, from 1, of the earliest instance that encloses the span; or 0. */
static uint32_t find_parent(const struct candidates *candidates, uint32_t key, struct span span)
{
    const struct candidate *list = candidates->list.items;
    size_t low = 0, high = candidates->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list[middle].key < key ||
            (list[middle].key == key && list[middle].reach_ms < span.stop_ms))
            low = middle + 1;
        else
            high = middle;
    }
    if (low == candidates->list.count || list[low].key != key || list[low].start_ms > span.start_ms)
        return 0;
    return list[low].index + 1;
}

static void link_to_parents(struct region_search *search, uint32_t child, uint32_t parent,
                            struct region_instance *instances)
{
    const struct match *match = &search->definitions->list.items[child].parenting;
    const struct region_finding *finding = &search->findings[child];
    struct candidates candidates = { 0 };

    collect_candidates(search, child, parent, &candidates);
    for (size_t i = 0; i < finding->pairs.count; i++) {
        if (region_search_make_key(search, child, match, 0, finding->pairs.items[i].start)) {
            uint32_t key = intern_find(&candidates.keys, buffer_bytes(&search->key));
            /* One that never stopped belongs to the parent in which it started. */
            struct span span = instances[i].span;
            span.stop_ms = instances[i].is_open ? span.start_ms : span.stop_ms;
            instances[i].parent_number = find_parent(&candidates, key, span);
        }
        instances[i].is_orphan = instances[i].parent_number == 0;
    }
    intern_free(&candidates.keys);
    ARRAY_FREE(candidates.list);
}

/* Skips along a chain of instances to the first that stops no earlier than `ms`. */
static uint32_t first_lasting_until(const struct region_instance *instances, const uint32_t *below,
                                    uint32_t at, double ms)
{
    while (at != NONE && instances[at].span.stop_ms < ms)
        at = below[at];
    return at;
}

/*
 * Each key has a chain of earlier instances, latest start first. One that a later instance outlasts
 * can never again be the most recent encloser, so it leaves the chain.
 */
static void nest_in_self(struct region_search *search, uint32_t definition,
                         struct region_instance *instances)
{
    const struct match *match = &search->definitions->list.items[definition].self_nesting;
    const struct region_finding *finding = &search->findings[definition];
    uint32_t *below = allocate(finding->pairs.count, sizeof *below);
    struct intern keys = { 0 };
    struct map heads = { 0 };

    for (uint32_t i = 0; i < finding->pairs.count; i++) {
        const struct mark *start = finding->pairs.items[i].start;
        for (int side = 0; side <= 1; side++) {
            if (!region_search_make_key(search, definition, match, side, start))
                continue;
            uint32_t key = intern_add(&keys, buffer_bytes(&search->key));
            uint32_t encloser = first_lasting_until(instances, below, map_get(&heads, key),
                                                    instances[i].span.stop_ms);
            if (side == 1) {
                below[i] = encloser;
                map_put(&heads, key, i);
            } else if (encloser != NONE) {
                instances[i].nesting = instances[encloser].nesting + 1;
            }
        }
    }
    map_free(&heads);
    intern_free(&keys);
    free(below);
}

void region_search_link(struct region_search *search, uint32_t definition,
                        struct region_instance *instances)
{
    const struct definition *list = search->definitions->list.items;
    if (search->findings[definition].pairs.count == 0)
        return;

    uint32_t parent = list[definition].parent;
    while (parent != NONE && definition_is_container(&list[parent]))
        parent = list[parent].parent;
    if (parent != NONE)
        link_to_parents(search, definition, parent, instances);
    if (list[definition].self_nesting.is_given)
        nest_in_self(search, definition, instances);
}
