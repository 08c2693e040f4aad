#include "report/printer.h"

#include "base/number.h"
#include "base/text.h"
#include "io/json.h"
#include "query/filter/matcher.h"
#include "report/json_out.h"
#include "report/markup.h"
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

/* Writes the line and clears it. */
static void write_line(struct printer_output *output)
{
    fwrite(buffer_text(&output->line), 1, output->line.size, report_out(output->request));
    buffer_truncate(&output->line, 0);
}

/* Text is printed in aligned columns. */

enum {
    HELD_ROW_LIMIT = 2000,
    /* One long value should not push every row's later columns off the screen. */
    WIDEST_PADDING = 56,
};

#define GREEN "\x1B[32m"
#define YELLOW "\x1B[33m"
#define BOLD "\x1B[1m"
#define PLAIN "\x1B[0m"

struct held_cell {
    size_t start, size, width; /* `start` is an offset in the held text */
};

struct held_rows {
    ARRAY(struct held_cell) cells; /* row by row; only the columns that have a title */
    ARRAY(const struct column *) columns;
    ARRAY(size_t) widths;
    struct buffer text, value, part;
    bool is_sized;
};

static void held_rows_free(struct held_rows *held)
{
    if (!held)
        return;
    ARRAY_FREE(held->cells);
    ARRAY_FREE(held->columns);
    ARRAY_FREE(held->widths);
    buffer_free(&held->text);
    buffer_free(&held->value);
    buffer_free(&held->part);
    free(held);
}

/* Adds bytes [start, end) of the value, and returns their width. */
static size_t add_part(struct printer_output *output, size_t start, size_t end, const char *color)
{
    struct held_rows *held = output->held;
    end = MIN(end, held->value.size);
    if (start >= end)
        return 0;
    if (!output->request->color)
        color = NULL;

    buffer_truncate(&held->part, 0);
    buffer_add(&held->part, held->value.data + start, end - start);
    buffer_add_text(&held->text, color ? color : "");
    size_t before = held->text.size;
    text_add_printable(&held->text, buffer_text(&held->part), output->request->ascii);
    size_t width = text_width(buffer_text(&held->text) + before);
    buffer_add_text(&held->text, color ? PLAIN : "");
    return width;
}

static void hold_cell(struct printer_output *output, const struct cell *cell, enum column_type type,
                      const char *color)
{
    struct held_rows *held = output->held;
    struct held_cell kept = { .start = held->text.size };
    if (cell->guide) {
        buffer_add_text(&held->text, cell->guide);
        kept.width = text_width(cell->guide);
    }
    buffer_truncate(&held->value, 0);
    cell_add_shown(&held->value, cell, type);

    size_t at = 0;
    for (size_t i = 0; i < cell->mark_count; i++) {
        kept.width += add_part(output, at, cell->marks[2 * i], color);
        kept.width += add_part(output, cell->marks[2 * i], cell->marks[2 * i + 1], YELLOW);
        at = cell->marks[2 * i + 1];
    }
    kept.width += add_part(output, at, SIZE_MAX, color);
    kept.size = held->text.size - kept.start;

    size_t *width = &held->widths.items[held->cells.count % held->columns.count];
    if (!held->is_sized || output->layout.live)
        *width = MAX(*width, MIN(kept.width, WIDEST_PADDING));
    ARRAY_PUSH(held->cells, kept);
}

static void write_held(struct printer_output *output)
{
    struct held_rows *held = output->held;
    for (size_t i = 0; i < held->cells.count; i++) {
        size_t column = i % held->columns.count;
        const struct held_cell *cell = &held->cells.items[i];
        size_t padding = held->widths.items[column] - MIN(held->widths.items[column], cell->width);
        bool is_right = column_is_numeric(held->columns.items[column]->type);
        bool is_last = column + 1 == held->columns.count;

        buffer_repeat(&output->line, " ", is_right ? padding : 0);
        buffer_add(&output->line, buffer_text(&held->text) + cell->start, cell->size);
        buffer_repeat(&output->line, " ", is_last ? 0 : is_right ? 2 : padding + 2);
        if (is_last) {
            while (output->line.size && output->line.data[output->line.size - 1] == ' ')
                buffer_truncate(&output->line, output->line.size - 1);
            buffer_add_char(&output->line, '\n');
            write_line(output);
        }
    }
    held->cells.count = 0;
    held->is_sized = true;
    buffer_truncate(&held->text, 0);
}

static void add_line(struct printer_output *output, const char *text)
{
    text_add_printable(&output->line, text, output->request->ascii);
    buffer_add_char(&output->line, '\n');
}

static void begin_text(struct printer_output *output)
{
    struct held_rows *held = output->held = allocate(1, sizeof *held);
    for (size_t i = 0; i < output->layout.column_count; i++) {
        if (output->layout.columns[i].title)
            ARRAY_PUSH(held->columns, &output->layout.columns[i]);
    }
    ARRAY_EXTEND(held->widths, held->columns.count);
    if (output->layout.heading)
        add_line(output, output->layout.heading);
    for (size_t i = 0; i < held->columns.count && !output->layout.bare; i++) {
        struct cell title = cell_text(held->columns.items[i]->title);
        hold_cell(output, &title, COLUMN_TEXT, BOLD);
    }
}

static void add_text_row(struct printer_output *output, const struct cell *cells)
{
    for (size_t i = 0; i < output->layout.column_count; i++) {
        const struct column *column = &output->layout.columns[i];
        if (column->title)
            hold_cell(output, &cells[i], column->type, cells[i].highlighted ? GREEN : NULL);
    }
    if (output->layout.live || output->rows >= HELD_ROW_LIMIT ||
        output->held->text.size > (size_t)16 << 20)
        write_held(output);
}

static void end_text(struct printer_output *output, struct texts notes, struct warnings *warnings)
{
    (void)warnings;
    if (output->rows > 0)
        write_held(output);
    else if (notes.count == 0)
        add_line(output, "(no rows)");
    for (size_t i = 0; i < notes.count; i++)
        add_line(output, notes.items[i]);
}

/* CSV, JSON and GitHub's Markdown need no widths, so they write each row as it comes. */

/* Writes the line of keys when `cells` is NULL. */
static void add_csv_row(struct printer_output *output, const struct cell *cells)
{
    bool is_first = true;
    for (size_t i = 0; i < output->layout.column_count; i++) {
        if (!output->layout.columns[i].key)
            continue;
        if (!is_first)
            buffer_add_char(&output->line, ',');
        is_first = false;
        if (!cells)
            buffer_add_text(&output->line, output->layout.columns[i].key);
        else if (cells[i].kind == CELL_TEXT)
            csv_add_text(&output->line, cells[i].text);
        else
            cell_add_plain(&output->line, &cells[i]);
    }
    buffer_add_char(&output->line, '\n');
    write_line(output);
}

static void begin_csv(struct printer_output *output)
{
    add_csv_row(output, NULL);
}

static void end_csv(struct printer_output *output, struct texts notes, struct warnings *warnings)
{
    (void)output;
    for (size_t i = 0; i < notes.count; i++)
        warn(warnings, WARNING_NOTE, "%s", notes.items[i]);
}

static void add_value(struct buffer *line, const struct cell *cell, enum column_type type)
{
    if (cell->kind == CELL_NULL)
        buffer_add_text(line, "null");
    else if (cell->kind == CELL_TEXT && type != COLUMN_JSON && type != COLUMN_BOOL)
        json_add_string(line, cell->text);
    else
        cell_add_plain(line, cell);
}

static void begin_json(struct printer_output *output)
{
    struct cell unit = cell_text(output->layout.unit), total = cell_number(output->layout.total);
    buffer_add_text(&output->line, "{\n  \"unit\": ");
    add_value(&output->line, &unit, COLUMN_TEXT);
    buffer_add_text(&output->line, ",\n  \"total\": ");
    add_value(&output->line, &total, COLUMN_WEIGHT);
    buffer_add_text(&output->line, ",\n  \"rows\": [");
}

static void add_json_row(struct printer_output *output, const struct cell *cells)
{
    buffer_add_text(&output->line, output->rows ? ",\n    {" : "\n    {");
    const char *joint = "\"";
    for (size_t i = 0; i < output->layout.column_count; i++) {
        const struct column *column = &output->layout.columns[i];
        if (!column->key)
            continue;
        buffer_add_text(&output->line, joint);
        buffer_add_text(&output->line, column->key);
        buffer_add_text(&output->line, "\": ");
        add_value(&output->line, &cells[i], column->type);
        joint = ", \"";
    }
    buffer_add_char(&output->line, '}');
    write_line(output);
}

static void end_json(struct printer_output *output, struct texts notes, struct warnings *warnings)
{
    buffer_add_text(&output->line, output->rows ? "\n  ]" : "]");
    struct json_out rest = { .text = output->line, .depth = 1, .has_items = true };
    json_out_remarks(&rest, notes, warnings);
    json_out_close(&rest, '}');
    output->line = rest.text;
}

static void add_paragraph(struct printer_output *output, const char *start, const char *text)
{
    buffer_add_text(&output->line, start);
    markdown_add_text(&output->line, text);
    buffer_add_char(&output->line, '\n');
}

static void begin_markdown(struct printer_output *output)
{
    const struct table_layout *layout = &output->layout;
    if (layout->heading) {
        add_paragraph(output, "", layout->heading);
        buffer_add_char(&output->line, '\n');
    }
    for (size_t i = 0; i < layout->column_count; i++) {
        if (layout->columns[i].title) {
            buffer_add_text(&output->line, "| ");
            markdown_add_text(&output->line, layout->columns[i].title);
            buffer_add_char(&output->line, ' ');
        }
    }
    buffer_add_text(&output->line, "|\n");
    for (size_t i = 0; i < layout->column_count; i++) {
        if (layout->columns[i].title)
            buffer_add_text(&output->line,
                            column_is_numeric(layout->columns[i].type) ? "| ---: " : "| --- ");
    }
    buffer_add_text(&output->line, "|\n");
}

static void add_cell(struct buffer *line, const struct cell *cell, enum column_type type)
{
    /* A renderer would collapse the spaces of an indent. */
    for (const char *at = cell->guide; at && *at; at++) {
        if (*at == ' ')
            buffer_add_text(line, "&nbsp;");
        else
            buffer_format(line, "%s%c", strchr("|`\\", *at) ? "\\" : "", *at);
    }
    if (cell->kind != CELL_TEXT && !cell->shown) {
        cell_add_shown(line, cell, type);
        return;
    }
    markdown_add_text(line, cell->shown ? cell->shown : cell->text);
}

static void add_markdown_row(struct printer_output *output, const struct cell *cells)
{
    for (size_t i = 0; i < output->layout.column_count; i++) {
        if (output->layout.columns[i].title) {
            buffer_add_text(&output->line, "| ");
            add_cell(&output->line, &cells[i], output->layout.columns[i].type);
            buffer_add_char(&output->line, ' ');
        }
    }
    buffer_add_text(&output->line, "|\n");
    write_line(output);
}

/* A summary page is read without the log, so it carries the warnings too. */
static void end_markdown(struct printer_output *output, struct texts notes,
                         struct warnings *warnings)
{
    for (size_t i = 0; i < notes.count; i++)
        add_paragraph(output, "\n", notes.items[i]);
    for (size_t i = 0; i < warnings->list.count; i++) {
        const struct warning *warning = &warnings->list.items[i];
        add_paragraph(output, warning->kind == WARNING_NOTE ? "\n" : "\n**Warning:** ",
                      warning->message);
    }
}

/* The printer itself decides which rows a style gets. */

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
    static const struct printer_style styles[] = {
        [OUTPUT_TEXT] = { begin_text, add_text_row, end_text },
        [OUTPUT_JSON] = { begin_json, add_json_row, end_json },
        [OUTPUT_CSV] = { begin_csv, add_csv_row, end_csv },
        [OUTPUT_MARKDOWN] = { begin_markdown, add_markdown_row, end_markdown },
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
    printer->style = &styles[options->display.format];
    printer->style->begin(&printer->output);
    return true;
}

/* Returns whether --rows keeps the row, which the gates have then seen. */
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

bool printer_flush(struct printer *printer)
{
    printer->is_closed |= fflush(printer->output.request->out) != 0;
    return !printer->is_closed;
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
    write_line(&printer->output);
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
