/* The slices of a timeline, and the index that answers questions about them. */
#include "query/timeline/timeline.h"

#include "base/bisect.h"
#include "query/threads/sites.h"

#include <math.h>

enum { BLOCK = 32, MOST_SHARED = (1 << 24) - 1 };

/* Times that were added up in another order differ by less than this. */
#define ROUNDING_MS 1e-7

struct slice_block {
    struct cover before; /* the sums of all earlier blocks */
    uint32_t least_shared;
};

static uint32_t without_owners(const struct timeline *timeline, uint32_t node)
{
    return tree_is_owner(&timeline->tree, node) ? timeline->ancestry[node].caller : node;
}

/* The jumps are those of Myers's random-access stack, whose lengths are 1, 3, 7 and so on. */
void timeline_take_tree(struct timeline *timeline, struct tree *tree)
{
    struct ancestry *all = timeline->ancestry = allocate(tree->count, sizeof *all);

    timeline->tree = *tree;
    *tree = (struct tree){ 0 };
    for (uint32_t node = 1; node < timeline->tree.count; node++) {
        uint32_t caller = without_owners(timeline, timeline->tree.parent[node]);
        struct ancestry near = all[caller], far = all[near.jump];
        bool doubles = near.depth - far.depth == far.depth - all[far.jump].depth;
        all[node] = (struct ancestry){ caller, doubles ? far.jump : caller, near.depth + 1 };
    }
}

uint32_t timeline_node_at(const struct timeline *timeline, uint32_t node, uint32_t level)
{
    const struct ancestry *all = timeline->ancestry;

    while (all[node].depth > level + 1)
        node = all[all[node].jump].depth > level ? all[node].jump : all[node].caller;
    return node;
}

static uint32_t frames_in_common(const struct timeline *timeline, uint32_t a, uint32_t b)
{
    const struct ancestry *all = timeline->ancestry;

    while (!tree_holds(&timeline->tree, a, b))
        a = tree_holds(&timeline->tree, all[a].jump, b) ? all[a].caller : all[a].jump;
    return all[a].depth;
}

void timeline_add_slice(struct timeline *timeline, struct span span, uint32_t node, unsigned reason)
{
    struct time_lane *lane = &ARRAY_LAST(timeline->lanes);
    struct time_slice slice = { span.start_ms, span.stop_ms, without_owners(timeline, node),
                                .reason = reason & UINT8_MAX };

    if (lane->first == lane->end) {
        lane->first = timeline->slices.count;
    } else if (!timeline->has_moments &&
               span.start_ms <= ARRAY_LAST(timeline->slices).end_ms + ROUNDING_MS) {
        uint32_t shared = frames_in_common(timeline, ARRAY_LAST(timeline->slices).node, slice.node);
        slice.shared = MIN(shared, MOST_SHARED) & MOST_SHARED;
    }
    ARRAY_PUSH(timeline->slices, slice);
    lane->end = timeline->slices.count;
}

static void add_time(struct cover *cover, const struct time_slice *slice, double ms)
{
    *(slice->reason == WAIT_NONE   ? &cover->running_ms
      : slice->reason == WAIT_IDLE ? &cover->idle_ms
                                   : &cover->waiting_ms) += ms;
}

void timeline_index(struct timeline *timeline)
{
    struct cover sums = { 0 };

    timeline->shortest_ms = INFINITY;
    for (size_t i = 0; i < timeline->slices.count; i++) {
        const struct time_slice *slice = &timeline->slices.items[i];
        if (i % BLOCK == 0)
            ARRAY_PUSH(timeline->blocks, (struct slice_block){ sums, MOST_SHARED });
        struct slice_block *block = &ARRAY_LAST(timeline->blocks);
        block->least_shared = MIN(block->least_shared, (uint32_t)slice->shared);
        add_time(&sums, slice, slice->end_ms - slice->start_ms);
        timeline->shortest_ms = MIN(timeline->shortest_ms, slice->end_ms - slice->start_ms);
    }
}

/* Returns the first of these slices that does not begin before the time. */
static size_t first_from(const struct time_slice *slices, size_t first, size_t end, double time_ms)
{
    BISECT(first, end, at, slices[at].start_ms < time_ms);
    return first;
}

struct cover timeline_cover(const struct timeline *timeline, const struct time_lane *lane,
                            struct span span)
{
    const struct time_slice *slices = timeline->slices.items;
    struct cover cover = { .first = first_from(slices, lane->first, lane->end, span.start_ms) };

    cover.end = first_from(slices, cover.first, lane->end, span.stop_ms);
    if (cover.first > lane->first && slices[cover.first - 1].end_ms > span.start_ms + ROUNDING_MS)
        cover.first--;
    for (size_t i = cover.first; i < cover.end; i++) {
        if (i % BLOCK == 0 && i > cover.first && i + BLOCK < cover.end) {
            struct cover from = timeline->blocks.items[i / BLOCK].before;
            i = (cover.end - 1) / BLOCK * BLOCK;
            struct cover to = timeline->blocks.items[i / BLOCK].before;
            cover.running_ms += to.running_ms - from.running_ms;
            cover.waiting_ms += to.waiting_ms - from.waiting_ms;
            cover.idle_ms += to.idle_ms - from.idle_ms;
        }
        add_time(&cover, &slices[i],
                 MIN(slices[i].end_ms, span.stop_ms) - MAX(slices[i].start_ms, span.start_ms));
    }
    return cover;
}

static bool goes_through(const struct timeline *timeline, size_t slice, uint32_t level)
{
    return timeline->blocks.items[slice / BLOCK].least_shared > level;
}

/* The first slice of a lane shares nothing, so neither search can leave its lane. */
size_t timeline_stretch_first(const struct timeline *timeline, size_t slice, uint32_t level)
{
    while (timeline->slices.items[slice].shared > level)
        slice -= goes_through(timeline, slice, level) ? slice % BLOCK + 1 : 1;
    return slice;
}

size_t timeline_stretch_last(const struct timeline *timeline, size_t slice, uint32_t level)
{
    size_t count = timeline->slices.count;

    for (slice++; slice < count && timeline->slices.items[slice].shared > level;)
        slice += goes_through(timeline, slice, level) ? BLOCK - slice % BLOCK : 1;
    return MIN(slice, count) - 1;
}

void timeline_free(struct timeline *timeline)
{
    tree_free(&timeline->tree);
    free(timeline->ancestry);
    free(timeline->is_own);
    ARRAY_FREE(timeline->lanes);
    ARRAY_FREE(timeline->rows);
    ARRAY_FREE(timeline->slices);
    ARRAY_FREE(timeline->blocks);
    ARRAY_FREE(timeline->marks);
    warnings_free(&timeline->warnings);
    arena_free(&timeline->arena);
}
