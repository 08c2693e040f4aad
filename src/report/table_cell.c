#include "report/table_output.h"

#include "base/number.h"
#include "query/filter/matcher.h"

#include <inttypes.h>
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
    /* The dots after a bracket belong to generic arguments. */
    for (size_t at = 0; type && type[at] && !strchr("[<", type[at]); at++)
        if (type[at] == '.')
            cell.other_name = type + at + 1;
    return cell;
}

struct cell cell_or(struct cell cell, enum null_meaning meaning)
{
    cell.meaning = meaning;
    return cell;
}

bool cell_matches(const struct cell *cell, struct matcher *matcher)
{
    return (cell->frame && matcher_matches_frame(matcher, cell->frame)) ||
           patterns_match(&matcher->patterns, cell->text) ||
           patterns_match(&matcher->patterns, cell->shown) ||
           patterns_match(&matcher->patterns, cell->other_name);
}

void cell_add_plain(struct buffer *out, const struct cell *cell)
{
    if (cell->kind == CELL_TEXT)
        buffer_add_text(out, cell->text);
    else if (cell->kind == CELL_INTEGER)
        buffer_format(out, "%" PRId64, cell->integer);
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
