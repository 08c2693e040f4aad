/* Which time and which lanes the Timeline shows, what its cursor is on, and how those move. */
#include "tui/views/timeline_view.h"

#include "tui/views/rows.h"

#include <math.h>

enum { LABEL_MARGIN = 4, NARROWEST_LABEL = 12, FIGURE_WIDTH = 8, CELLS_TO_SEE = 8, LEAPS = 4 };

/* No clock in a trace is finer than this. */
#define FINEST_CELL_MS 1e-6

int sight_left(const struct timeline_view *view)
{
    int label = MIN(MAX(view->widest_label, NARROWEST_LABEL - 2), MAX(COLS / 6, NARROWEST_LABEL));
    return MIN(LABEL_MARGIN + label + (COLS >= WIDE_SCREEN ? FIGURE_WIDTH : 0), COLS / 2);
}

struct time_grid sight_grid(const struct timeline_view *view)
{
    int columns = MAX(COLS - sight_left(view) - 1, 1);
    return (struct time_grid){ view->window.start_ms, span_length(view->window) / columns,
                               columns };
}

int sight_column(const struct timeline_view *view, double time_ms)
{
    struct time_grid grid = sight_grid(view);
    return (int)fmin(fmax(floor((time_ms - grid.start_ms) / grid.cell_ms), -1), grid.columns);
}

static struct span cursor_cell(const struct timeline_view *view)
{
    return grid_cell(sight_grid(view), sight_column(view, view->cursor_ms));
}

uint32_t sight_levels(const struct timeline_view *view, size_t lane)
{
    const struct timeline *timeline = &view->timeline;
    return view->is_open[lane]
               ? plot_levels(timeline, &timeline->lanes.items[lane], sight_grid(view))
               : 0;
}

uint32_t sight_row(const struct timeline_view *view)
{
    uint32_t levels = view->cursor.row ? sight_levels(view, view->cursor.lane) : 0;
    return MIN(view->cursor.row, levels);
}

static struct time_boxes boxes_of_row(const struct timeline_view *view)
{
    struct time_boxes boxes = { 0 };
    uint32_t row = sight_row(view);
    if (row > 0)
        plot_lane(&view->timeline, sight_lane(view), sight_grid(view), row - 1, 1, &boxes);
    return boxes;
}

bool sight_box(const struct timeline_view *view, struct time_box *box)
{
    struct time_boxes boxes = boxes_of_row(view);
    int column = sight_column(view, view->cursor_ms);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < boxes.list.count; i++) {
        *box = boxes.list.items[i];
        is_found = column >= box->left && column < box->right;
    }
    ARRAY_FREE(boxes.list);
    return is_found;
}

struct span sight_span(const struct timeline_view *view)
{
    struct time_box box;
    struct span span = sight_box(view, &box) ? box.span : cursor_cell(view);
    if (!view->is_selecting)
        return span;
    return (struct span){ fmin(span.start_ms, view->anchor.start_ms),
                          fmax(span.stop_ms, view->anchor.stop_ms) };
}

uint32_t sight_node(const struct timeline_view *view)
{
    const struct timeline *timeline = &view->timeline;
    size_t slice = plot_typical_slice(timeline, sight_lane(view), cursor_cell(view));
    return slice == NO_SLICE ? 0 : timeline->slices.items[slice].node;
}

/* A moment at the very end of the trace must still fall into a cell. */
static struct span whole_trace(const struct timeline_view *view)
{
    struct span all = view->timeline.extent;
    all.stop_ms += span_length(all) > 0 ? span_length(all) * 1e-9 : 1;
    return all;
}

bool sight_is_whole(const struct timeline_view *view)
{
    return span_length(view->window) >= span_length(view->timeline.extent) * (1 - 1e-6);
}

/* At the most, the shortest slice fills a quarter of the screen. */
static double fitting_length(const struct timeline_view *view, double length_ms)
{
    struct span all = whole_trace(view);
    double cell_ms = fmax(FINEST_CELL_MS, fmax(fabs(all.start_ms), fabs(all.stop_ms)) * 1e-12);
    double least_ms = fmax(view->timeline.shortest_ms * LEAPS, cell_ms * sight_grid(view).columns);
    return fmin(fmax(length_ms, least_ms), span_length(all));
}

void sight_show(struct timeline_view *view, struct span window)
{
    struct span all = whole_trace(view);
    double length_ms = fitting_length(view, span_length(window));
    double start_ms = window.start_ms - (length_ms - span_length(window)) / 2;

    start_ms = fmax(fmin(start_ms, all.stop_ms - length_ms), all.start_ms);
    view->window = (struct span){ start_ms, start_ms + length_ms };
    struct time_grid grid = sight_grid(view);
    int column = sight_column(view, view->cursor_ms);
    if (column < 0 || column >= grid.columns)
        view->cursor_ms = start_ms + (column < 0 ? 0.5 : grid.columns - 0.5) * grid.cell_ms;
}

/* The window moves by whole cells, so that what is drawn only shifts. */
static void pan(struct timeline_view *view, double cells)
{
    double ms = cells * sight_grid(view).cell_ms;
    sight_show(view, (struct span){ view->window.start_ms + ms, view->window.stop_ms + ms });
}

void sight_go_to(struct timeline_view *view, double time_ms)
{
    struct time_grid grid = sight_grid(view);
    double column = floor((time_ms - grid.start_ms) / grid.cell_ms);
    int margin = grid.columns / LEAPS;

    view->cursor_ms = time_ms;
    if (column < 0 || column >= grid.columns)
        pan(view, column < 0 ? column - margin : column - grid.columns + 1 + margin);
}

void sight_reveal(struct timeline_view *view, struct span span, bool fits)
{
    double middle_ms = (span.start_ms + span.stop_ms) / 2, length_ms = span_length(span);

    if (length_ms > 0 && (fits || length_ms < CELLS_TO_SEE * sight_grid(view).cell_ms / 2)) {
        double half_ms =
            fits ? length_ms * 0.7 : length_ms * sight_grid(view).columns / (2 * CELLS_TO_SEE);
        view->cursor_ms = middle_ms;
        sight_show(view, (struct span){ middle_ms - half_ms, middle_ms + half_ms });
    } else if (span.stop_ms > view->window.start_ms && span.start_ms < view->window.stop_ms) {
        view->cursor_ms = (fmax(span.start_ms, view->window.start_ms) +
                           fmin(span.stop_ms, view->window.stop_ms)) /
                          2;
    } else {
        sight_go_to(view, middle_ms);
    }
}

/* Moves the cursor within its cell to what that shows, so that zooming in does not lose it. */
static void aim(struct timeline_view *view)
{
    const struct timeline *timeline = &view->timeline;
    const struct time_lane *lane = sight_lane(view);
    struct span cell = cursor_cell(view);
    uint32_t row = sight_row(view);

    if (lane->row_count > 0)
        lane = &timeline->rows.items[lane->first_row + row - (row > 0)];
    size_t index = plot_typical_slice(timeline, lane, cell);
    const struct time_slice *slice = index == NO_SLICE ? NULL : &timeline->slices.items[index];
    if (slice && !(view->cursor_ms >= slice->start_ms && view->cursor_ms < slice->end_ms))
        view->cursor_ms =
            (fmax(slice->start_ms, cell.start_ms) + fmin(slice->end_ms, cell.stop_ms)) / 2;
}

/* The cursor keeps its column. */
static void zoom(struct timeline_view *view, double factor)
{
    aim(view);
    double length_ms = fitting_length(view, span_length(view->window) * factor);
    double start_ms = view->cursor_ms - (view->cursor_ms - view->window.start_ms) * length_ms /
                                            span_length(view->window);
    sight_show(view, (struct span){ start_ms, start_ms + length_ms });
}

/* Returns the time of what a row has next beyond `from_ms`, or NAN. */
static double next_in(const struct timeline *timeline, const struct time_lane *lane, double from_ms,
                      int step)
{
    struct cover cover = timeline_cover(timeline, lane, (struct span){ from_ms, from_ms });
    if (step > 0)
        return cover.end < lane->end ? timeline->slices.items[cover.end].start_ms : NAN;
    return cover.end > lane->first ? timeline->slices.items[cover.end - 1].start_ms : NAN;
}

/* Goes to the next box of the row; without one in sight, to the next thing that the lane did. */
static void step_to_next(struct timeline_view *view, int step)
{
    const struct timeline *timeline = &view->timeline;
    const struct time_lane *lane = sight_lane(view);
    struct time_grid grid = sight_grid(view);
    struct time_boxes boxes = boxes_of_row(view);
    int column = sight_column(view, view->cursor_ms);
    struct span here = sight_row(view) ? view->window : cursor_cell(view);
    double from_ms = step > 0 ? here.stop_ms : here.start_ms, time_ms = NAN;

    for (size_t i = 0; i < boxes.list.count; i++) {
        const struct time_box *box = &boxes.list.items[i];
        if (step > 0 ? box->left > column && isnan(time_ms) : box->right <= column)
            time_ms = grid.start_ms + (box->left + 0.5) * grid.cell_ms;
        else if (box->left <= column && column < box->right)
            from_ms =
                step > 0 ? fmax(from_ms, box->span.stop_ms) : fmin(from_ms, box->span.start_ms);
    }
    ARRAY_FREE(boxes.list);
    bool is_in_sight = !isnan(time_ms);
    for (size_t row = 0; !is_in_sight && row < MAX(lane->row_count, 1); row++) {
        double next_ms =
            next_in(timeline, lane->row_count ? &timeline->rows.items[lane->first_row + row] : lane,
                    from_ms, step);
        time_ms = step > 0 ? fmin(time_ms, next_ms) : fmax(time_ms, next_ms);
    }
    if (!isnan(time_ms))
        sight_go_to(view, time_ms);
}

static void move_rows(struct timeline_view *view, int64_t count)
{
    struct lane_row *at = &view->cursor;
    int64_t row = sight_row(view) + count, levels = sight_levels(view, at->lane);

    for (; row > levels && at->lane + 1 < view->timeline.lanes.count;
         levels = sight_levels(view, ++at->lane))
        row -= levels + 1;
    while (row < 0 && at->lane > 0) {
        levels = sight_levels(view, --at->lane);
        row += levels + 1;
    }
    at->row = (uint32_t)MIN(MAX(row, 0), levels);
}

static void move_lanes(struct timeline_view *view, int step)
{
    size_t lane = view->cursor.lane;
    if (step > 0)
        lane += lane + 1 < view->timeline.lanes.count;
    else
        lane -= lane > 0 && sight_row(view) == 0;
    view->cursor = (struct lane_row){ lane, 0 };
}

static bool move_in_time(struct timeline_view *view, enum action action)
{
    struct time_grid grid = sight_grid(view);
    int leap = MAX(grid.columns / LEAPS, 1);

    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
        sight_go_to(view, view->cursor_ms + (action == ACTION_LEFT ? -1 : 1) * grid.cell_ms);
        return true;
    case ACTION_EARLIER:
    case ACTION_LATER:
        leap *= action == ACTION_EARLIER ? -1 : 1;
        view->cursor_ms += leap * grid.cell_ms;
        pan(view, leap);
        return true;
    case ACTION_START_OF_TIME:
    case ACTION_END_OF_TIME:
        sight_go_to(view, action == ACTION_START_OF_TIME ? view->timeline.extent.start_ms
                                                         : view->timeline.extent.stop_ms);
        return true;
    case ACTION_NEXT_BOX:
    case ACTION_PREVIOUS_BOX:
        step_to_next(view, action == ACTION_NEXT_BOX ? 1 : -1);
        return true;
    case ACTION_CLOSER:
    case ACTION_FARTHER:
        zoom(view, action == ACTION_CLOSER ? 0.5 : 2);
        return true;
    case ACTION_ZOOM:
        sight_reveal(view, sight_span(view), true);
        return true;
    case ACTION_WHOLE_RANGE:
        sight_show(view, whole_trace(view));
        return true;
    default:
        return false;
    }
}

bool sight_move(struct timeline_view *view, enum action action)
{
    int page = MAX(view->area.height - 1, 2);

    switch (action) {
    case ACTION_DOWN:
    case ACTION_UP:
        move_rows(view, action == ACTION_DOWN ? 1 : -1);
        return true;
    case ACTION_PAGE_DOWN:
    case ACTION_PAGE_UP:
        move_rows(view, action == ACTION_PAGE_DOWN ? page : -page);
        return true;
    case ACTION_HALF_DOWN:
    case ACTION_HALF_UP:
        move_rows(view, action == ACTION_HALF_DOWN ? page / 2 : -page / 2);
        return true;
    case ACTION_FIRST:
    case ACTION_LAST:
        view->cursor =
            (struct lane_row){ .lane = action == ACTION_LAST ? view->timeline.lanes.count - 1 : 0 };
        return true;
    case ACTION_NEXT_SIBLING:
    case ACTION_PREVIOUS_SIBLING:
        move_lanes(view, action == ACTION_NEXT_SIBLING ? 1 : -1);
        return true;
    default:
        return move_in_time(view, action);
    }
}

/* Returns the top at which `last` is the area's last row. */
static struct lane_row top_above(const struct timeline_view *view, struct lane_row last)
{
    int64_t room = MAX(view->area.height, 2) - 1 - (int64_t)last.row;
    size_t lane = last.lane;

    while (room > 0 && lane > 0)
        room -= 1 + (int64_t)sight_levels(view, --lane);
    return (struct lane_row){ lane, (uint32_t)MAX(-room, 0) };
}

static bool is_above(struct lane_row a, struct lane_row b)
{
    return a.lane != b.lane ? a.lane < b.lane : a.row < b.row;
}

void sight_scroll(struct timeline_view *view)
{
    struct lane_row cursor = { view->cursor.lane, sight_row(view) };
    struct lane_row highest = top_above(view, cursor);
    struct lane_row lowest = { cursor.lane, cursor.row - (cursor.row > 0) };

    if (is_above(view->top, highest))
        view->top = highest;
    else if (is_above(lowest, view->top))
        view->top = lowest;
}
