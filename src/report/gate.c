#include "report/gate.h"

#include "base/number.h"
#include "base/text.h"
#include "report/table_output.h"

#include <math.h>

enum { ROWS_TO_SHOW = 20 };

static const struct {
    const char *text;
    bool if_less, if_equal, if_greater;
} operators[] = {
    { ">=", false, true, true }, { "<=", true, true, false }, { "==", false, true, false },
    { "!=", true, false, true }, { ">", false, false, true }, { "<", true, false, false },
    { "=", false, true, false },
};

static bool find_column(struct gate *gate, struct bytes field, const struct table_layout *layout,
                        struct error *error)
{
    struct buffer fields = { 0 };
    bool found = bytes_are(field, "rows");
    gate->column = SIZE_MAX;
    for (size_t i = 0; i < layout->column_count && !found; i++) {
        const char *key = layout->columns[i].key;
        if (!key)
            continue;
        buffer_format(&fields, "%s, ", key);
        found = bytes_are(field, key);
        gate->column = i;
    }
    if (!found)
        error_set(error, ERROR_USAGE, "unknown field '%.*s'; this table has %sand rows",
                  (int)field.size, (const char *)field.data, buffer_text(&fields));
    buffer_free(&fields);
    return found;
}

/* What the column's numbers are in; NULL for a bare number. */
static const char *unit_of(enum column_type type, const struct table_layout *layout)
{
    switch (type) {
    case COLUMN_MS:
        return "ms";
    case COLUMN_PERCENT:
        return "%";
    case COLUMN_ID:
        return NULL;
    case COLUMN_COUNT:
        return strcmp(layout->unit, "count") == 0 || strcmp(layout->unit, "calls") == 0
                   ? layout->unit
                   : NULL;
    default:
        return layout->unit;
    }
}

static bool parse_threshold(struct gate *gate, const char *value, const struct table_layout *layout,
                            struct error *error)
{
    char *rest;
    gate->threshold = strtod(value, &rest);
    if (rest == value || !isfinite(gate->threshold))
        return FAIL(error, ERROR_USAGE, "'%s' is not a number", value);

    rest += strspn(rest, " ");
    enum column_type type =
        gate->column == SIZE_MAX ? COLUMN_ID : layout->columns[gate->column].type;
    const char *unit = unit_of(type, layout);
    if (!*rest || (unit && strcmp(rest, unit) == 0))
        return true;
    if (strcmp(rest, "%") != 0)
        return FAIL(error, ERROR_USAGE, "'%s' is not a number%s%s", value, unit ? " of " : "",
                    unit ? unit : "");
    if (!unit || strcmp(unit, layout->unit) != 0)
        return FAIL(error, ERROR_USAGE, "this field is no share of the total, so it takes no %%");
    if (isnan(layout->gate_total))
        return FAIL(error, ERROR_USAGE, "this table has no total to take a share of");
    gate->threshold = gate->threshold * layout->gate_total / 100;
    return true;
}

/* A misspelt value would let every row pass. */
static bool check_choice(struct gate *gate, const char *value, const struct table_layout *layout,
                         struct error *error)
{
    if (!layout->choice_key || strcmp(layout->columns[gate->column].key, layout->choice_key) != 0)
        return true;

    struct buffer known = { 0 };
    bool found = false;
    for (size_t i = 0; i < layout->choices.count; i++) {
        buffer_format(&known, "%s%s", i ? ", " : "", layout->choices.items[i]);
        found |= patterns_match(&gate->pattern, layout->choices.items[i]);
    }
    if (!found)
        error_set(error, ERROR_USAGE, "'%s' is not one of %s", value, buffer_text(&known));
    buffer_free(&known);
    return found;
}

static bool parse_condition(struct gate *gate, char *text, const struct table_layout *layout,
                            struct error *error)
{
    for (size_t size = strlen(text); size && text[size - 1] == ' '; size--)
        text[size - 1] = '\0';
    text += strspn(text, " ");
    struct bytes field = bytes_of(text, strcspn(text, " <>=!"));
    text += field.size + strspn(text + field.size, " ");

    size_t op = 0;
    while (op < COUNT_OF(operators) && !text_starts_with(text, operators[op].text))
        op++;
    if (op == COUNT_OF(operators) || field.size == 0)
        return FAIL(error, ERROR_USAGE, "expected FIELD OP VALUE in quotes, such as 'total > 5%%'");
    gate->if_less = operators[op].if_less;
    gate->if_equal = operators[op].if_equal;
    gate->if_greater = operators[op].if_greater;
    text += strlen(operators[op].text);
    text += strspn(text, " ");

    if (!find_column(gate, field, layout, error))
        return false;
    if (gate->column == SIZE_MAX || column_is_numeric(layout->columns[gate->column].type))
        return parse_threshold(gate, text, layout, error);
    if (gate->if_less != gate->if_greater)
        return FAIL(error, ERROR_USAGE, "this field is text, so it takes only == and !=");

    size_t size = strlen(text);
    if (size >= 2 && strchr("'\"", text[0]) && text[size - 1] == text[0]) {
        text[size - 1] = '\0';
        text++;
    }
    return patterns_add(&gate->pattern, text, error) && check_choice(gate, text, layout, error);
}

bool gate_parse(struct gate *gate, const char *text, const struct table_layout *layout,
                struct error *error)
{
    char *copy = copy_text(text);
    gate->text = text;
    bool parsed = parse_condition(gate, copy, layout, error);
    free(copy);
    return parsed || FAIL(error, ERROR_USAGE, "--fail-if '%s': %s", text, error->message);
}

static bool holds_for(const struct gate *gate, double value)
{
    /* Sums of fractions differ in their last bits; what prints as equal is equal. */
    if (fabs(value - gate->threshold) < 5e-7)
        return gate->if_equal;
    return value < gate->threshold ? gate->if_less : gate->if_greater;
}

static void describe_row(struct buffer *out, const struct table_layout *layout,
                         const struct cell *cells)
{
    struct buffer value = { 0 };
    for (size_t i = 0; i < layout->column_count; i++) {
        if (!layout->columns[i].key || cells[i].kind == CELL_NULL)
            continue;
        buffer_truncate(&value, 0);
        cell_add_plain(&value, &cells[i]);
        buffer_format(out, "  %s=", layout->columns[i].key);
        text_add_printable(out, buffer_text(&value), false);
    }
    buffer_add_char(out, '\n');
    buffer_free(&value);
}

void gate_try_row(struct gate *gate, const struct table_layout *layout, const struct cell *cells)
{
    bool fails;
    gate->unknowns += gate->column != SIZE_MAX && cells[gate->column].kind == CELL_NULL;
    if (gate->column == SIZE_MAX) {
        fails = gate->if_greater; /* too many rows: they are the evidence */
    } else if (patterns_given(&gate->pattern)) {
        fails = patterns_match(&gate->pattern, cells[gate->column].text) == gate->if_equal;
    } else {
        const struct cell *cell = &cells[gate->column];
        fails = (cell->kind == CELL_NUMBER || cell->kind == CELL_INTEGER) &&
                holds_for(gate, cell->number);
    }
    if (fails && ++gate->failures <= ROWS_TO_SHOW)
        describe_row(&gate->failed_rows, layout, cells);
}

void gate_judge(const struct gate *gate, uint64_t rows, struct buffer *verdict)
{
    bool counts_rows = gate->column == SIZE_MAX;
    if (counts_rows ? !holds_for(gate, (double)rows) : gate->failures == 0)
        return;

    double count = (double)(counts_rows ? rows : gate->failures);
    buffer_add_text(verdict, "gate failed: '");
    text_add_printable(verdict, gate->text, false);
    buffer_format(verdict, "' holds %s %s row%s\n%s", counts_rows ? "with" : "for",
                  number_grouped(count, 0).text, plural(count), buffer_text(&gate->failed_rows));
    if (gate->failures > ROWS_TO_SHOW)
        buffer_format(verdict, "  and %s more\n",
                      number_grouped((double)(gate->failures - ROWS_TO_SHOW), 0).text);
}

void gate_warn_of_unknowns(const struct gate *gate, const struct table_layout *layout,
                           struct warnings *warnings)
{
    if (gate->failures == 0 && gate->unknowns > 0)
        warn(warnings, WARNING_PLAIN, "--fail-if '%s' could not judge %s row%s, whose %s is null",
             gate->text, number_grouped((double)gate->unknowns, 0).text,
             plural((double)gate->unknowns), layout->columns[gate->column].key);
}

void gate_free(struct gate *gate)
{
    patterns_free(&gate->pattern);
    buffer_free(&gate->failed_rows);
}
