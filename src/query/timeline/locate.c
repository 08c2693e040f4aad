#include "query/timeline/locate.h"

#include "query/filter/matcher.h"

#include <math.h>

struct hunt {
    const struct timeline *timeline;
    const struct time_target *target;
    /* By node: the row of the innermost frame of its stack that fits, or 0. */
    uint32_t *rows;
    bool *marks; /* by mark: it fits */
    struct time_place best;
    size_t count;
};

struct time_target time_target_none(void)
{
    return (struct time_target){ LANE_THREAD, NO_ID, NO_ID, { NAN, NAN }, .call = NONE };
}

/* Returns, by node, whether its callers are the first few of the target's. */
static bool *follow_callers(const struct hunt *hunt)
{
    const struct timeline *timeline = hunt->timeline;
    struct texts callers = hunt->target->callers;
    bool *is_on_path = allocate(timeline->tree.count, sizeof *is_on_path);

    is_on_path[0] = true;
    for (uint32_t node = 1; node < timeline->tree.count; node++) {
        struct ancestry ancestry = timeline->ancestry[node];
        is_on_path[node] =
            is_on_path[ancestry.caller] && ancestry.depth <= callers.count &&
            strcmp(tree_name(&timeline->tree, node), callers.items[ancestry.depth - 1]) == 0;
    }
    return is_on_path;
}

static void choose_nodes(struct hunt *hunt, const bool *frames, bool heeds_callers)
{
    const struct timeline *timeline = hunt->timeline;
    const struct time_target *target = hunt->target;
    const struct tree *tree = &timeline->tree;
    bool *is_on_path = heeds_callers ? follow_callers(hunt) : NULL;

    for (uint32_t node = 1; node < tree->count; node++) {
        struct ancestry ancestry = timeline->ancestry[node];
        bool fits = target->call != NONE && tree->call
                        ? tree->call[node] == target->call
                        : frames[tree->frame[node]] &&
                              (!is_on_path || (is_on_path[ancestry.caller] &&
                                               ancestry.depth == target->callers.count + 1));
        hunt->rows[node] = fits ? ancestry.depth : hunt->rows[ancestry.caller];
    }
    free(is_on_path);
}

static int compare_places(const struct time_place *a, const struct time_place *b)
{
    if (a->span.start_ms != b->span.start_ms)
        return COMPARE(a->span.start_ms, b->span.start_ms);
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->row, b->row);
}

static double overlap_ms(struct span a, struct span b)
{
    return MIN(a.stop_ms, b.stop_ms) - MAX(a.start_ms, b.start_ms);
}

/* A mark fits a span the better, the less of either lies outside the other. */
static double merit(const struct hunt *hunt, struct span span)
{
    struct span wanted = hunt->target->span;

    if (isnan(wanted.start_ms))
        return overlap_ms(span, hunt->timeline->range);
    return -fabs(span.start_ms - wanted.start_ms) - fabs(span.stop_ms - wanted.stop_ms);
}

/* A search goes round: what lies behind it comes after all that lies ahead. */
static bool is_better(const struct hunt *hunt, const struct time_place *place)
{
    int step = hunt->target->step;

    if (step == 0)
        return merit(hunt, place->span) > merit(hunt, hunt->best.span);
    bool is_ahead = step * compare_places(place, &hunt->target->from) > 0;
    if (is_ahead != (step * compare_places(&hunt->best, &hunt->target->from) > 0))
        return is_ahead;
    return step * compare_places(place, &hunt->best) < 0;
}

static void offer(struct hunt *hunt, struct time_place place)
{
    if (hunt->count++ == 0 || is_better(hunt, &place))
        hunt->best = place;
}

static void search_thread(struct hunt *hunt, size_t index)
{
    const struct timeline *timeline = hunt->timeline;
    const struct time_lane *lane = &timeline->lanes.items[index];
    const struct time_slice *slices = timeline->slices.items;

    for (size_t i = lane->first; i < lane->end; i++) {
        uint32_t node = slices[i].node;
        for (uint32_t row; (row = hunt->rows[node]) > slices[i].shared;) {
            size_t last = timeline_stretch_last(timeline, i, row - 1);
            offer(hunt,
                  (struct time_place){ index, row, { slices[i].start_ms, slices[last].end_ms } });
            node = timeline->ancestry[timeline_node_at(timeline, node, row - 1)].caller;
        }
    }
}

static void search_band(struct hunt *hunt, size_t index)
{
    const struct timeline *timeline = hunt->timeline;
    const struct time_lane *lane = &timeline->lanes.items[index];

    for (uint32_t row = 0; row < lane->row_count; row++) {
        const struct time_lane *part = &timeline->rows.items[lane->first_row + row];
        for (size_t i = part->first; i < part->end; i++) {
            const struct time_slice *slice = &timeline->slices.items[i];
            struct span span = { slice->start_ms, slice->end_ms };
            if (hunt->marks[slice->node] &&
                (isnan(hunt->target->span.start_ms) || overlap_ms(span, hunt->target->span) >= 0))
                offer(hunt, (struct time_place){ index, row + 1, span });
        }
    }
}

static bool is_wanted_lane(const struct time_target *target, const struct time_lane *lane)
{
    if (target->pattern || (target->kind != LANE_THREAD && lane->kind != LANE_THREAD))
        return target->pattern || lane->kind == target->kind ||
               (target->kind == LANE_REGIONS && lane->kind == LANE_GC);
    return lane->kind == target->kind && (target->tid == NO_ID || lane->tid == target->tid) &&
           (target->pid == NO_ID || lane->pid == target->pid);
}

static bool search_lanes(struct hunt *hunt, struct progress *progress, struct error *error)
{
    const struct timeline *timeline = hunt->timeline;
    const struct time_target *target = hunt->target;
    bool names_frame = target->name || target->pattern || target->call != NONE, ok = true;

    for (size_t i = 0; ok && i < timeline->lanes.count; i++) {
        const struct time_lane *lane = &timeline->lanes.items[i];
        if (!is_wanted_lane(target, lane))
            continue;
        if (lane->kind != LANE_THREAD)
            search_band(hunt, i);
        else if (names_frame)
            search_thread(hunt, i);
        else
            offer(hunt, (struct time_place){ i,
                                             0,
                                             { timeline->slices.items[lane->first].start_ms,
                                               timeline->slices.items[lane->end - 1].end_ms } });
        ok = progress_update(progress, i, error);
    }
    return ok;
}

/* Returns, by frame, whether it fits. It judges the marks too. */
static bool *judge_names(struct hunt *hunt, struct matcher *matcher)
{
    const struct timeline *timeline = hunt->timeline;
    const struct frames *frames = &timeline->tree.frames;
    const struct time_target *target = hunt->target;
    bool *fits = allocate(frames_count(frames), sizeof *fits);

    for (uint32_t id = 0; id < frames_count(frames); id++)
        fits[id] = target->pattern
                       ? matcher_matches(matcher, frames, id)
                       : target->name && strcmp(target->name, frames_name(frames, id)) == 0;
    for (size_t i = 0; i < timeline->marks.count; i++) {
        struct band_mark mark = timeline->marks.items[i];
        hunt->marks[i] = target->pattern ? patterns_match(&matcher->patterns, mark.name) ||
                                               patterns_match(&matcher->patterns, mark.detail)
                                         : !target->name || strcmp(target->name, mark.name) == 0;
    }
    return fits;
}

bool timeline_locate(const struct timeline *timeline, const struct time_target *target,
                     struct time_place *place, size_t *count, struct progress *progress,
                     struct error *error)
{
    struct hunt hunt = { timeline, target, allocate(timeline->tree.count, sizeof *hunt.rows),
                         .marks = allocate(timeline->marks.count, sizeof *hunt.marks) };
    struct matcher matcher = { 0 };
    bool ok = matcher_init(&matcher, (struct texts){ &target->pattern, target->pattern != NULL },
                           PART_ANY_NAME, error);
    bool *frames = judge_names(&hunt, &matcher);

    ok = ok && matcher_ok(&matcher, error);
    for (int heeds_callers = target->has_callers; ok && heeds_callers >= 0 && hunt.count == 0;
         heeds_callers--) {
        choose_nodes(&hunt, frames, heeds_callers);
        ok = search_lanes(&hunt, progress, error);
    }
    *place = hunt.best;
    *count = hunt.count;
    matcher_free(&matcher);
    free(frames);
    free(hunt.rows);
    free(hunt.marks);
    return ok;
}
