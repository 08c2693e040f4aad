#include "tables/cell.h"

#include "base/number.h"
#include "base/text.h"
#include "query/filter/matcher.h"

#include <math.h>

struct cell cell_text(const char *text)
{
    return (struct cell){ .kind = text ? CELL_TEXT : CELL_NULL, .text = text };
}

struct cell cell_number(double number)
{
    return (struct cell){ .kind = isfinite(number) ? CELL_NUMBER : CELL_NULL, .number = number };
}

struct cell cell_integer(int64_t integer)
{
    return (struct cell){ .kind = CELL_INTEGER, .integer = integer, .number = (double)integer };
}

struct cell cell_id(int64_t id)
{
    return id == NO_ID ? (struct cell){ 0 } : cell_integer(id);
}

struct cell cell_type(const char *type)
{
    struct cell cell = cell_text(type);
    cell.other_name = type ? type_without_namespace(type) : NULL;
    return cell;
}

struct cell cell_or(struct cell cell, enum null_meaning meaning)
{
    cell.meaning = meaning;
    return cell;
}

struct cell cell_shown_as(struct cell cell, const char *shown)
{
    cell.shown = shown;
    return cell;
}

struct cell cell_in(struct cell cell, enum tone tone)
{
    cell.tone = tone;
    return cell;
}

enum name_style display_name_style(const struct display *display)
{
    return display->include_module ? MAX(display->names, NAME_MODULE) : display->names;
}

bool display_is_for_people(const struct display *display)
{
    return display->format == OUTPUT_TEXT || display->format == OUTPUT_MARKDOWN;
}

struct cell cell_frame(const struct display *display, struct frame frame, struct arena *arena)
{
    struct frame *copy = arena_allocate(arena, 1, sizeof *copy);
    struct buffer name = { 0 };
    *copy = frame;
    name_add(&name, copy, display_name_style(display));
    const char *shown = arena_take(arena, &name);
    return (struct cell){ CELL_TEXT, .text = frame.name, .shown = shown, .frame = copy };
}

bool cell_matches(const struct cell *cell, struct matcher *matcher)
{
    return (cell->frame && matcher_matches_frame(matcher, cell->frame)) ||
           patterns_match(&matcher->patterns, cell->text) ||
           patterns_match(&matcher->patterns, cell->shown) ||
           patterns_match(&matcher->patterns, cell->other_name);
}

bool row_is_picked(const struct table_layout *layout, const struct cell *cells,
                   struct matcher *rows)
{
    if (!matcher_given(rows))
        return true;
    for (size_t i = 0; i < layout->column_count; i++)
        if (layout->columns[i].traits & IS_NAME && cell_matches(&cells[i], rows))
            return true;
    return false;
}

void cell_add_plain(struct buffer *out, const struct cell *cell)
{
    if (cell->kind == CELL_TEXT)
        buffer_add_text(out, cell->text);
    else if (cell->kind == CELL_INTEGER)
        buffer_add_text(out, number_signed(cell->integer).text);
    else if (cell->kind == CELL_NUMBER)
        buffer_add_text(out, number_plain(cell->number, DECIMALS_FOR_PROGRAMS).text);
}

void cell_add_shown(struct buffer *out, const struct cell *cell, enum column_type type)
{
    if (cell->shown)
        buffer_add_text(out, cell->shown);
    else if (cell->kind == CELL_NULL)
        buffer_add_text(out, "-");
    else if (cell->kind == CELL_TEXT || type == COLUMN_ID)
        cell_add_plain(out, cell);
    else if (type == COLUMN_MS || type == COLUMN_PERCENT)
        buffer_add_text(out, number_grouped(cell->number, type == COLUMN_MS ? 3 : 1).text);
    else
        buffer_format(out, "%s%s", type == COLUMN_DELTA && cell->number > 0 ? "+" : "",
                      number_short(cell->number).text);
}
