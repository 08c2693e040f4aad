/* Draws the rows of any table in columns that fit the screen. */
#include "tui/views/table_view.h"

#include "tui/views/rows.h"
#include "tui/widgets/chart.h"

#include <math.h>

enum {
    SAMPLED_ROWS = 500,
    BAR_WIDTH = 8,
    SHORT_WIDTH = 10,
    NARROWEST_COUNT = 5,
    NARROWEST_TIME = 8,
    MARK_WIDTH = 2,
    GAP_WIDTH = 2,
    ARROW_WIDTH = 3,
    SHORTEST_TAIL = 14,
    AMPLE_FLOW = 36,
};

/* One drawing of a table. The aligned columns come first, and those that flow take the rest. */
struct drawing {
    const struct view_context *context;
    const struct table_rows *rows;
    struct list *list;
    int width;
    size_t count, first_flowing;
    size_t index[MOST_COLUMNS]; /* of each drawn column among the table's */
    const struct column *columns[MOST_COLUMNS];
    int widths[MOST_COLUMNS];
    struct buffer text;
};

/* The columns that have one of the traits `unwanted` are left out. */
static void choose_columns(struct drawing *drawing, size_t scrolled, unsigned unwanted)
{
    const struct table_layout *layout = &drawing->rows->table->layout;
    unwanted |= (drawing->width < NARROW_SCREEN ? NEEDS_ROOM : 0) |
                (drawing->width < WIDE_SCREEN ? NEEDS_WIDTH : 0);
    drawing->count = drawing->first_flowing = 0;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        if (!column->title || column->traits & unwanted)
            continue;
        if (column->traits & SCROLLS && scrolled > 0) {
            scrolled--;
            continue;
        }
        drawing->index[drawing->count] = i;
        drawing->columns[drawing->count++] = column;
    }
    size_t *first = &drawing->first_flowing;
    while (*first < drawing->count && !(drawing->columns[*first]->traits & (FLOWS | AFTER_ARROW)) &&
           (*first + 1 < drawing->count || drawing->columns[*first]->traits & SCROLLS ||
            column_is_numeric(drawing->columns[*first]->type)))
        ++*first;
}

/* Returns the cell's text, which lasts until the next call. A null is blank. */
static const char *text_of(struct drawing *drawing, const struct cell *cell, size_t at)
{
    const struct column *column = drawing->columns[at];
    const struct scene *scene = drawing->context->scene;
    struct buffer *text = &drawing->text;
    bool is_weight = column->type == COLUMN_WEIGHT || column->traits & AS_SHARE;
    buffer_truncate(text, 0);
    if (!cell->shown && (cell->kind == CELL_NULL || (is_weight && cell->number == 0)))
        return "";
    if (cell->shown || cell->kind == CELL_TEXT)
        return cell->shown ? cell->shown : cell->text;
    if (column->type == COLUMN_WEIGHT)
        buffer_add_text(text, scene_weight(scene, cell->number).text);
    else if (column->type == COLUMN_DELTA)
        buffer_add_text(text, scene_change(scene, cell->number).text);
    else if (is_weight && cell->number > 0 && cell->number < 0.05)
        buffer_add_text(text, "<0.1");
    else
        cell_add_shown(text, cell, column->type);
    return buffer_text(text);
}

static int width_of(struct drawing *drawing, const struct cell *cell, size_t at)
{
    const struct view_context *context = drawing->context;
    return cell->frame ? name_width(context->look, cell->frame, context->display->names, false)
                       : shown_width(context->look, text_of(drawing, cell, at));
}

/* The tail is the last of several columns that flow. It has only the room that is left over. */
static bool is_tail(const struct drawing *drawing, size_t at)
{
    return at > drawing->first_flowing && at + 1 == drawing->count &&
           !(drawing->columns[at]->traits & AFTER_ARROW);
}

static void measure_row(struct drawing *drawing, uint64_t place, struct table_widths *seen)
{
    struct arena arena = { 0 };
    int flow = 0;
    if (!table_rows_has(drawing->rows, place) || table_rows_is_member(drawing->rows, place))
        return;
    for (size_t at = 0; at < drawing->count && !is_tail(drawing, at); at++) {
        struct cell cell = table_rows_cell(drawing->rows, place, drawing->index[at], &arena);
        int width = width_of(drawing, &cell, at), *widest = &seen->of_column[drawing->index[at]];
        if (at >= drawing->first_flowing)
            flow += width ? width + GAP_WIDTH : 0;
        else
            *widest = MAX(*widest, width);
    }
    seen->of_flow = MAX(seen->of_flow, flow);
    arena_free(&arena);
}

/* Measures the rows on the screen, and the first time also a sample from the top of the list. */
static void measure(struct drawing *drawing, struct table_widths *seen, int height)
{
    struct list *list = drawing->list;
    uint64_t row = list->foldout ? foldout_first(list->foldout) : 0;
    for (int i = 0; !seen->has_sample && i < SAMPLED_ROWS && row != NO_ROW; i++) {
        measure_row(drawing, place_in_list(list, row), seen);
        row = list_neighbour(list, row, 1);
    }
    seen->has_sample = true;
    row = height > 0 ? list_scroll(list, height) : NO_ROW;
    for (int i = 0; i < height && row != NO_ROW; i++) {
        measure_row(drawing, place_in_list(list, row), seen);
        row = list_neighbour(list, row, 1);
    }
}

static struct chart chart_at(const struct table_rows *rows, uint64_t place)
{
    return rows->table->type->chart(rows->table, table_rows_row(rows, place));
}

static int wanted_width(const struct drawing *drawing, const struct column *column, int seen)
{
    const struct scene *scene = drawing->context->scene;
    int width = MAX(seen, shown_width(drawing->context->look, column->title));
    switch (column->type) {
    case COLUMN_WEIGHT:
        return MAX(width, rows_weight_width(scene, "Total"));
    case COLUMN_DELTA:
        return MAX(width, rows_change_width(scene));
    case COLUMN_PERCENT:
        return MAX(width, column->traits & AS_SHARE ? PERCENT_WIDTH : 0);
    case COLUMN_COUNT:
        return MAX(width, NARROWEST_COUNT);
    case COLUMN_MS:
        return MAX(width, NARROWEST_TIME);
    case COLUMN_BAR:
        return drawing->width >= NARROW_SCREEN ? BAR_WIDTH : BAR_WIDTH / 2;
    case COLUMN_SERIES:
        return MAX(width,
                   (int)MIN(chart_at(drawing->rows, 0).series.count, (size_t)drawing->width / 7));
    case COLUMN_SPANS:
        return time_axis_for(scene, AXIS_OF_COLUMN, COLS).width;
    default:
        return column->traits & IS_SHORT ? SHORT_WIDTH * (drawing->width >= WIDE_SCREEN ? 2 : 1)
                                         : width;
    }
}

/*
 * Figures are never cut. The widest text is, until what flows has nearly half the rest, or a third
 * if the row's name does not flow. Returns whether the columns had ample room.
 */
static bool fit_widths(struct drawing *drawing, const struct table_widths *seen)
{
    int room = drawing->width - 1, text = 0, *widths = drawing->widths;
    size_t last_text = SIZE_MAX;
    int kept = 11; /* twentieths of the room */
    for (size_t at = 0; at < drawing->first_flowing; at++) {
        const struct column *column = drawing->columns[at];
        widths[at] = wanted_width(drawing, column, seen->of_column[drawing->index[at]]);
        room -= 1 + (column_is_numeric(column->type) ? widths[at] : 0);
        if (column_is_numeric(column->type)) {
            room -= column->traits & HAS_FOLD_MARK ? MARK_WIDTH : 0;
        } else {
            text += widths[at];
            last_text = at;
            kept = column->traits & IS_NAME && !(column->traits & NEEDS_ROOM) ? 14 : kept;
        }
    }
    bool has_flow = drawing->first_flowing < drawing->count;
    bool is_ample = room - text >= MIN(seen->of_flow, AMPLE_FLOW);
    int allowed = MAX(has_flow ? MAX(room * kept / 20, room - seen->of_flow) : room, 0);
    if (!has_flow && last_text != SIZE_MAX && text < allowed)
        widths[last_text] += allowed - text;
    for (; text > allowed; text--) {
        size_t widest = last_text;
        for (size_t at = 0; at < last_text; at++)
            if (!column_is_numeric(drawing->columns[at]->type) && widths[at] > widths[widest])
                widest = at;
        widths[widest]--;
    }
    return is_ample;
}

/* Columns that scroll keep their widths, and those that do not fit are left out. */
static void fit_scrolling(struct drawing *drawing, struct table_widths *seen)
{
    int room = drawing->width - 2, whole = 0;
    size_t at = 0;
    for (size_t i = 0; i < drawing->count; i++) {
        drawing->widths[i] =
            wanted_width(drawing, drawing->columns[i], seen->of_column[drawing->index[i]]);
        whole += drawing->widths[i] + 1;
    }
    for (; at < drawing->count; room -= drawing->widths[at++] + 1) {
        int *width = &drawing->widths[at];
        if (!column_is_numeric(drawing->columns[at]->type) && whole > drawing->width - 2)
            *width = MIN(*width, MAX(MIN(drawing->width / 2, room - 1), SHORTEST_TAIL));
        if (*width >= room && at > 1)
            break;
    }
    seen->has_more = at < drawing->count;
    drawing->count = drawing->first_flowing = at;
}

static bool shows_sorted_field(const struct drawing *drawing)
{
    for (size_t at = 0; at < drawing->count; at++)
        if (drawing->columns[at]->field == drawing->rows->table->sorted_field)
            return true;
    return drawing->rows->table->sorted_field == NONE;
}

/* New rows are first shown scrolled to the column that they are sorted by. */
static void lay_out(struct drawing *drawing, struct table_widths *seen, int height)
{
    bool is_new = !seen->has_sample, scrolls = table_columns_with(drawing->rows->table, SCROLLS);
    choose_columns(drawing, 0, 0);
    measure(drawing, seen, height);
    if (!scrolls && !fit_widths(drawing, seen)) {
        choose_columns(drawing, 0, GIVES_WAY);
        fit_widths(drawing, seen);
    }
    for (size_t tried = 0; scrolls; seen->scrolled = tried++) {
        choose_columns(drawing, seen->scrolled, 0);
        fit_scrolling(drawing, seen);
        if (!is_new || shows_sorted_field(drawing) || tried == MOST_COLUMNS)
            break;
    }
}

static enum style style_of_tone(enum tone tone)
{
    static const enum style styles[] = {
        [TONE_PLAIN] = STYLE_PLAIN,   [TONE_FAINT] = STYLE_FAINT, [TONE_STRONG] = STYLE_STRONG,
        [TONE_ACCENT] = STYLE_ACCENT, [TONE_WARNING] = STYLE_HOT, [TONE_BAD] = STYLE_BAD,
    };
    return styles[tone];
}

static enum style text_style_of(const struct drawing *drawing, const struct cell *cell,
                                uint64_t place)
{
    const struct view_context *context = drawing->context;
    uint32_t node = cell->frame ? table_rows_node(drawing->rows, place) : 0;
    if (node ? search_hits_frame(context->search, context->scene->tree->frame[node])
             : cell_is_found(cell, &context->search->patterns))
        return STYLE_MATCH;
    return cell->frame && cell->tone == TONE_PLAIN ? rows_frame_style(cell->frame)
                                                   : style_of_tone(cell->tone);
}

static void put_marked(struct line *line, enum style style, const char *text,
                       const struct cell *cell)
{
    size_t at = 0, size = strlen(text);
    for (size_t i = 0; i < 2 * cell->mark_count && cell->marks[i] <= size; at = cell->marks[i++])
        line_put_part(line, i % 2 ? STYLE_MATCH : style, bytes_of(text + at, cell->marks[i] - at));
    line_put(line, style, text + at);
}

/* What is shown may say more than the value, which then stands in where room is short. */
static void put_text(struct line *line, enum style style, const char *text, const struct cell *cell)
{
    if (cell->text && strlen(cell->text) < strlen(text) && *cell->text && !cell->keeps_end &&
        shown_width(line->look, text) > line_room(line))
        text = cell->text;
    if (cell->keeps_end)
        line_put_tail(line, style, text);
    else
        put_marked(line, style, text, cell);
}

static void put_cell(struct drawing *drawing, struct line *line, const struct cell *cell, size_t at,
                     uint64_t place)
{
    enum style style = text_style_of(drawing, cell, place);
    if (cell->guide)
        line_put(line, STYLE_HOT, cell->guide);
    if (cell->frame)
        (at + 1 < drawing->count ? line_method : line_name)(line, style, cell->frame,
                                                            drawing->context->display->names);
    else
        put_text(line, style, text_of(drawing, cell, at), cell);
}

static void put_spans(const struct drawing *drawing, struct line *line, const struct cell *cell,
                      struct spans spans)
{
    struct time_axis axis = time_axis_for(drawing->context->scene, AXIS_OF_COLUMN, COLS);
    struct strip strip = strip_along(axis);
    line_fill(line, STYLE_PLAIN, " ", axis.left);
    strip_add_spans(&strip, spans);
    line->is_selected = false;
    for (int i = 0; i < strip.count; i++)
        line_put(line, cell->tone == TONE_FAINT ? STYLE_FAINT : STYLE_ACCENT,
                 strip_glyph(&strip, line->look, i, 1));
}

static void put_sparkline(struct drawing *drawing, struct line *line, int width, uint64_t place)
{
    struct line field = line_field(line, width);
    buffer_truncate(&drawing->text, 0);
    series_add_sparkline(&drawing->text, chart_at(drawing->rows, place).series, (size_t)width,
                         line->look->glyphs->are_ascii);
    field.is_selected = false;
    line_put(&field, STYLE_ACCENT, buffer_text(&drawing->text));
}

static void put_aligned(struct drawing *drawing, struct line *line, size_t at, uint64_t row,
                        struct arena *arena)
{
    const struct column *column = drawing->columns[at];
    uint64_t place = place_in_list(drawing->list, row);
    struct cell cell = table_rows_cell(drawing->rows, place, drawing->index[at], arena);
    int width = drawing->widths[at];
    struct line field = column_is_numeric(column->type) ? *line : line_field(line, width);
    if (column->traits & HAS_FOLD_MARK && drawing->list->foldout)
        list_put_marker(drawing->list, column_is_numeric(column->type) ? line : &field, row);

    if (!column_is_numeric(column->type))
        put_cell(drawing, &field, &cell, at, place);
    else if (column->type == COLUMN_BAR)
        line_bar(line, STYLE_HOT, width, cell.number / drawing->rows->table->largest);
    else if (column->type == COLUMN_SERIES)
        put_sparkline(drawing, line, width, place);
    else if (column->type == COLUMN_SPANS)
        put_spans(drawing, line, &cell, table_rows_spans(drawing->rows, place, arena));
    else
        line_figure(line,
                    column->type == COLUMN_DELTA
                        ? rows_change_style(drawing->context->scene, cell.number)
                        : text_style_of(drawing, &cell, place),
                    width, text_of(drawing, &cell, at));
}

static void put_joint(struct line *line, const struct column *column, bool is_first)
{
    if (column->traits & AFTER_ARROW)
        line_format(line, STYLE_FAINT, "%s%s ", is_first ? "" : " ", line->look->glyphs->arrow);
    else if (!is_first)
        line_fill(line, STYLE_PLAIN, " ", line->column + GAP_WIDTH);
}

/* Returns the least that the cell needs, with its arrow; see put_text(). */
static int room_after_arrow(struct drawing *drawing, const struct cell *cell, size_t at)
{
    int width = width_of(drawing, cell, at);
    if (cell->text && !cell->frame)
        width = MIN(width, shown_width(drawing->context->look, cell->text));
    return width ? width + ARROW_WIDTH : 0;
}

static void put_flowing(struct drawing *drawing, struct line *line, uint64_t row,
                        struct arena *arena)
{
    uint64_t place = place_in_list(drawing->list, row);
    struct cell cells[MOST_COLUMNS];
    bool is_first = true;
    for (size_t at = drawing->first_flowing; at < drawing->count; at++)
        cells[at] = table_rows_cell(drawing->rows, place, drawing->index[at], arena);
    for (size_t at = drawing->first_flowing; at < drawing->count; at++) {
        bool is_last = !is_first && is_tail(drawing, at);
        if (drawing->columns[at]->traits & HAS_FOLD_MARK && drawing->list->foldout)
            list_put_marker(drawing->list, line, row);
        if (!*text_of(drawing, &cells[at], at) || (is_last && line_room(line) <= SHORTEST_TAIL))
            continue;
        put_joint(line, drawing->columns[at], is_first);
        is_first = false;

        struct line part = *line;
        /* A long tail stays out of the cursor's bar, or each move would send it twice more. */
        part.is_selected &= !is_last || drawing->width < WIDE_SCREEN;
        if (at + 1 < drawing->count && drawing->columns[at + 1]->traits & AFTER_ARROW)
            part.end -= MIN(room_after_arrow(drawing, &cells[at + 1], at + 1), line_room(line) / 2);
        put_cell(drawing, &part, &cells[at], at, place);
        line->column = part.is_selected == line->is_selected ? part.column : line->end;
    }
}

static void draw_row(void *context, struct line *line, uint64_t row)
{
    struct drawing *drawing = context;
    uint64_t place = place_in_list(drawing->list, row);
    struct arena arena = { 0 };
    if (!table_rows_has(drawing->rows, place))
        return;
    if (table_rows_is_member(drawing->rows, place))
        list_put_marker(drawing->list, line, row);
    else
        for (size_t at = 0; at < drawing->first_flowing; at++)
            put_aligned(drawing, line, at, row, &arena);
    put_flowing(drawing, line, row, &arena);
    arena_free(&arena);
}

static void draw_titles(const struct drawing *drawing, const struct table_widths *seen,
                        struct line *line)
{
    const struct table *table = drawing->rows->table;
    bool is_first = true;
    if (seen->has_more) {
        line_put_last(line, STYLE_STRONG, line->look->glyphs->off_right);
    } else if (table->counted && !table_columns_with(table, SCROLLS)) {
        line_put_last(line, STYLE_FAINT, " ");
        line_put_last(line, STYLE_FAINT, number_grouped((double)drawing->rows->count, 0).text);
        line_put_last(line, STYLE_FAINT, ": ");
        line_put_last(line, STYLE_FAINT, table->counted);
        line_put_last(line, STYLE_FAINT, " ");
    }
    line_put(line, seen->scrolled ? STYLE_STRONG : STYLE_PLAIN,
             seen->scrolled ? line->look->glyphs->off_left : " ");
    for (size_t at = 0; at < drawing->count; at++) {
        const struct column *column = drawing->columns[at];
        enum style style = column->field == table->sorted_field ? STYLE_MATCH : STYLE_FAINT;
        int indent = column->traits & HAS_FOLD_MARK && drawing->list->foldout ? MARK_WIDTH : 0;
        if (at >= drawing->first_flowing && *column->title &&
            (is_first || line_room(line) >= ARROW_WIDTH + (int)strlen(column->title))) {
            put_joint(line, column, is_first);
            line_format(line, style, "%*s%s", indent, "", column->title);
            is_first = false;
        } else if (at >= drawing->first_flowing || column->type == COLUMN_SPANS) {
            continue;
        } else if (column_is_numeric(column->type) && column->type != COLUMN_SERIES) {
            line_figure(line, style, indent + drawing->widths[at], column->title);
        } else {
            struct line field = line_field(line, drawing->widths[at]);
            line_format(&field, style, "%*s%s", indent, "", column->title);
        }
    }
}

void table_draw(const struct view_context *context, const struct table_rows *rows,
                struct list *list, struct table_widths *widths, struct area area)
{
    struct drawing drawing = { context, rows, .list = list, .width = area_width(area) };
    if (rows->table->type->chart) {
        struct chart chart = chart_at(rows, place_in_list(list, list->cursor));
        chart_draw(context->look, &area, &chart,
                   time_axis_for(context->scene, AXIS_OF_CHART, COLS));
    }
    struct line titles = line_from(context->look, &area);
    lay_out(&drawing, widths, area.height);
    draw_titles(&drawing, widths, &titles);
    list_draw(list, context->look, area, draw_row, &drawing);
    buffer_free(&drawing.text);
}

void table_describe(const struct table_rows *rows, uint64_t place, struct line *line)
{
    uint32_t columns = table_columns_with(rows->table, DESCRIBES);
    columns = columns ? columns : table_columns_with(rows->table, IS_NAME);
    struct arena arena = { 0 };
    struct cell cell = table_rows_cell(rows, place, (size_t)__builtin_ctz(columns), &arena);
    if (cell.kind == CELL_TEXT)
        put_text(line, cell.tone == TONE_WARNING ? STYLE_HOT : STYLE_ACCENT,
                 cell.shown && !cell.frame ? cell.shown : cell.text, &cell);
    if (table_columns_with(rows->table, SCROLLS))
        line_format(line, STYLE_FAINT, "  %s of %s  h/l more fields  > sort",
                    number_grouped((double)place + 1, 0).text,
                    number_grouped((double)rows->count, 0).text);
    arena_free(&arena);
}
