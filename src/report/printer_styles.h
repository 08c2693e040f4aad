/* The four spellings of a table. Only printer.c uses these. */
#ifndef STACKDIVE_REPORT_PRINTER_STYLES_H
#define STACKDIVE_REPORT_PRINTER_STYLES_H

#include "report/report.h"

struct printer_output {
    const struct report_request *request;
    struct table_layout layout;
    struct buffer line; /* written at the end of each row */
    uint64_t rows;
    struct held_rows *held; /* text keeps its first rows, to size the columns */
};

struct printer_style {
    void (*begin)(struct printer_output *output);
    void (*row)(struct printer_output *output, const struct cell *cells);
    /* Notes that the style has no place for, it adds to `warnings`. */
    void (*end)(struct printer_output *output, struct texts notes, struct warnings *warnings);
};

extern const struct printer_style text_style, json_style, csv_style, markdown_style;

/* Writes the line and clears it. */
void printer_output_flush(struct printer_output *output);
void held_rows_free(struct held_rows *held);

#endif
