#include "tables/gate.h"

#include "base/number.h"
#include "base/text.h"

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
    gate->field = "rows";
    gate->type = COLUMN_ID;
    for (size_t i = 0; i < layout->column_count && !found; i++) {
        const char *key = layout->columns[i].key;
        if (!key)
            continue;
        buffer_format(&fields, "%s, ", key);
        found = bytes_are(field, key);
        gate->column = i;
        gate->field = key;
        gate->type = layout->columns[i].type;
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
    const char *unit = unit_of(gate->type, layout);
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

/* None unless the field has only a few values. */
static struct texts choices_of(const struct gate *gate, const struct table_layout *layout)
{
    static const char *const truths[] = { "true", "false" };
    if (gate->type == COLUMN_BOOL)
        return (struct texts){ truths, COUNT_OF(truths) };
    return layout->choice_key && gate_is_on(gate, layout->choice_key) ? layout->choices
                                                                      : (struct texts){ 0 };
}

/* A misspelt value would let every row pass. */
static bool check_choice(struct gate *gate, struct texts choices, struct error *error)
{
    struct buffer known = { 0 };
    bool found = choices.count == 0;
    for (size_t i = 0; i < choices.count; i++) {
        buffer_format(&known, "%s%s", i ? ", " : "", choices.items[i]);
        found |= patterns_match(&gate->matcher.patterns, choices.items[i]);
    }
    if (!found)
        error_set(error, ERROR_USAGE, "'%s' is not one of %s", gate_pattern(gate),
                  buffer_text(&known));
    buffer_free(&known);
    return found;
}

/* Whether it goes on like "A or total > 5", which as a pattern would never match. */
static bool joins_conditions(const char *value)
{
    struct patterns joint = { 0 };
    struct error error;
    bool joins =
        patterns_add(&joint, "re:(&&|\\|\\||\\s(and|or)\\s)\\s*[a-z_]+\\s*([<>]|[=!]=)", &error) &&
        patterns_match(&joint, value);
    patterns_free(&joint);
    return joins;
}

static bool parse_pattern(struct gate *gate, char *value, const struct table_layout *layout,
                          struct error *error)
{
    size_t size = strlen(value);
    bool is_quoted =
        size >= 2 && strchr("'\"", value[0]) && strchr(value + 1, value[0]) == value + size - 1;
    if (gate->if_less != gate->if_greater)
        return FAIL(error, ERROR_USAGE, "this field is text, so it takes only == and !=");
    if (is_quoted) {
        value[size - 1] = '\0';
        value++;
    } else if (size == 0 || strchr("=~", value[0])) {
        return FAIL(error, ERROR_USAGE, "expected a pattern after == or !=, such as *word*");
    } else if (joins_conditions(value)) {
        return FAIL(error, ERROR_USAGE,
                    "a gate has one condition; repeat --fail-if for either, and narrow with --rows "
                    "or a filter for both");
    }
    const char *pattern = value;
    return matcher_init(&gate->matcher, (struct texts){ &pattern, 1 }, PART_ANY_NAME, error) &&
           check_choice(gate, choices_of(gate, layout), error);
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
    return column_is_numeric(gate->type) ? parse_threshold(gate, text, layout, error)
                                         : parse_pattern(gate, text, layout, error);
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

const char *gate_pattern(const struct gate *gate)
{
    return matcher_given(&gate->matcher) ? regex_pattern(gate->matcher.patterns.list.items[0])
                                         : NULL;
}

bool gate_holds_for(const struct gate *gate, double value)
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

static bool fails_on_value(struct gate *gate, const struct cell *cell)
{
    if (cell->kind == CELL_NULL && cell->meaning == NULL_UNKNOWN) {
        gate->unknowns++;
        return false;
    }
    gate->blanks += cell->kind == CELL_NULL && cell->meaning == NULL_BLANK;
    if (matcher_given(&gate->matcher))
        return (cell->kind != CELL_NULL && cell_matches(cell, &gate->matcher)) == gate->if_equal;
    if (cell->kind != CELL_NUMBER && cell->kind != CELL_INTEGER)
        return false;
    gate->largest = MAX(gate->largest, cell->number);
    return gate_holds_for(gate, cell->number);
}

/* A group fails where any of its members does. */
static bool fails_on(struct gate *gate, const struct cell *cell)
{
    for (size_t i = 0; i < cell->member_count; i++)
        if (fails_on_value(gate, &cell->members[i]))
            return true;
    return cell->member_count == 0 && fails_on_value(gate, cell);
}

void gate_try_row(struct gate *gate, const struct table_layout *layout, const struct cell *cells)
{
    /* When there are too many rows, they are the evidence. */
    bool fails = gate_counts_rows(gate) ? gate->if_greater : fails_on(gate, &cells[gate->column]);
    gate->rows++;
    if (fails && ++gate->failures <= ROWS_TO_SHOW)
        describe_row(&gate->failed_rows, layout, cells);
}

bool gate_has_failed(const struct gate *gate)
{
    return gate_counts_rows(gate) ? gate_holds_for(gate, (double)gate->rows) : gate->failures > 0;
}

void gate_judge(const struct gate *gate, struct buffer *verdict)
{
    if (!gate_has_failed(gate))
        return;

    bool counts_rows = gate_counts_rows(gate);
    double count = (double)(counts_rows ? gate->rows : gate->failures);
    buffer_add_text(verdict, "gate failed: '");
    text_add_printable(verdict, gate->text, false);
    buffer_format(verdict, "' holds %s %s row%s\n%s", counts_rows ? "with" : "for",
                  number_grouped(count, 0).text, plural(count), buffer_text(&gate->failed_rows));
    if (gate->failures > ROWS_TO_SHOW)
        buffer_format(verdict, "  and %s more\n",
                      number_grouped((double)(gate->failures - ROWS_TO_SHOW), 0).text);
}

/* Such as 'total < 5', which a row that is missing altogether ought to fail. */
static bool is_floor(const struct gate *gate)
{
    return (gate->type == COLUMN_WEIGHT || gate->type == COLUMN_COUNT) && gate->if_less &&
           !gate->if_greater && gate_holds_for(gate, 0);
}

void gate_warn_of_unknowns(const struct gate *gate, struct warnings *warnings)
{
    double unjudged = (double)(gate->unknowns               ? gate->unknowns
                               : gate->blanks == gate->rows ? gate->rows
                                                            : 0);
    if (unjudged > 0)
        warn(warnings, WARNING_INCOMPLETE,
             "--fail-if '%s' could not judge %s row%s, whose %s is null; record a trace "
             "that gives it, or gate on another field",
             gate->text, number_grouped(unjudged, 0).text, plural(unjudged), gate->field);
    else if (gate->rows == 0 && is_floor(gate))
        warn(warnings, WARNING_INCOMPLETE,
             "--fail-if '%s' has no row to judge; add --fail-if 'rows == 0' to fail on that",
             gate->text);
}

void gate_free(struct gate *gate)
{
    matcher_free(&gate->matcher);
    buffer_free(&gate->failed_rows);
}
