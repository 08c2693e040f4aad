/* --fail-if: a condition on a table's rows, or on their number. */
#ifndef STACKDIVE_TABLES_GATE_H
#define STACKDIVE_TABLES_GATE_H

#include "query/filter/matcher.h"
#include "tables/cell.h"

/* Zero it before gate_parse(). */
struct gate {
    const char *text; /* as the user wrote it */
    const char *field; /* the key of its column, or "rows" */
    size_t column; /* SIZE_MAX for the number of rows */
    enum column_type type;
    bool if_less, if_equal, if_greater;
    double threshold;
    struct matcher matcher; /* instead, for a column of text */

    uint64_t rows, failures;
    uint64_t blanks, unknowns; /* rows whose field is NULL_BLANK, and NULL_UNKNOWN */
    double largest; /* of the numbers that it has seen, and 0 */
    struct buffer failed_rows; /* the first few, a line each */
};

struct gates {
    const struct gate *items;
    size_t count;
};

/* Free the gate either way. */
bool gate_parse(struct gate *gate, const char *text, const struct table_layout *layout,
                struct error *error);
void gate_try_row(struct gate *gate, const struct table_layout *layout, const struct cell *cells);
bool gate_has_failed(const struct gate *gate);
/* Appends to `verdict` what failed, if anything did. */
void gate_judge(const struct gate *gate, struct buffer *verdict);
/* For a gate that passed: warns if the rows gave it nothing to judge. */
void gate_warn_of_unknowns(const struct gate *gate, struct warnings *warnings);
void gate_free(struct gate *gate);

/* Whether a gate on numbers fails at this one. */
bool gate_holds_for(const struct gate *gate, double value);
/* NULL for a gate on numbers. */
const char *gate_pattern(const struct gate *gate);

static inline bool gate_counts_rows(const struct gate *gate)
{
    return gate->column == SIZE_MAX;
}

static inline bool gate_is_on(const struct gate *gate, const char *field)
{
    return strcmp(gate->field, field) == 0;
}

#endif
