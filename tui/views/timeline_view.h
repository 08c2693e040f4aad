/*
 * The Timeline view. timeline.c has its jobs and keys, timeline_sight.c what is in sight and under
 * the cursor, timeline_draw.c the drawing, and timeline_targets.c what the key @ leads to.
 */
#ifndef STACKDIVE_TUI_VIEWS_TIMELINE_VIEW_H
#define STACKDIVE_TUI_VIEWS_TIMELINE_VIEW_H

#include "query/timeline/locate.h"
#include "query/timeline/plot.h"
#include "tui/views/table_rows.h"
#include "tui/views/view.h"
#include "tui/widgets/page.h"

/* A lane has a row of its own, which is 0, and once it is unfolded one more for each level. */
struct lane_row {
    size_t lane;
    uint32_t row;
};

struct timeline_view {
    struct timeline timeline;
    const char *missing_reason;
    unsigned scene_number; /* that it was made for; 0 until it has been */
    struct query_selection chosen; /* the query's, when it was made */
    bool *is_open; /* by lane */
    bool has_processes;
    int widest_label;

    struct span window;
    double cursor_ms;
    struct lane_row cursor; /* the row may lie below the last that the window has */
    struct lane_row top; /* its lane's own row stays in sight, and so many levels do not */
    struct area area; /* of the lanes, when they were last drawn */
    bool is_selecting;
    struct span anchor; /* where the selection began */
};

static inline const struct time_lane *sight_lane(const struct timeline_view *view)
{
    return &view->timeline.lanes.items[view->cursor.lane];
}

/* Appends what a lane is called. */
void lane_add_label(struct buffer *out, const struct timeline_view *view, size_t index);

/* Returns the screen's column at which the grid begins. */
int sight_left(const struct timeline_view *view);
struct time_grid sight_grid(const struct timeline_view *view);
/* Returns the column of the grid that has this time, or the nearest one beside the grid. */
int sight_column(const struct timeline_view *view, double time_ms);
/* Returns how many rows of boxes the lane has in the window; 0 while it is folded. */
uint32_t sight_levels(const struct timeline_view *view, size_t lane);
/* Returns the row on which the cursor is drawn. */
uint32_t sight_row(const struct timeline_view *view);
bool sight_box(const struct timeline_view *view, struct time_box *box);
/* Returns the time of the box under the cursor, or else of its cell, with any selection. */
struct span sight_span(const struct timeline_view *view);
/* Returns the innermost node under the cursor, or 0. */
uint32_t sight_node(const struct timeline_view *view);
bool sight_is_whole(const struct timeline_view *view);

/* Shows as nearly this window as the trace allows, and keeps the cursor in it. */
void sight_show(struct timeline_view *view, struct span window);
/* Moves the cursor to a time, and the window if it must. */
void sight_go_to(struct timeline_view *view, double time_ms);
/* Moves the cursor to a span. It zooms if that is too small to see, or else only if `fits`. */
void sight_reveal(struct timeline_view *view, struct span span, bool fits);
/* Returns false for an action that is no move. */
bool sight_move(struct timeline_view *view, enum action action);
/* Scrolls the lanes until the cursor is in their area. */
void sight_scroll(struct timeline_view *view);

void timeline_draw(const struct view_context *context, void *state, struct area area);
void timeline_describe(const struct view_context *context, void *state, struct line *line);
void timeline_add_legend(struct page *page, const struct look *look);
/* Spells a time with the places that tell two times `step_ms` apart. */
struct number_text time_to_step(double time_ms, double step_ms);

/* These go to the Timeline, at the frame under the tree's cursor or at a row of a table. */
void timeline_show_frame(struct app *app);
void timeline_show_row(struct app *app, const struct table_rows *rows, uint64_t place);
/* Serves as the view's `find`. */
bool timeline_find(struct app *app, void *state, int step);
/* Puts the cursor on the frame of that name, and leaves the window as it is if it can. */
void timeline_open_on(struct app *app, const char *frame);

#endif
