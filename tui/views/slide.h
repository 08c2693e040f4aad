/*
 * How the Tree view indents. A slide sideways redraws every row, so it is put off: deeper levels
 * take half the room, and the view slides only when a name would not fit or the cursor has come to
 * the left edge.
 */
#ifndef STACKDIVE_TUI_VIEWS_SLIDE_H
#define STACKDIVE_TUI_VIEWS_SLIDE_H

#include "tui/views/view.h"

struct slide {
    size_t levels; /* of indentation that are off the left edge */
    size_t wide_levels; /* so many of the rest take two columns each, and the others one */
    size_t most_shown; /* a row that is deeper still is not indented further */
    bool has_stepped; /* the cursor came from the next row, and may well go on that way */
};

/* `room` is the columns for indentation and name together, `height` the rows of the list. */
void slide_to_cursor(struct slide *slide, const struct view_context *context, struct list *list,
                     int room, int height);

#endif
