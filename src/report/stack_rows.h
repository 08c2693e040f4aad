/* What the reports on stacks share: running their query, their heading, and the names of frames. */
#ifndef STACKDIVE_REPORT_STACK_ROWS_H
#define STACKDIVE_REPORT_STACK_ROWS_H

#include "report/report.h"

/* The line above a table of stacks: "cpu: 1,204 of 3,000 ms". */
const char *result_heading(struct arena *arena, const struct result *result);
/* What follows an amount: " ms", " sample", or nothing for a plain count. */
const char *unit_after(struct arena *arena, double amount, const char *unit);
/* For such a table: that heading, the result's unit and totals, and DEFAULT_ROW_LIMIT. */
struct table_layout report_layout(struct report_run *run, const struct result *result,
                                  const struct column *columns, size_t column_count);
/* That of --names, with the module too under --include-module. */
enum name_style report_name_style(const struct options *options);
/* For a table that adds up by name: says so when a uniqueness mode has taken frames away. */
void report_note_hidden_repeats(struct report_run *run);
/* A frame's whole name for programs, and in the query's style for people. Borrows both. */
struct cell report_frame_cell(const struct options *options, const struct frame *frame,
                              struct buffer *shown);

/* "Namespace.Type.Method" as a short frame name would show it. NULL for NULL. */
const char *report_short_method(struct arena *arena, const char *method);

/* Tells the run that its rows are of these stacks, and whether they give a gate anything to judge.
 */
void report_judge_stacks(struct report_run *run, const struct document *document,
                         const struct result *result);
/* query_run() for a report: also notes the result's warnings, and whether it had any data. */
struct result *report_query(struct report_run *run, const struct options *options,
                            const struct result_extras *extras, struct error *error);

#endif
