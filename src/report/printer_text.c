/* A table as aligned columns. */
#include "report/printer_styles.h"

#include "base/text.h"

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

void held_rows_free(struct held_rows *held)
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
            printer_output_flush(output);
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

const struct printer_style text_style = { begin_text, add_text_row, end_text };
