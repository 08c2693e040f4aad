#include "tui/widgets/list.h"

/* A longer cursor bar would only add to what every move sends. */
enum { CURSOR_BAR_WIDTH = 80 };
/* A cursor is placed so much lower if that shows the first row, which often names the process. */
enum { ROWS_TO_STRETCH = 2 };

static uint64_t first_row(const struct list *list)
{
    return list->foldout ? foldout_first(list->foldout) : 0;
}

uint64_t list_neighbour(const struct list *list, uint64_t row, int step)
{
    if (list->foldout)
        return step > 0 ? foldout_next(list->foldout, row) : foldout_previous(list->foldout, row);
    if (step > 0)
        return row + 1 < list->count ? row + 1 : NO_ROW;
    return row > 0 ? row - 1 : NO_ROW;
}

/* Moves `row` as far as it goes, and returns how far that was. */
static int walk(const struct list *list, uint64_t *row, int rows)
{
    int step = rows > 0 ? 1 : -1, done = 0;
    for (; done != rows; done += step) {
        uint64_t next = list_neighbour(list, *row, step);
        if (next == NO_ROW)
            break;
        *row = next;
    }
    return done;
}

void list_set_count(struct list *list, uint64_t count)
{
    list->foldout = NULL;
    list->count = count;
    list->cursor = count ? MIN(list->cursor, count - 1) : 0;
}

void list_set_foldout(struct list *list, struct foldout *foldout)
{
    list->foldout = foldout;
    list->count = foldout->count - 1;
    list->cursor = foldout_first(foldout);
}

bool list_is_empty(const struct list *list)
{
    return list->count == 0;
}

void list_place(struct list *list, uint64_t row, bool in_place)
{
    if (list->foldout && !foldout_pool(list->foldout, row))
        foldout_reveal(list->foldout, row_node(row));
    list->cursor = row;
    if (in_place)
        return;
    /* What leads to a row says more than what follows it, so leave most of the room above. */
    int usual = MAX(LINES * 3 / 5 - 4, 0),
        above = -walk(list, &row, -(usual + ROWS_TO_STRETCH + 1));
    list->offset = above <= usual + ROWS_TO_STRETCH ? MAX(above, usual) : usual;
}

void list_jump(struct list *list, uint64_t row)
{
    uint64_t shown = list->cursor;
    list_place(list, row, true);
    walk(list, &shown, -list->offset);
    int offset = 0;
    while (offset < list->area.height && shown != row && walk(list, &shown, 1))
        offset++;
    list->offset = offset;
    list_place(list, row, shown == row && offset < list->area.height);
}

static void list_move(struct list *list, int rows)
{
    int moved = list_is_empty(list) ? 0 : walk(list, &list->cursor, rows);
    list->offset = MAX(list->offset + moved, 0);
}

static bool move_cursor(struct list *list, enum action action)
{
    int page = MAX(list->area.height - 1, 2);
    switch (action) {
    case ACTION_DOWN:
    case ACTION_UP:
        list_move(list, action == ACTION_DOWN ? 1 : -1);
        return true;
    case ACTION_PAGE_DOWN:
    case ACTION_PAGE_UP:
        walk(list, &list->cursor, action == ACTION_PAGE_DOWN ? page : -page);
        return true;
    case ACTION_HALF_DOWN:
    case ACTION_HALF_UP:
        walk(list, &list->cursor, action == ACTION_HALF_DOWN ? page / 2 : -page / 2);
        return true;
    case ACTION_FIRST:
        list->cursor = first_row(list);
        return true;
    case ACTION_LAST:
        list->cursor = list->foldout ? foldout_last(list->foldout) : list->count - 1;
        return true;
    case ACTION_NEXT_SIBLING:
    case ACTION_PREVIOUS_SIBLING:
        if (!list->foldout)
            list_move(list, action == ACTION_NEXT_SIBLING ? 1 : -1);
        return !list->foldout;
    default:
        return false;
    }
}

static void jump_if_any(struct list *list, uint64_t row)
{
    if (row != NO_ROW)
        list_jump(list, row);
}

static void open_or_enter(struct list *list, bool may_close)
{
    struct foldout *foldout = list->foldout;
    uint32_t node = row_node(list->cursor);
    if (foldout_pool(foldout, list->cursor))
        foldout_fold(foldout, foldout->parent[node], FOLD_OPEN_POOL);
    else if (may_close && foldout_run(foldout, list->cursor))
        foldout_open_run(foldout, list->cursor);
    else if (!foldout_has_children(foldout, node))
        return;
    else if (!foldout_is_open(foldout, node))
        foldout_fold(foldout, node, FOLD_OPEN);
    else if (may_close)
        foldout_fold(foldout, node, FOLD_CLOSE);
    else
        list_move(list, 1);
}

static bool fold(struct list *list, enum action action)
{
    struct foldout *foldout = list->foldout;
    uint32_t node = row_node(list->cursor);
    bool is_pool = foldout_pool(foldout, list->cursor) != NULL;
    switch (action) {
    case ACTION_RIGHT:
    case ACTION_TOGGLE:
    case ACTION_ENTER:
        open_or_enter(list, action != ACTION_RIGHT);
        break;
    case ACTION_LEFT:
        if (!is_pool && foldout_has_children(foldout, node) && foldout_is_open(foldout, node))
            foldout_fold(foldout, node, FOLD_CLOSE);
        else if (foldout->parent[node] != 0)
            list_jump(list, foldout_row_showing(foldout, foldout->parent[node]));
        break;
    case ACTION_EXPAND:
    case ACTION_COLLAPSE:
        foldout_fold(foldout, is_pool ? foldout->parent[node] : node,
                     action == ACTION_EXPAND ? FOLD_OPEN_ALL : FOLD_CLOSE_ALL);
        break;
    case ACTION_EXPAND_ALL:
    case ACTION_COLLAPSE_ALL:
        foldout_fold(foldout, 0, action == ACTION_EXPAND_ALL ? FOLD_OPEN_ALL : FOLD_CLOSE_ALL);
        break;
    case ACTION_NEXT_SIBLING:
        jump_if_any(list, foldout_next_sibling(foldout, list->cursor));
        break;
    case ACTION_PREVIOUS_SIBLING:
        jump_if_any(list, foldout_previous_sibling(foldout, list->cursor));
        break;
    default:
        return false;
    }
    list->cursor = foldout_row_showing(foldout, row_node(list->cursor));
    return true;
}

bool list_act(struct list *list, enum action action)
{
    return !list_is_empty(list) &&
           (move_cursor(list, action) || (list->foldout && fold(list, action)));
}

bool list_click(struct list *list, int screen_row)
{
    int offset = screen_row - list->area.top;
    if (list_is_empty(list) || offset < 0 || offset >= list->area.height)
        return false;
    bool was_there = offset == list->offset;
    list_move(list, offset - list->offset);
    return was_there;
}

bool list_find(struct list *list, int step, row_test *test, void *context)
{
    uint64_t first = list->foldout ? 1 : 0;
    uint64_t at = list->foldout ? row_node(list->cursor) - first : list->cursor;
    for (uint64_t tried = 0; tried < list->count; tried++) {
        if (step < 0)
            at = (at ? at : list->count) - 1;
        else if (step > 0 || tried > 0)
            at = at + 1 < list->count ? at + 1 : 0;
        if (test(context, first + at)) {
            list_jump(list, first + at);
            return true;
        }
    }
    return false;
}

uint64_t list_scroll(struct list *list, int height)
{
    int margin = MIN(2, (height - 1) / 4);
    int offset = MIN(MAX(list->offset, margin), height - 1 - margin);
    uint64_t bottom = list->cursor, top = list->cursor;
    int below = walk(list, &bottom, height - 1 - offset);
    list->offset = -walk(list, &top, -(height - 1 - below));
    return top;
}

void list_draw(struct list *list, const struct look *look, struct area area,
               draw_row_function *draw_row, void *context)
{
    list->area = area;
    if (list_is_empty(list) || area.height <= 0)
        return;
    uint64_t row = list_scroll(list, area.height);
    list->shows_first = row == first_row(list);
    for (; row != NO_ROW && area.height > 0; row = list_neighbour(list, row, 1)) {
        struct line line = line_from(look, &area);
        line.is_selected = row == list->cursor;
        line_put(&line, STYLE_PLAIN, " ");
        draw_row(context, &line, row);
        if (line.is_selected)
            line_fill(&line, STYLE_PLAIN, " ", CURSOR_BAR_WIDTH);
    }
}

void list_put_marker(struct list *list, struct line *line, uint64_t row)
{
    const struct glyphs *glyphs = line->look->glyphs;
    struct foldout *foldout = list->foldout;
    uint32_t node = row_node(row);
    foldout_trace(foldout, node);
    size_t indent = MIN(2 * (foldout->trail.count - 1), (size_t)MAX(line_room(line), 0) / 2);
    line_fill(line, STYLE_PLAIN, " ", line->column + (int)indent);
    if (foldout_has_children(foldout, node))
        line_format(line, STYLE_ACCENT, "%s ",
                    foldout_is_open(foldout, node) ? glyphs->open : glyphs->closed);
    else
        line_put(line, STYLE_PLAIN, "  ");
}
