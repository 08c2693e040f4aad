#include "query/waits.h"

#include "query/tidy.h"

struct wait_site {
    uint32_t caller, callee; /* nodes; 0 for none */
};

/* Returns, by frame, whether it can name a wait. */
static bool *find_explaining_frames(const struct frames *frames)
{
    struct tidy_rules *rules = tidy_rules_new();
    bool *explains = allocate(frames_count(frames), sizeof *explains);

    for (uint32_t id = 0; id < frames_count(frames); id++) {
        struct frame frame = frames_get(frames, id);
        explains[id] = frame_kind_is_owner(frame.kind) ||
                       ((frame.kind == FRAME_CODE || frame.kind == FRAME_GROUP) &&
                        !(tidy_traits(rules, &frame) & (TRAIT_CORE | TRAIT_NAMELESS)));
    }
    tidy_rules_free(rules);
    return explains;
}

static struct wait_site *find_sites(const struct tree *tree)
{
    bool *explains = find_explaining_frames(&tree->frames);
    struct wait_site *sites = allocate(tree->count, sizeof *sites);

    for (uint32_t node = 1; node < tree->count; node++) {
        enum frame_kind kind = frames_kind(&tree->frames, tree->frame[node]);
        struct wait_site *site = &sites[node];

        *site = sites[tree->parent[node]];
        if (explains[tree->frame[node]] || site->caller == 0)
            *site = (struct wait_site){ .caller = node };
        /* Below a bare thread, the first frames only start it and the last one says most. */
        else if (kind == FRAME_CODE &&
                 (site->callee == 0 ||
                  frames_kind(&tree->frames, tree->frame[site->caller]) == FRAME_THREAD))
            site->callee = node;
    }
    free(explains);
    return sites;
}

static int longest_first(const void *first, const void *second)
{
    const struct wait_row *a = first, *b = second;

    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    return a->node != b->node ? COMPARE(a->node, b->node) : COMPARE(a->callee, b->callee);
}

/*
 * The kernel reports hundreds of threads that sleep for no reason that a stack tells. Such a wait
 * ranks no higher than its thread's time on the CPU, where profile samples give that.
 */
static void rank_waits(struct waits *waits, const struct tree *tree, const struct trace *trace)
{
    struct map sampled = { 0 };

    for (uint32_t i = 0; i < trace->threads.count; i++)
        if (trace->threads.items[i].cpu_ms > 0)
            map_put(&sampled, (uint64_t)trace->threads.items[i].tid, i);
    for (size_t i = 0; i < waits->rows.count; i++) {
        struct wait_row *row = &waits->rows.items[i];
        struct frame caller = frames_get(&tree->frames, row->caller);
        uint32_t thread = map_get(&sampled, (uint64_t)caller.id);

        row->rank = row->total;
        if (sampled.count > 0 && caller.kind == FRAME_THREAD)
            row->rank = MIN(row->total, thread == NONE ? 0 : trace->threads.items[thread].cpu_ms);
    }
    map_free(&sampled);
}

struct waits waits_of(const struct tree *tree, const struct trace *trace)
{
    struct waits waits = { 0 };
    struct wait_site *sites = find_sites(tree);
    ARRAY(double) heaviest = { 0 };
    struct map rows = { 0 };

    for (uint32_t node = 1; node < tree->count; node++) {
        if (tree->self[node] <= 0)
            continue;
        struct wait_row site = {
            .caller = tree->frame[sites[node].caller],
            .callee = sites[node].callee ? tree->frame[sites[node].callee] : NONE,
        };
        uint32_t row = map_get_or_put(&rows, key_of_pair(site.caller, site.callee),
                                      (uint32_t)waits.rows.count);
        if (row >= waits.rows.count)
            ARRAY_PUSH(waits.rows, site);
        ARRAY_EXTEND(heaviest, (size_t)row + 1);
        waits.rows.items[row].total += tree->self[node];
        if (tree->self[node] > heaviest.items[row]) {
            heaviest.items[row] = tree->self[node];
            waits.rows.items[row].node = sites[node].caller;
        }
    }
    rank_waits(&waits, tree, trace);
    ARRAY_SORT(waits.rows, longest_first);
    ARRAY_FREE(heaviest);
    map_free(&rows);
    free(sites);
    return waits;
}

void waits_free(struct waits *waits)
{
    ARRAY_FREE(waits->rows);
}
