#include "query/timeline/plot.h"

enum { PROBES = 9, CELLS_TO_STAND_ALONE = 3 };

struct probe {
    size_t slice;
    double weight;
};

/* Takes each of a few slices by its length, and of many those at even steps in time. */
static size_t take_probes(const struct timeline *timeline, const struct time_lane *lane,
                          struct span span, struct probe *probes)
{
    const struct time_slice *slices = timeline->slices.items;
    struct cover cover = timeline_cover(timeline, lane, span);
    struct time_lane rest = { .first = cover.first, .end = cover.end };
    size_t count = MIN(cover.end - cover.first, PROBES);
    double step_ms = (span.stop_ms - span.start_ms) / PROBES;

    for (size_t i = 0; i < count; i++) {
        size_t at = cover.first + i;
        double ms = MIN(slices[at].end_ms, span.stop_ms) - MAX(slices[at].start_ms, span.start_ms);
        if (cover.end - cover.first > PROBES) {
            ms = span.start_ms + ((double)i + 0.5) * step_ms;
            at = rest.first =
                MIN(timeline_cover(timeline, &rest, (struct span){ ms, ms }).first, cover.end - 1);
            ms = 0;
        }
        probes[i] = (struct probe){ at, ms + step_ms * 1e-9 };
    }
    return count;
}

/* Nodes are in pre-order, so a subtree that has most of the weight also has the median. */
size_t plot_typical_slice(const struct timeline *timeline, const struct time_lane *lane,
                          struct span span)
{
    const struct time_slice *slices = timeline->slices.items;
    struct probe probes[PROBES];
    size_t count = take_probes(timeline, lane, span, probes), median = 0;
    double half = 0;

    for (size_t i = 0; i < count; i++) {
        struct probe probe = probes[i];
        size_t at = i;
        for (; at > 0 && slices[probes[at - 1].slice].node > slices[probe.slice].node; at--)
            probes[at] = probes[at - 1];
        probes[at] = probe;
        half += probe.weight / 2;
    }
    while (median + 1 < count && (half -= probes[median].weight) > 0)
        median++;
    return count ? probes[median].slice : NO_SLICE;
}

static uint32_t rows_in_use(const struct timeline *timeline, const struct time_lane *band,
                            struct span span)
{
    for (size_t count = band->row_count; count > 0; count--) {
        struct cover cover =
            timeline_cover(timeline, &timeline->rows.items[band->first_row + count - 1], span);
        if (cover.first < cover.end)
            return (uint32_t)count;
    }
    return 0;
}

/* A few deep columns among many would fill the screen with boxes that have no room for a name. */
uint32_t plot_levels(const struct timeline *timeline, const struct time_lane *lane,
                     struct time_grid grid)
{
    uint32_t deepest[CELLS_TO_STAND_ALONE] = { 0 };
    int filled = 0;

    if (lane->kind != LANE_THREAD)
        return rows_in_use(timeline, lane,
                           (struct span){ grid.start_ms, grid_cell(grid, grid.columns).start_ms });
    for (int column = 0; column < grid.columns; column++) {
        size_t slice = plot_typical_slice(timeline, lane, grid_cell(grid, column));
        if (slice == NO_SLICE)
            continue;
        uint32_t depth = timeline->ancestry[timeline->slices.items[slice].node].depth;
        for (size_t i = 0; i < COUNT_OF(deepest); i++) {
            uint32_t lesser = MIN(depth, deepest[i]);
            deepest[i] = MAX(depth, deepest[i]);
            depth = lesser;
        }
        filled++;
    }
    return deepest[filled > PROBES && !timeline->has_moments ? COUNT_OF(deepest) - 1 : 0];
}

struct plot_column {
    size_t slice;
    bool starts_box; /* in the level above, and so in every level below that */
};

/* The work on one level. */
struct sweep {
    const struct timeline *timeline;
    bool is_band;
    uint32_t level;
    double wide_ms;
    size_t last; /* the last slice of the latest stretch */
    bool is_wide; /* that stretch is wide enough for a box of its own */
};

/* Each call is a node of its own, so calls are alike by their frames. */
static bool are_alike(const struct sweep *sweep, uint32_t a, uint32_t b)
{
    const struct timeline *timeline = sweep->timeline;

    if (sweep->is_band)
        return strcmp(timeline->marks.items[a].name, timeline->marks.items[b].name) == 0;
    return timeline->tree.call ? timeline->tree.frame[a] == timeline->tree.frame[b] : a == b;
}

/* `before` is the box that reaches up to this column, or NULL. */
static void add_cell(struct sweep *sweep, struct time_boxes *boxes, struct time_box *before,
                     struct plot_column *column, int at)
{
    const struct timeline *timeline = sweep->timeline;
    const struct time_slice *slices = timeline->slices.items;
    uint32_t node = slices[column->slice].node, level = sweep->is_band ? 0 : sweep->level;

    if (before && column->slice <= sweep->last) {
        before->right++;
        return;
    }
    node = sweep->is_band ? node : timeline_node_at(timeline, node, level);
    sweep->last = timeline_stretch_last(timeline, column->slice, level);
    struct span span = { slices[timeline_stretch_first(timeline, column->slice, level)].start_ms,
                         slices[sweep->last].end_ms };
    bool was_wide = sweep->is_wide;

    sweep->is_wide = span.stop_ms - span.start_ms >= sweep->wide_ms;
    column->starts_box |=
        !before || was_wide || sweep->is_wide || !are_alike(sweep, before->node, node);
    if (column->starts_box || !before) {
        ARRAY_PUSH(boxes->list, (struct time_box){ at, at + 1, sweep->level, node, span, false });
    } else {
        before->right++;
        before->span.stop_ms = span.stop_ms;
        before->has_gaps = true;
    }
}

static void add_level(struct sweep sweep, struct plot_column *columns, int count,
                      struct time_boxes *boxes)
{
    const struct timeline *timeline = sweep.timeline;
    bool follows = false;

    for (int at = 0; at < count; at++) {
        size_t slice = columns[at].slice;
        bool is_filled =
            slice != NO_SLICE &&
            (sweep.is_band ||
             timeline->ancestry[timeline->slices.items[slice].node].depth > sweep.level);
        if (is_filled)
            add_cell(&sweep, boxes, follows ? &ARRAY_LAST(boxes->list) : NULL, &columns[at], at);
        follows = is_filled;
    }
}

void plot_lane(const struct timeline *timeline, const struct time_lane *lane, struct time_grid grid,
               uint32_t first_level, uint32_t count, struct time_boxes *boxes)
{
    struct plot_column *columns = allocate((size_t)grid.columns, sizeof *columns);
    struct sweep sweep = { timeline, lane->kind != LANE_THREAD, first_level,
                           .wide_ms = CELLS_TO_STAND_ALONE * grid.cell_ms };

    for (; sweep.level - first_level < count; sweep.level++) {
        if (sweep.is_band && sweep.level >= lane->row_count)
            break;
        const struct time_lane *row =
            sweep.is_band ? &timeline->rows.items[lane->first_row + sweep.level] : lane;
        for (int at = 0; (sweep.is_band || sweep.level == first_level) && at < grid.columns; at++)
            columns[at] = (struct plot_column){ .slice = plot_typical_slice(timeline, row,
                                                                            grid_cell(grid, at)) };
        add_level(sweep, columns, grid.columns, boxes);
    }
    free(columns);
}
