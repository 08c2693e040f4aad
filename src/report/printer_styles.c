/* A table as CSV, as JSON with a row on each line, and as GitHub's Markdown. */
#include "report/printer_styles.h"

#include "io/json.h"
#include "report/json_out.h"
#include "report/markup.h"

/* The line of keys when `cells` is NULL. */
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
    printer_output_flush(output);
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

const struct printer_style csv_style = { begin_csv, add_csv_row, end_csv };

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
    printer_output_flush(output);
}

static void end_json(struct printer_output *output, struct texts notes, struct warnings *warnings)
{
    buffer_add_text(&output->line, output->rows ? "\n  ]" : "]");
    struct json_out rest = { .text = output->line, .depth = 1, .has_items = true };
    json_out_remarks(&rest, notes, warnings);
    json_out_close(&rest, '}');
    output->line = rest.text;
}

const struct printer_style json_style = { begin_json, add_json_row, end_json };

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
    printer_output_flush(output);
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

const struct printer_style markdown_style = { begin_markdown, add_markdown_row, end_markdown };
