#include "report/printer.h"

#include "base/number.h"
#include "base/text.h"
#include "query/filter/matcher.h"
#include "report/printer_styles.h"

struct printer {
    struct printer_output output;
    const struct printer_style *style; /* NULL until the table is begun */
    struct arena arena;
    struct texts notes;
    ARRAY(struct gate) gates;
    struct matcher picker; /* --rows */
    uint64_t limit;
    uint64_t offered, picked, past_limit;

    /* These serve the rows of a table. */
    uint32_t wanted;
    struct cell cells[MOST_COLUMNS];
    bool is_closed;
};

struct printer *printer_new(const struct report_request *request)
{
    struct printer *printer = allocate(1, sizeof *printer);
    printer->output.request = request;
    return printer;
}

void printer_output_flush(struct printer_output *output)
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
    bool for_people = display_is_for_people(&options->display);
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

/* Returns a bit for each column that something will look at. Only those cells are read. */
static uint32_t wanted_columns(const struct printer *printer)
{
    const struct table_layout *layout = &printer->output.layout;
    bool is_for_people = display_is_for_people(&printer->output.request->options->display);
    uint32_t wanted = 0;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        if ((is_for_people ? column->title : column->key) ||
            (column->key && printer->gates.count) ||
            (column->traits & IS_NAME && matcher_given(&printer->picker)))
            wanted |= UINT32_C(1) << i;
    }
    return wanted;
}

bool printer_begin(struct printer *printer, const struct table_layout *layout, struct error *error)
{
    static const struct printer_style *const styles[] = {
        [OUTPUT_TEXT] = &text_style,
        [OUTPUT_JSON] = &json_style,
        [OUTPUT_CSV] = &csv_style,
        [OUTPUT_MARKDOWN] = &markdown_style,
    };
    const struct options *options = printer->output.request->options;
    if (!matcher_init(&printer->picker, options->display.rows, PART_ANY_NAME, error))
        return false;
    ARRAY_EXTEND(printer->gates, options->settings.fail_if.count);
    for (size_t i = 0; i < printer->gates.count; i++) {
        if (!gate_parse(&printer->gates.items[i], options->settings.fail_if.items[i], layout,
                        error))
            return false;
    }

    printer->output.layout = copy_layout(&printer->arena, layout);
    printer->wanted = wanted_columns(printer);
    printer->limit = row_limit(options, layout);
    printer->style = styles[options->display.format];
    printer->style->begin(&printer->output);
    return true;
}

/* Whether --rows keeps the row, which the gates have then seen. */
static bool consider(struct printer *printer, const struct cell *cells)
{
    printer->offered++;
    if (!row_is_picked(&printer->output.layout, cells, &printer->picker))
        return false;
    printer->picked++;
    for (size_t i = 0; i < printer->gates.count; i++)
        gate_try_row(&printer->gates.items[i], &printer->output.layout, cells);
    return true;
}

/* Following ends by being cancelled, and then still writes its last rows. */
static bool is_cancelled(const struct printer *printer)
{
    return !printer->output.layout.live && progress_cancelled(printer->output.request->progress);
}

bool printer_add(struct printer *printer, const struct cell *cells)
{
    if (is_cancelled(printer))
        return false;
    if (!consider(printer, cells))
        return true;
    if (printer->output.rows >= printer->limit) {
        printer->past_limit++;
        return true;
    }
    printer->style->row(&printer->output, cells);
    printer->output.rows++;
    return !ferror(printer->output.request->out);
}

void printer_add_hidden(struct printer *printer, const struct cell *cells)
{
    consider(printer, cells);
}

struct gates printer_gates(const struct printer *printer)
{
    return (struct gates){ printer->gates.items, printer->gates.count };
}

bool printer_gates_pass(const struct printer *printer)
{
    for (size_t i = 0; i < printer->gates.count; i++)
        if (gate_has_failed(&printer->gates.items[i]))
            return false;
    return printer->gates.count > 0;
}

bool printer_is_full(const struct printer *printer)
{
    return printer->output.rows >= printer->limit && printer->gates.count == 0 &&
           !matcher_given(&printer->picker);
}

void printer_skip(struct printer *printer, uint64_t rows)
{
    printer->past_limit += rows;
}

bool printer_add_row(struct printer *printer, const struct table *table, uint64_t row)
{
    struct arena arena = { 0 };
    if (printer_is_full(printer))
        return false;
    table_read_row(table, row, printer->wanted, printer->cells, &arena);
    if (table_row_traits(table, row) & ROW_IS_HIDDEN)
        printer_add_hidden(printer, printer->cells);
    else
        printer->is_closed = !printer_add(printer, printer->cells);
    arena_free(&arena);
    return !printer->is_closed && !printer_is_full(printer);
}

struct feed {
    struct printer *printer;
    const struct table *table;
    uint64_t next; /* the first row that has not been fed */
};

static bool feed_row(void *context, uint64_t row)
{
    struct feed *feed = context;
    if (!printer_is_full(feed->printer))
        feed->next = row + 1;
    return printer_add_row(feed->printer, feed->table, row);
}

bool printer_add_rows(struct printer *printer, struct table *table, struct error *error)
{
    struct feed feed = { printer, table, 0 };
    if (!table_visit(table, 0, (struct row_visitor){ feed_row, &feed },
                     printer->output.request->progress, error))
        return false;
    if (printer->is_closed)
        return true;
    printer_skip(printer, table->row_count - MIN(feed.next, table->row_count));
    for (uint64_t row = feed.next; table->type->traits && row < table->row_count; row++)
        printer->past_limit -= (table_row_traits(table, row) & ROW_IS_HIDDEN) != 0;
    return true;
}

bool printer_is_empty(const struct printer *printer)
{
    return printer->style && printer->picked == 0;
}

void printer_note(struct printer *printer, const char *format, ...)
{
    struct buffer note = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&note, format, arguments);
    va_end(arguments);
    printer->notes = texts_with(&printer->arena, printer->notes, buffer_text(&note));
    buffer_free(&note);
}

static void warn_of_no_rows(const char *pattern, struct warnings *warnings)
{
    bool is_open = text_starts_with(pattern, "re:") ||
                   (text_starts_with(pattern, "*") && text_ends_with(pattern, "*"));
    warn(warnings, WARNING_PLAIN, "--rows '%s' matches no row%s", pattern,
         is_open ? "" : "; a pattern must cover the whole name, so try *word*");
}

bool printer_end(struct printer *printer, struct report_outcome *outcome, struct error *error)
{
    if (!printer->style)
        return true;
    if (is_cancelled(printer))
        return FAIL(error, ERROR_CANCELLED, "cancelled");
    if (!matcher_ok(&printer->picker, error))
        return false;
    for (size_t i = 0; i < printer->gates.count; i++) {
        if (!matcher_ok(&printer->gates.items[i].matcher, error))
            return false;
        gate_judge(&printer->gates.items[i], &outcome->failed_rows);
    }

    if (printer->offered > 0 && printer->picked == 0)
        warn_of_no_rows(printer->output.request->options->display.rows.items[0],
                        &outcome->warnings);
    if (printer->past_limit)
        printer_note(printer, "%s more row%s left out; --limit N or --unlimited shows them",
                     number_grouped((double)printer->past_limit, 0).text,
                     plural((double)printer->past_limit));
    printer->style->end(&printer->output, printer->notes, &outcome->warnings);
    printer_output_flush(&printer->output);
    return true;
}

void printer_free(struct printer *printer)
{
    for (size_t i = 0; i < printer->gates.count; i++)
        gate_free(&printer->gates.items[i]);
    ARRAY_FREE(printer->gates);
    matcher_free(&printer->picker);
    held_rows_free(printer->output.held);
    buffer_free(&printer->output.line);
    arena_free(&printer->arena);
    free(printer);
}
