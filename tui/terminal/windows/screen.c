/* The cells of the screen. A refresh sends each row that has changed, whole. */
#include "base/text.h"
#include "tui/terminal/windows/curses.h"

#include <stdlib.h>

enum { PAIR_MASK = COLOR_PAIRS - 1 };

struct screen_cell {
    attr_t attributes;
    char text[20]; /* a character and its marks; empty in the second column of a wide one */
};

/* The functions of curses take no screen. */
static struct screen {
    int rows, columns, cursor_row, cursor_column;
    bool shows_cursor;
    attr_t attributes;
    struct screen_cell *cells;
    struct buffer *sent; /* for each row */
    struct {
        short foreground, background;
    } pairs[COLOR_PAIRS];
} screen; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

int screen_rows(void)
{
    return screen.rows;
}

int screen_columns(void)
{
    return screen.columns;
}

void screen_resize(int rows, int columns)
{
    for (int row = 0; row < screen.rows; row++)
        buffer_free(&screen.sent[row]);
    free(screen.sent);
    free(screen.cells);
    screen.rows = rows;
    screen.columns = columns;
    screen.sent = rows ? allocate((size_t)rows, sizeof *screen.sent) : NULL;
    screen.cells = rows ? allocate((size_t)rows * (size_t)columns, sizeof *screen.cells) : NULL;
    erase();
}

void init_pair(short pair, short foreground, short background)
{
    screen.pairs[pair & PAIR_MASK].foreground = foreground;
    screen.pairs[pair & PAIR_MASK].background = background;
}

void erase(void)
{
    for (int i = 0; i < screen.rows * screen.columns; i++)
        screen.cells[i] = (struct screen_cell){ .text = " " };
}

void attrset(int attributes)
{
    screen.attributes = (attr_t)attributes;
}

void move(int row, int column)
{
    screen.cursor_row = row;
    screen.cursor_column = column;
}

void curs_set(int is_visible)
{
    screen.shows_cursor = is_visible;
}

/* What is left of a wide character, once half of it is covered, becomes a space. */
static void put_character(struct screen_cell *cells, int column, struct bytes text, int width)
{
    if (!cells[column].text[0] && column > 0)
        memcpy(cells[column - 1].text, " ", sizeof " ");
    for (int i = 0; i < width; i++)
        cells[column + i] = (struct screen_cell){ .attributes = screen.attributes };
    if (column + width < screen.columns && !cells[column + width].text[0])
        cells[column + width].text[0] = ' ';
    memcpy(cells[column].text, text.data, text.size);
}

void mvaddstr(int row, int column, const char *text)
{
    if (row < 0 || row >= screen.rows || column < 0)
        return;
    struct screen_cell *cells = &screen.cells[row * screen.columns], *last = NULL;
    for (size_t size; *text; text += size) {
        char character[5] = "";
        size = utf8_decode(bytes_of(text, strnlen(text, 4)), &(uint32_t){ 0 });
        int width = (int)text_width(memcpy(character, text, size));
        if (column + width > screen.columns)
            return;
        if (width > 0) {
            put_character(cells, column, bytes_of(text, size), width);
            last = &cells[column];
            column += width;
        } else if (last && strlen(last->text) + size < sizeof last->text) {
            memcpy(last->text + strlen(last->text), character, size + 1);
        }
    }
}

static void add_attributes(struct buffer *out, attr_t attributes)
{
    attr_t pair = attributes & PAIR_MASK;
    buffer_format(out, "\033[0%s%s%s", attributes & A_BOLD ? ";1" : "",
                  attributes & A_UNDERLINE ? ";4" : "", attributes & A_REVERSE ? ";7" : "");
    if (pair && screen.pairs[pair].foreground >= 0)
        buffer_format(out, ";38;5;%d", screen.pairs[pair].foreground);
    if (pair && screen.pairs[pair].background >= 0)
        buffer_format(out, ";48;5;%d", screen.pairs[pair].background);
    buffer_add_char(out, 'm');
}

static void add_row(struct buffer *out, int row)
{
    const struct screen_cell *cells = &screen.cells[row * screen.columns];
    int end = screen.columns;
    while (end > 0 && !cells[end - 1].attributes && strcmp(cells[end - 1].text, " ") == 0)
        end--;

    attr_t attributes = A_NORMAL;
    buffer_format(out, "\033[%dH", row + 1);
    for (int column = 0; column < end; column++) {
        if (cells[column].attributes != attributes)
            add_attributes(out, attributes = cells[column].attributes);
        buffer_add_text(out, cells[column].text);
    }
    /* In a full row the cursor is on the last character, which would be erased. */
    buffer_add_text(out, end < screen.columns ? "\033[m\033[K" : "\033[m");
}

void refresh(void)
{
    struct buffer out = { 0 };
    buffer_add_text(&out, "\033[?25l");
    for (int row = 0; row < screen.rows; row++) {
        struct buffer text = { 0 };
        add_row(&text, row);
        if (strcmp(buffer_text(&text), buffer_text(&screen.sent[row])) != 0)
            buffer_add_text(&out, buffer_text(&text));
        buffer_free(&screen.sent[row]);
        screen.sent[row] = text;
    }
    if (screen.shows_cursor)
        buffer_format(&out, "\033[%d;%dH\033[?25h", screen.cursor_row + 1,
                      screen.cursor_column + 1);
    fwrite(out.data, 1, out.size, stdout);
    fflush(stdout);
    buffer_free(&out);
}
