/* The flame chart of one lane in time order, as boxes on a grid of cells. */
#ifndef STACKDIVE_QUERY_TIMELINE_PLOT_H
#define STACKDIVE_QUERY_TIMELINE_PLOT_H

#include "query/timeline/timeline.h"

#define NO_SLICE SIZE_MAX

struct time_grid {
    double start_ms, cell_ms;
    int columns;
};

static inline struct span grid_cell(struct time_grid grid, int column)
{
    return (struct span){ grid.start_ms + column * grid.cell_ms,
                          grid.start_ms + (column + 1) * grid.cell_ms };
}

struct time_box {
    int left, right; /* its first column, and the one after its last */
    uint32_t level;
    uint32_t node; /* or in a band, its mark */
    struct span span; /* which may reach beyond the grid */
    bool has_gaps; /* it stands for several stretches, too short to tell apart */
};

struct time_boxes {
    ARRAY(struct time_box) list;
};

/*
 * Returns the slice that stands for the span in a thread's lane or a band's row, or NO_SLICE. Its
 * stack has every frame that holds most of that time, as far as a few probes can tell.
 */
size_t plot_typical_slice(const struct timeline *timeline, const struct time_lane *lane,
                          struct span span);
/* Returns how many levels are worth drawing on this grid. */
uint32_t plot_levels(const struct timeline *timeline, const struct time_lane *lane,
                     struct time_grid grid);
/* Appends the boxes of `count` levels, level by level and from left to right. */
void plot_lane(const struct timeline *timeline, const struct time_lane *lane, struct time_grid grid,
               uint32_t first_level, uint32_t count, struct time_boxes *boxes);

#endif
