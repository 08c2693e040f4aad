/* The four spellings of a table. Only table.c uses these. */
#ifndef STACKDIVE_REPORT_TABLE_OUTPUT_H
#define STACKDIVE_REPORT_TABLE_OUTPUT_H

#include "report/report.h"

struct table_output {
    const struct report_request *request;
    struct table_layout layout;
    struct buffer line; /* written at the end of each row */
    uint64_t rows;
    struct held_rows *held; /* text keeps its first rows, to size the columns */
};

struct table_style {
    void (*begin)(struct table_output *output);
    void (*row)(struct table_output *output, const struct cell *cells);
    /* Notes that the style has no place for, it adds to `warnings`. */
    void (*end)(struct table_output *output, struct texts notes, struct warnings *warnings);
};

extern const struct table_style text_style, json_style, csv_style, markdown_style;

/* Writes the line and clears it. */
void table_output_flush(struct table_output *output);
void held_rows_free(struct held_rows *held);

/* Appends a cell's value for people, which is not yet printable, or for programs. */
void cell_add_shown(struct buffer *out, const struct cell *cell, enum column_type type);
void cell_add_plain(struct buffer *out, const struct cell *cell);

static inline bool column_is_numeric(enum column_type type)
{
    return type != COLUMN_TEXT && type != COLUMN_BOOL && type != COLUMN_JSON;
}

#endif
