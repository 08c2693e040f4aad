/* A table in GitHub's Markdown. */
#include "report/markup.h"
#include "report/table_output.h"

static void add_paragraph(struct table_output *output, const char *start, const char *text)
{
    buffer_add_text(&output->line, start);
    markdown_add_text(&output->line, text);
    buffer_add_char(&output->line, '\n');
}

static void begin_markdown(struct table_output *output)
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

static void add_markdown_row(struct table_output *output, const struct cell *cells)
{
    for (size_t i = 0; i < output->layout.column_count; i++) {
        if (output->layout.columns[i].title) {
            buffer_add_text(&output->line, "| ");
            add_cell(&output->line, &cells[i], output->layout.columns[i].type);
            buffer_add_char(&output->line, ' ');
        }
    }
    buffer_add_text(&output->line, "|\n");
    table_output_flush(output);
}

/* A summary page is read without the log, so it carries the warnings too. */
static void end_markdown(struct table_output *output, struct texts notes, struct warnings *warnings)
{
    for (size_t i = 0; i < notes.count; i++)
        add_paragraph(output, "\n", notes.items[i]);
    for (size_t i = 0; i < warnings->list.count; i++) {
        const struct warning *warning = &warnings->list.items[i];
        add_paragraph(output, warning->kind == WARNING_NOTE ? "\n" : "\n**Warning:** ",
                      warning->message);
    }
}

const struct table_style markdown_style = { begin_markdown, add_markdown_row, end_markdown };
