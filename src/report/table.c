#include "report/table.h"

#include "base/number.h"
#include "base/text.h"
#include "query/filter/matcher.h"
#include "report/gate.h"
#include "report/table_output.h"

struct table {
    struct table_output output;
    const struct table_style *style; /* NULL until the table is begun */
    struct arena arena;
    struct texts notes;
    ARRAY(struct gate) gates;
    struct matcher picker; /* --rows */
    uint64_t limit;
    uint64_t offered, picked, past_limit;
};

struct table *table_new(const struct report_request *request)
{
    struct table *table = allocate(1, sizeof *table);
    table->output.request = request;
    return table;
}

void table_output_flush(struct table_output *output)
{
    FILE *out = report_out(output->request);
    fwrite(buffer_text(&output->line), 1, output->line.size, out);
    buffer_truncate(&output->line, 0);
    if (output->layout.live)
        fflush(out);
}

static uint64_t row_limit(const struct options *options, const struct table_layout *layout)
{
    if (options->display.limit.is_set)
        return (uint64_t)options->display.limit.value;
    bool for_people = report_is_for_people(options);
    if (options->display.unlimited || !layout->default_limit ||
        (layout->limit_text_only && !for_people))
        return UINT64_MAX;
    return layout->default_limit;
}

/* The report's own columns may be gone before the table ends. */
static struct table_layout copy_layout(struct arena *arena, const struct table_layout *layout)
{
    struct column *columns = arena_allocate(arena, layout->column_count, sizeof *columns);
    for (size_t i = 0; i < layout->column_count; i++) {
        columns[i] = layout->columns[i];
        columns[i].title = columns[i].title ? arena_text(arena, columns[i].title) : NULL;
    }
    struct table_layout copy = *layout;
    copy.columns = columns;
    return copy;
}

bool table_begin(struct table *table, const struct table_layout *layout, struct error *error)
{
    static const struct table_style *const styles[] = {
        [OUTPUT_TEXT] = &text_style,
        [OUTPUT_JSON] = &json_style,
        [OUTPUT_CSV] = &csv_style,
        [OUTPUT_MARKDOWN] = &markdown_style,
    };
    const struct options *options = table->output.request->options;
    if (!matcher_init(&table->picker, options->display.rows, PART_ANY_NAME, error))
        return false;
    ARRAY_EXTEND(table->gates, options->settings.fail_if.count);
    for (size_t i = 0; i < table->gates.count; i++) {
        if (!gate_parse(&table->gates.items[i], options->settings.fail_if.items[i], layout, error))
            return false;
    }

    table->output.layout = copy_layout(&table->arena, layout);
    table->limit = row_limit(options, layout);
    table->style = styles[options->display.format];
    table->style->begin(&table->output);
    return true;
}

static bool is_picked(struct table *table, const struct cell *cells)
{
    if (!matcher_given(&table->picker))
        return true;
    for (size_t i = 0; i < table->output.layout.column_count; i++)
        if (table->output.layout.columns[i].is_name && cell_matches(&cells[i], &table->picker))
            return true;
    return false;
}

/* Whether --rows keeps the row, which the gates have then seen. */
static bool consider(struct table *table, const struct cell *cells)
{
    table->offered++;
    if (!is_picked(table, cells))
        return false;
    table->picked++;
    for (size_t i = 0; i < table->gates.count; i++)
        gate_try_row(&table->gates.items[i], &table->output.layout, cells);
    return true;
}

/* Following ends by being cancelled, and then still writes its last rows. */
static bool is_cancelled(const struct table *table)
{
    return !table->output.layout.live && progress_cancelled(table->output.request->progress);
}

bool table_add(struct table *table, const struct cell *cells)
{
    if (is_cancelled(table))
        return false;
    if (!consider(table, cells))
        return true;
    if (table->output.rows >= table->limit) {
        table->past_limit++;
        return true;
    }
    table->style->row(&table->output, cells);
    table->output.rows++;
    return !ferror(table->output.request->out);
}

void table_add_hidden(struct table *table, const struct cell *cells)
{
    consider(table, cells);
}

bool table_has_gates(const struct table *table)
{
    return table->gates.count > 0;
}

const struct gate *table_gate_at(const struct table *table, size_t index)
{
    return index < table->gates.count ? &table->gates.items[index] : NULL;
}

bool table_gates_pass(const struct table *table)
{
    for (size_t i = 0; i < table->gates.count; i++)
        if (gate_has_failed(&table->gates.items[i]))
            return false;
    return table_has_gates(table);
}

bool table_is_full(const struct table *table)
{
    return table->output.rows >= table->limit && !table_has_gates(table) &&
           !matcher_given(&table->picker);
}

void table_skip(struct table *table, uint64_t rows)
{
    table->past_limit += rows;
}

void table_note(struct table *table, const char *format, ...)
{
    struct buffer note = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&note, format, arguments);
    va_end(arguments);
    table->notes = texts_with(&table->arena, table->notes, buffer_text(&note));
    buffer_free(&note);
}

static void warn_of_no_rows(const char *pattern, struct warnings *warnings)
{
    bool is_open = text_starts_with(pattern, "re:") ||
                   (text_starts_with(pattern, "*") && text_ends_with(pattern, "*"));
    warn(warnings, WARNING_PLAIN, "--rows '%s' matches no row%s", pattern,
         is_open ? "" : "; a pattern must cover the whole name, so try *word*");
}

bool table_end(struct table *table, struct report_outcome *outcome, struct error *error)
{
    if (!table->style)
        return true;
    if (is_cancelled(table))
        return FAIL(error, ERROR_CANCELLED, "cancelled");
    if (!matcher_ok(&table->picker, error))
        return false;
    for (size_t i = 0; i < table->gates.count; i++) {
        if (!matcher_ok(&table->gates.items[i].matcher, error))
            return false;
        gate_judge(&table->gates.items[i], &outcome->failed_rows);
    }

    if (table->offered > 0 && table->picked == 0)
        warn_of_no_rows(table->output.request->options->display.rows.items[0], &outcome->warnings);
    if (table->past_limit)
        table_note(table, "%s more row%s left out; --limit N or --unlimited shows them",
                   number_grouped((double)table->past_limit, 0).text,
                   plural((double)table->past_limit));
    table->style->end(&table->output, table->notes, &outcome->warnings);
    table_output_flush(&table->output);
    return true;
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->gates.count; i++)
        gate_free(&table->gates.items[i]);
    ARRAY_FREE(table->gates);
    matcher_free(&table->picker);
    held_rows_free(table->output.held);
    buffer_free(&table->output.line);
    arena_free(&table->arena);
    free(table);
}
