/*
 * Rows on their way out, as text, JSON, CSV or Markdown. The printer applies --rows, --limit and
 * --fail-if, and holds back only a bounded number of rows. It is fed from a table, or row by row by
 * the reports that draw a tree or compare two traces.
 */
#ifndef STACKDIVE_REPORT_PRINTER_H
#define STACKDIVE_REPORT_PRINTER_H

#include "tables/table.h"

struct printer;
struct report_request;
struct report_outcome;

struct printer *printer_new(const struct report_request *request);
/* Fails on a gate that names no column of the layout. */
bool printer_begin(struct printer *printer, const struct table_layout *layout, struct error *error);
bool printer_add_rows(struct printer *printer, struct table *table, struct error *error);
/* Prints the row that a visit is at. Returns false once the printer is full, or its output closed.
 */
bool printer_add_row(struct printer *printer, const struct table *table, uint64_t row);

/*
 * Takes one cell for each column, copied as needed. Returns false once the output is closed or the
 * work is cancelled.
 */
bool printer_add(struct printer *printer, const struct cell *cells);
/* Takes a row that the report's defaults leave out; gates still see it. */
void printer_add_hidden(struct printer *printer, const struct cell *cells);
/* Lets the reader have what was printed so far. Returns false once that cannot be written. */
bool printer_flush(struct printer *printer);
/* Returns whether rows would now only be counted, so that printer_skip() can stand in for them. */
bool printer_is_full(const struct printer *printer);
void printer_skip(struct printer *printer, uint64_t rows);
/* Adds a line below the table, such as what was left out. JSON has these as `notes`. */
PRINTF_LIKE(2, 3) void printer_note(struct printer *printer, const char *format, ...);

/* There are none until the printer has begun. They see hidden rows and those past the limit. */
struct gates printer_gates(const struct printer *printer);
/* Returns whether there are gates, and none has failed on the rows so far. */
bool printer_gates_pass(const struct printer *printer);
/* Returns whether a table was begun, and has no row to print. */
bool printer_is_empty(const struct printer *printer);

/* Ends the output, if it was begun, and judges the gates. `outcome` has the warnings. */
bool printer_end(struct printer *printer, struct report_outcome *outcome, struct error *error);
void printer_free(struct printer *printer);

#endif
