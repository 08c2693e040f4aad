/* A table as one JSON object, with a row on each line. */
#include "report/table_output.h"

#include "io/json.h"
#include "report/json_out.h"

static void add_value(struct buffer *line, const struct cell *cell, enum column_type type)
{
    if (cell->kind == CELL_NULL)
        buffer_add_text(line, "null");
    else if (cell->kind == CELL_TEXT && type != COLUMN_JSON && type != COLUMN_BOOL)
        json_add_string(line, cell->text);
    else
        cell_add_plain(line, cell);
}

static void begin_json(struct table_output *output)
{
    struct cell unit = cell_text(output->layout.unit), total = cell_number(output->layout.total);
    buffer_add_text(&output->line, "{\n  \"unit\": ");
    add_value(&output->line, &unit, COLUMN_TEXT);
    buffer_add_text(&output->line, ",\n  \"total\": ");
    add_value(&output->line, &total, COLUMN_WEIGHT);
    buffer_add_text(&output->line, ",\n  \"rows\": [");
}

static void add_json_row(struct table_output *output, const struct cell *cells)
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
    table_output_flush(output);
}

static void end_json(struct table_output *output, struct texts notes, struct warnings *warnings)
{
    buffer_add_text(&output->line, output->rows ? "\n  ]" : "]");
    struct json_out rest = { .text = output->line, .depth = 1, .has_items = true };
    json_out_remarks(&rest, notes, warnings);
    json_out_close(&rest, '}');
    output->line = rest.text;
}

const struct table_style json_style = { begin_json, add_json_row, end_json };
