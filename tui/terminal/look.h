/* The symbols and colours that this terminal can show, on a light or a dark background. */
#ifndef STACKDIVE_TUI_TERMINAL_LOOK_H
#define STACKDIVE_TUI_TERMINAL_LOOK_H

#include "options/options.h"

#include <curses.h>

enum { GLYPH_STEPS = 8, MODULE_STYLES = 12, CHANGE_STYLES = 3 };

/* Each takes one column. */
struct glyphs {
    const char *open, *open_upward, *closed, *lone_leaf;
    const char *tee, *corner, *upright, *level;
    const char *more, *times, *arrow, *then, *off_left, *off_right, *speck, *edge, *shade;
    const char *heights[GLYPH_STEPS], *widths[GLYPH_STEPS];
    bool are_ascii;
};

enum style {
    STYLE_PLAIN,
    STYLE_FAINT,
    STYLE_STRONG,
    STYLE_ACCENT,
    STYLE_HEADING,
    STYLE_SELECTED,
    STYLE_MATCH,
    STYLE_HOT,
    STYLE_BAD,
    STYLE_GOOD,
    /* The rest are backgrounds, for the flame graph. */
    STYLE_BOX_NEUTRAL,
    STYLE_BOX_MATCH,
    STYLE_BOX_GREW,
    STYLE_BOX_SHRANK = STYLE_BOX_GREW + CHANGE_STYLES,
    STYLE_BOX_MODULE = STYLE_BOX_SHRANK + CHANGE_STYLES,
    STYLE_COUNT = STYLE_BOX_MODULE + MODULE_STYLES,
};

struct look {
    bool ascii; /* names too are spelled in ASCII */
    bool has_color;
    const struct glyphs *glyphs;
    attr_t styles[STYLE_COUNT];
};

/* Curses must have been started. */
struct look look_for(const struct options *options);

#endif
