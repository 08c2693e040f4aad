#include "tui/terminal/line.h"

#include "base/elide.h"
#include "base/text.h"

#include <math.h>

/* No character that takes a column needs more bytes, short of a pile of combining marks. */
enum { BYTES_PER_COLUMN = 8, LONGEST_PATH = 512 };

struct line line_at(const struct look *look, int row)
{
    return (struct line){ .look = look, .row = row, .end = row >= 0 && row < LINES ? COLS : 0 };
}

struct line line_from(const struct look *look, struct area *area)
{
    if (area->height <= 0)
        return line_at(look, -1);
    area->height--;
    struct line line = line_at(look, area->top++);
    line.end = MAX(line.end - area->inset, 0);
    return line;
}

struct line line_field(struct line *line, int width)
{
    struct line field = *line;
    field.end = MIN(line->column + MAX(width, 0), line->end);
    line_fill(line, STYLE_PLAIN, " ", field.end + 1);
    return field;
}

static void emit(struct line *line, enum style style, const char *printable, int width)
{
    attr_t look = line->look->styles[style];
    if (line->is_selected)
        look = A_REVERSE | (style == STYLE_MATCH ? A_BOLD | A_UNDERLINE : A_NORMAL);
    attrset((int)look);
    mvaddstr(line->row, line->column, printable);
    line->column += width;
}

void line_put_part(struct line *line, enum style style, struct bytes text)
{
    if (line_room(line) <= 0 || text.size == 0)
        return;
    size_t room = (size_t)line_room(line);
    struct buffer head = { 0 }, printable = { 0 };
    buffer_add(&head, text.data, MIN(text.size, (room + 1) * BYTES_PER_COLUMN + LONGEST_PATH));
    text_add_printable(&printable, head.data, line->look->ascii);
    if (head.size < text.size)
        buffer_add_text(&printable, line->look->glyphs->more);
    buffer_truncate(&head, 0);
    text_add_elided(&head, buffer_text(&printable), room, line->look->glyphs->more);
    emit(line, style, buffer_text(&head), (int)text_width(buffer_text(&head)));
    buffer_free(&head);
    buffer_free(&printable);
}

void line_put(struct line *line, enum style style, const char *text)
{
    line_put_part(line, style, bytes_of_text(text));
}

void line_put_tail(struct line *line, enum style style, const char *text)
{
    struct buffer printable = { 0 };
    text_add_printable(&printable, text, line->look->ascii);
    const char *tail = buffer_text(&printable);
    size_t width = text_width(tail), room = (size_t)MAX(line_room(line), 0);
    if (width > room) {
        tail += text_fit(tail, width - room + 1);
        line_put(line, style, line->look->glyphs->more);
    }
    line_put(line, style, tail);
    buffer_free(&printable);
}

void line_format(struct line *line, enum style style, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    line_put_part(line, style, buffer_bytes(&text));
    buffer_free(&text);
}

void line_figure(struct line *line, enum style style, int width, const char *text)
{
    int end = line->column + width;
    line_fill(line, STYLE_PLAIN, " ", end - shown_width(line->look, text));
    line_put(line, style, text);
    line_fill(line, STYLE_PLAIN, " ", line->column + 1);
}

void line_put_last(struct line *line, enum style style, const char *text)
{
    struct line last = *line;
    last.column = line->end - shown_width(line->look, text);
    if (last.column < line->column)
        return;
    line->end = last.column;
    line_put(&last, style, text);
}

void line_name(struct line *line, enum style style, const struct frame *frame,
               enum name_style names)
{
    if (line_room(line) <= 0)
        return;
    struct buffer name = { 0 };
    name_add_fitted(&name, frame, names, (size_t)line_room(line), line->look->ascii);
    line_put_part(line, style, buffer_bytes(&name));
    buffer_free(&name);
}

/* Where the method begins in a name that name_add() wrote; 0 when it has no type before it. */
static size_t method_start(const char *name, const struct frame *frame)
{
    size_t start = 0, end = strcspn(name, "( ");
    for (size_t at = 1; frame->kind == FRAME_CODE && *frame->type && at + 1 < end; at++)
        if (name[at] == '.' && name[at - 1] != '.')
            start = at + 1;
    return start;
}

int name_width(const struct look *look, const struct frame *frame, enum name_style names,
               bool method_only)
{
    struct buffer name = { 0 };
    name_add(&name, frame, names);
    const char *text = buffer_text(&name);
    int width = shown_width(look, text + (method_only ? method_start(text, frame) : 0));
    buffer_free(&name);
    return width;
}

void line_method(struct line *line, enum style style, const struct frame *frame,
                 enum name_style names)
{
    struct buffer name = { 0 };
    name_add(&name, frame, NAME_SHORT);
    size_t start = method_start(buffer_text(&name), frame);
    /* A constructor's own name says nothing without its type. */
    if (start > 0 && name.data[start] != '.' &&
        shown_width(line->look, name.data) > line_room(line))
        line_put(line, style, name.data + start);
    else
        line_name(line, style, frame, names);
    buffer_free(&name);
}

void line_bar(struct line *line, enum style style, int width, double share)
{
    const char *const *widths = line->look->glyphs->widths;
    struct line bar = line_field(line, width);
    int steps = share > 0 ? (int)ceil(fmin(share, 1) * width * GLYPH_STEPS - 0.5) : 0;
    if (bar.is_selected) {
        /* In reverse, a bar would read as its own complement. */
        bar.is_selected = false;
        struct line blank = bar;
        line_fill(&blank, STYLE_PLAIN, " ", blank.end);
    }
    line_fill(&bar, style, widths[GLYPH_STEPS - 1], bar.column + steps / GLYPH_STEPS);
    if (steps % GLYPH_STEPS)
        line_put(&bar, style, widths[steps % GLYPH_STEPS - 1]);
}

void line_fill(struct line *line, enum style style, const char *glyph, int until)
{
    while (line->column < MIN(until, line->end))
        emit(line, style, glyph, 1);
}

int shown_width(const struct look *look, const char *text)
{
    struct buffer printable = { 0 };
    text_add_printable(&printable, text, look->ascii);
    size_t width = text_width(buffer_text(&printable));
    buffer_free(&printable);
    return (int)MIN(width, INT16_MAX);
}

size_t wrap_length(const char *text, int width)
{
    size_t length = text_fit(text, (size_t)MAX(width, 2));
    if (!text[length])
        return length;
    for (size_t at = length; at > length / 4; at--)
        if (text[at - 1] == ' ')
            return at;
    return MAX(length, 1);
}

void area_explain(const struct look *look, struct area *area, const char *text)
{
    enum { MARGIN = 3, WIDEST = 90 };
    struct buffer printable = { 0 };
    text_add_printable(&printable, text, look->ascii);
    if (area->height > 4)
        line_from(look, area);
    for (const char *rest = buffer_text(&printable); *rest && area->height > 0;) {
        size_t length = wrap_length(rest, MIN(area_width(*area) - 2 * MARGIN, WIDEST));
        struct line line = line_from(look, area);
        line_fill(&line, STYLE_PLAIN, " ", MARGIN);
        line_put_part(&line, STYLE_PLAIN, bytes_of(rest, length));
        rest += length;
    }
    buffer_free(&printable);
}
