/* A table as comma-separated values, with the fields of its JSON rows. */
#include "report/markup.h"
#include "report/table_output.h"

/* The line of keys when `cells` is NULL. */
static void add_csv_row(struct table_output *output, const struct cell *cells)
{
    const char *joint = "";
    for (size_t i = 0; i < output->layout.column_count; i++) {
        if (!output->layout.columns[i].key)
            continue;
        buffer_add_text(&output->line, joint);
        joint = ",";
        if (!cells)
            buffer_add_text(&output->line, output->layout.columns[i].key);
        else if (cells[i].kind == CELL_TEXT)
            csv_add_text(&output->line, cells[i].text);
        else
            cell_add_plain(&output->line, &cells[i]);
    }
    buffer_add_char(&output->line, '\n');
    table_output_flush(output);
}

static void begin_csv(struct table_output *output)
{
    add_csv_row(output, NULL);
}

static void end_csv(struct table_output *output, struct texts notes, struct warnings *warnings)
{
    (void)output;
    for (size_t i = 0; i < notes.count; i++)
        warn(warnings, WARNING_NOTE, "%s", notes.items[i]);
}

const struct table_style csv_style = { begin_csv, add_csv_row, end_csv };
