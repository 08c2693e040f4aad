/*
 * Rows on their way out, as text, JSON, CSV or Markdown. A report begins a table and adds every
 * row; the table applies --rows, --limit and --fail-if, and holds back only a bounded number.
 */
#ifndef STACKDIVE_REPORT_TABLE_H
#define STACKDIVE_REPORT_TABLE_H

#include "options/options.h"

enum column_type {
    COLUMN_TEXT,
    COLUMN_WEIGHT, /* in the table's unit; a gate may give it as a percentage */
    COLUMN_DELTA, /* a weight that is shown with its sign */
    COLUMN_MS,
    COLUMN_COUNT,
    COLUMN_ID, /* a whole number without separators */
    COLUMN_PERCENT,
    COLUMN_BOOL, /* the cell's text is "true" or "false" */
    COLUMN_JSON, /* the cell's text is already JSON; its `shown` is for people */
};

struct column {
    const char *key; /* in JSON, CSV and gates; NULL for a column that only people see */
    const char *title; /* in text and Markdown; NULL for one that only programs see */
    enum column_type type;
    bool is_name; /* what --rows matches */
};

/* What a null says to a gate on its field. */
enum null_meaning {
    NULL_BLANK, /* such a row has no such field; a gate that meets only these has judged nothing */
    NULL_NONE, /* "none" is the answer, as for the handler of an exception that nothing caught */
    NULL_UNKNOWN, /* there is a value, but the trace does not give it, so the gate cannot pass */
};

/* A zeroed cell is null. */
struct cell {
    enum { CELL_NULL, CELL_TEXT, CELL_NUMBER, CELL_INTEGER } kind;
    const char *text;
    double number;
    int64_t integer;
    const char *shown; /* replaces the value in text and Markdown, unless NULL */
    const char *guide; /* tree lines of our own, drawn before the value in text */
    const struct frame *frame; /* lets patterns match the parts of a name */
    const char *other_name; /* one more text that patterns match; may be NULL */
    enum null_meaning meaning;
    /* Where the members of a group differ: their own cells, which a gate judges instead. */
    const struct cell *members;
    size_t member_count;
    bool highlighted; /* green, in coloured text */
    /* Yellow parts of the shown text: `mark_count` pairs of start and end offsets, in order. */
    const size_t *marks;
    size_t mark_count;
};

struct cell cell_text(const char *text); /* null for NULL */
struct cell cell_number(double number); /* null for NAN */
struct cell cell_integer(int64_t integer);
struct cell cell_id(int64_t id); /* null for NO_ID */
struct cell cell_type(const char *type); /* patterns match it with or without its namespace */
/* The cell, with what it means if it is null. */
struct cell cell_or(struct cell cell, enum null_meaning meaning);
/* The one rule by which --rows and gates match a cell: by its value, and as it may be shown. */
struct matcher;
bool cell_matches(const struct cell *cell, struct matcher *matcher);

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

struct table;
struct gate;

/* Fails on a gate that names no column of this table. */
bool table_begin(struct table *table, const struct table_layout *layout, struct error *error);
/*
 * One cell for each column, copied as needed. False once the output is closed or the work is
 * cancelled: stop adding.
 */
bool table_add(struct table *table, const struct cell *cells);
/* A row that the report's defaults leave out; gates still see it. */
void table_add_hidden(struct table *table, const struct cell *cells);
/* Whether anything looks at hidden rows, or at rows past the limit. */
bool table_has_gates(const struct table *table);
/* NULL past the last. */
const struct gate *table_gate_at(const struct table *table, size_t index);
/* Whether there are gates, and none has failed on the rows so far. */
bool table_gates_pass(const struct table *table);
/* Whether rows from now on would only be counted, so that table_skip() can stand in for them. */
bool table_is_full(const struct table *table);
void table_skip(struct table *table, uint64_t rows);
/* A line below the table, such as what was left out. JSON has these as `notes`. */
PRINTF_LIKE(2, 3) void table_note(struct table *table, const char *format, ...);

/* For report_write(). */
struct report_request;
struct report_outcome;
struct table *table_new(const struct report_request *request);
/* Ends the output, if the table was begun, and judges the gates. `outcome` has the warnings. */
bool table_end(struct table *table, struct report_outcome *outcome, struct error *error);
void table_free(struct table *table);

#endif
