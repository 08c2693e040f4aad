/* The columns and cells of a table, as the printer, the gates and the viewer all read them. */
#ifndef STACKDIVE_TABLES_CELL_H
#define STACKDIVE_TABLES_CELL_H

#include "query/display.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_BOOL, /* The cell's text is "true" or "false". */
    COLUMN_JSON, /* The cell's text is already JSON, and its `shown` is for people. */
    COLUMN_WEIGHT, /* It is in the table's unit, and a gate may give it as a percentage. */
    COLUMN_DELTA, /* It is a weight that is shown with its sign. */
    COLUMN_MS,
    COLUMN_COUNT,
    COLUMN_ID, /* It is a whole number without separators. */
    COLUMN_PERCENT,
    /* Only the viewer draws the rest. */
    COLUMN_BAR, /* The cell is a number, and the table's `largest` fills the bar. */
    COLUMN_SERIES, /* It is a sparkline of the row's chart. */
    COLUMN_SPANS, /* It is the row's spans on the table's time axis, and comes last. */
};

enum column_trait {
    IS_NAME = 1 << 0, /* --rows matches it. */
    AS_SHARE = 1 << 1, /* The field is a weight, and the column has its percentage of the total. */
    PRINTED_ONLY = 1 << 2,
    VIEW_ONLY = 1 << 3,
    /* The rest tell the viewer how to lay the column out. */
    NEEDS_ROOM = 1 << 4, /* A narrow screen leaves it out. */
    IS_SHORT = 1 << 5, /* Its text gets a few characters, however long it is. */
    HAS_FOLD_MARK = 1 << 6, /* The row's indent and its mark of being open stand before it. */
    FLOWS = 1 << 7, /* It follows the cell before it, unaligned. The last text always does. */
    AFTER_ARROW = 1 << 8, /* It flows, with an arrow before it. */
    DESCRIBES = 1 << 9, /* It is shown below the list, for the cursor's row. Else the name is. */
    NEEDS_WIDTH = 1 << 10, /* Only a wide screen has it. */
    SCROLLS = 1 << 11, /* It is one of the last columns, which are aligned and scroll sideways. */
    /* With a baseline, a view compares this figure between rows of the same names, or key. */
    COMPARED = 1 << 12,
    COMPARED_BY_KEY = 1 << 13,
    GIVES_WAY = 1 << 14, /* It is left out where the names after it would have too little room. */
};

struct column {
    const char *key; /* in JSON, CSV and gates; NULL for a column that only people see */
    const char *title; /* in text, Markdown and the viewer; NULL if only programs see it */
    enum column_type type;
    unsigned field; /* what the table's `cell` is asked for; several columns may share one */
    unsigned traits; /* enum column_trait */
};

static inline bool column_is_numeric(enum column_type type)
{
    return type >= COLUMN_WEIGHT;
}

/* What a null says to a gate on its field. */
enum null_meaning {
    NULL_BLANK, /* such a row has no such field; a gate that meets only these has judged nothing */
    NULL_NONE, /* "none" is the answer, as for the handler of an exception that nothing caught */
    NULL_UNKNOWN, /* there is a value, but the trace does not give it, so the gate cannot pass */
};

/* How a cell stands out in the viewer. */
enum tone { TONE_PLAIN, TONE_FAINT, TONE_STRONG, TONE_ACCENT, TONE_WARNING, TONE_BAD };

/* A zeroed cell is null. */
struct cell {
    enum { CELL_NULL, CELL_TEXT, CELL_NUMBER, CELL_INTEGER } kind;
    enum null_meaning meaning;
    const char *text;
    double number;
    int64_t integer;
    const char *shown; /* replaces the value for people, unless NULL */
    const char *guide; /* text of our own, such as tree lines, drawn before the value */
    const struct frame *frame; /* lets patterns match, and the viewer shorten, parts of a name */
    const char *other_name; /* one more text that patterns match; may be NULL */
    /* Where the members of a group differ, a gate judges their own cells instead. */
    const struct cell *members;
    size_t member_count;
    /* Parts of the shown text stand out: `mark_count` pairs of start and end offsets, in order. */
    const size_t *marks;
    size_t mark_count;
    enum tone tone;
    bool highlighted; /* green, in coloured text */
    bool keeps_end; /* the viewer cuts its start if it is too long */
};

struct cell cell_text(const char *text); /* null for NULL */
struct cell cell_number(double number); /* null for NAN */
struct cell cell_integer(int64_t integer);
struct cell cell_id(int64_t id); /* null for NO_ID */
struct cell cell_type(const char *type); /* patterns match it with or without its namespace */
/* Programs get the frame's whole name, and people get it in the display's style. */
struct cell cell_frame(const struct display *display, struct frame frame, struct arena *arena);
/* Each of these returns the cell with one thing changed. */
struct cell cell_or(struct cell cell, enum null_meaning meaning);
struct cell cell_shown_as(struct cell cell, const char *shown);
struct cell cell_in(struct cell cell, enum tone tone);

/* --rows, gates and the search all match a cell by this rule: by its value, or as it is shown. */
struct matcher;
bool cell_matches(const struct cell *cell, struct matcher *matcher);
/* Appends a cell's value for people, which is not yet printable, or for programs. */
void cell_add_shown(struct buffer *out, const struct cell *cell, enum column_type type);
void cell_add_plain(struct buffer *out, const struct cell *cell);

/* Returns the style of --names, with the module too under --include-module. */
enum name_style display_name_style(const struct display *display);
/* Returns whether the output is text or Markdown. */
bool display_is_for_people(const struct display *display);

/* What is known of a table before its first row. */
struct table_layout {
    const struct column *columns;
    size_t column_count;
    const char *heading; /* a line above the table, for people; may be NULL */
    const char *unit; /* of the total and the weights: "ms", "count"...; never NULL */
    double total;
    double gate_total; /* what a gate's percentage is a share of */
    /* The few values that the text column `choice_key` can have, so that a gate can be checked. */
    const char *choice_key;
    struct texts choices;
    size_t default_limit; /* 0: every row */
    bool limit_text_only; /* the default limit does not apply to JSON and CSV */
    bool bare; /* text has no line of titles */
    bool live; /* each row is written at once, for --follow */
};

/* Returns whether the patterns of --rows, if there are any, match a name among the row's cells. */
bool row_is_picked(const struct table_layout *layout, const struct cell *cells,
                   struct matcher *rows);

#endif
