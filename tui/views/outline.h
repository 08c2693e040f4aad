/* Shows where each row of the Tree stands: its indentation, its guides, and what has scrolled away.
 */
#ifndef STACKDIVE_TUI_VIEWS_OUTLINE_H
#define STACKDIVE_TUI_VIEWS_OUTLINE_H

#include "tui/views/view.h"

/*
 * This says how the rows are indented. A slide sideways redraws every row, so it is put off: deeper
 * levels take half the room, and the view slides only when a name would not fit or the cursor has
 * come to the left edge.
 */
struct slide {
    size_t levels; /* of indentation that are off the left edge */
    size_t wide_levels; /* so many of the rest take two columns each, and the others one */
    size_t most_shown; /* a row that is deeper still is not indented further */
    bool has_stepped; /* the cursor came from the next row, and may well go on that way */
};

/* What the rows of one screen share. */
struct tree_outline {
    const struct view_context *context;
    struct slide slide;
    uint32_t top, bottom, cursor; /* the nodes of those rows */
    uint32_t
        cursor_fork; /* the node among whose children the cursor is, or was last, one of several */
};

/* Scrolls the list and slides it. `room` is the columns for indentation and name together. */
struct tree_outline outline_plan(const struct view_context *context, struct list *list,
                                 struct slide *slide, int room, struct area area);
/* Titles the names, with those of the cursor's callers that have scrolled away. */
void outline_put_title(const struct tree_outline *outline, struct line *line);
/* Indents the row, and tells whether it is shown with siblings. */
bool outline_put_guides(const struct tree_outline *outline, struct line *line, uint64_t row);
/* Names the frames of a row that stands for a run. Returns false for any other row. */
bool outline_put_run(const struct tree_outline *outline, struct line *line, uint64_t row);

#endif
