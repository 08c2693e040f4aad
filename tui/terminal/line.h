/*
 * One row of the screen, written from left to right. All text reaches curses through here, so it
 * is always made printable, and never runs past the line's end.
 */
#ifndef STACKDIVE_TUI_TERMINAL_LINE_H
#define STACKDIVE_TUI_TERMINAL_LINE_H

#include "tui/terminal/look.h"

struct line {
    const struct look *look;
    int row, column, end;
    bool is_selected; /* drawn in reverse, whatever the style */
};

/* Rows of the screen. */
struct area {
    int top, height;
    int inset; /* columns at the right that are not its own */
};

static inline int area_width(struct area area)
{
    return COLS - area.inset;
}

struct line line_at(const struct look *look, int row);
/* Takes the area's first row off it. */
struct line line_from(const struct look *look, struct area *area);
/* Takes the next `width` columns off the line, and a space after them. */
struct line line_field(struct line *line, int width);

static inline int line_room(const struct line *line)
{
    return line->end - line->column;
}

/* Text that does not fit is cut, and marked so. */
void line_put(struct line *line, enum style style, const char *text);
/* Cuts the start instead, for text that ends in what matters. */
void line_put_tail(struct line *line, enum style style, const char *text);
void line_put_part(struct line *line, enum style style, struct bytes text);
PRINTF_LIKE(3, 4) void line_format(struct line *line, enum style style, const char *format, ...);
/* Aligned right in `width` columns, with a space after them. */
void line_figure(struct line *line, enum style style, int width, const char *text);
/* Writes at the right end, which then moves left. Does nothing if it would not fit. */
void line_put_last(struct line *line, enum style style, const char *text);
void line_name(struct line *line, enum style style, const struct frame *frame,
               enum name_style names);
/* The same where room is scarce: a name that does not fit loses all that precedes its method. */
void line_method(struct line *line, enum style style, const struct frame *frame,
                 enum name_style names);
/* Columns that a name takes whole; or, with `method_only`, from its method on. */
int name_width(const struct look *look, const struct frame *frame, enum name_style names,
               bool method_only);
/* A bar that fills `share` of `width` columns, with a space after them. */
void line_bar(struct line *line, enum style style, int width, double share);
void line_fill(struct line *line, enum style style, const char *glyph, int until);

/* Columns that the text takes once it is printable. */
int shown_width(const struct look *look, const char *text);
/* Bytes of printable `text` for a row of `width` columns, ending between words if it can. */
size_t wrap_length(const char *text, int width);
/* Takes a paragraph off the top of an area that has nothing else to show. */
void area_explain(const struct look *look, struct area *area, const char *text);

#endif
