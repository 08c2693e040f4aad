/* --fail-if: a condition on a table's rows, or on their number. */
#ifndef STACKDIVE_REPORT_GATE_H
#define STACKDIVE_REPORT_GATE_H

#include "pattern/patterns.h"
#include "report/table.h"

/* Zero it before gate_parse(). */
struct gate {
    const char *text; /* as the user wrote it */
    size_t column; /* SIZE_MAX for the number of rows */
    bool if_less, if_equal, if_greater;
    double threshold;
    struct patterns pattern; /* instead, for a column of text */
    uint64_t failures;
    uint64_t unknowns; /* rows in which the field is null */
    struct buffer failed_rows; /* the first few, a line each */
};

/* Free the gate either way. */
bool gate_parse(struct gate *gate, const char *text, const struct table_layout *layout,
                struct error *error);
void gate_try_row(struct gate *gate, const struct table_layout *layout, const struct cell *cells);
/* Appends to `verdict` what failed, if anything did. */
void gate_judge(const struct gate *gate, uint64_t rows, struct buffer *verdict);
/* A gate that passed says how many rows it could not judge. */
void gate_warn_of_unknowns(const struct gate *gate, const struct table_layout *layout,
                           struct warnings *warnings);
void gate_free(struct gate *gate);

#endif
