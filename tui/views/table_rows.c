#include "tui/views/table_rows.h"

#include "base/bisect.h"
#include "tables/compared.h"

enum { LONGEST_COPIED_TEXT = 2048, FIRST_BLOCK = 256, PLACES_PER_UPDATE = 4096 };

struct table_request table_request_for(const struct work *work)
{
    return (struct table_request){
        .document = work->document,
        .query = work->options->query,
        .display = work->options->display,
        .wprp = work->options->settings.wprp,
        .is_view = true,
    };
}

uint64_t table_rows_row(const struct table_rows *rows, uint64_t place)
{
    return rows->picked.count ? rows->picked.items[place] : place;
}

/* Returns the place of a row, or of the next one that has a place. */
static uint64_t place_of_row(const struct table_rows *rows, uint64_t row)
{
    if (rows->picked.count == 0)
        return MIN(row, rows->count);
    size_t place = 0;
    BISECT(place, rows->picked.count, at, rows->picked.items[at] < row);
    return place;
}

static uint32_t parent_of(const struct table *table, uint64_t row)
{
    return table->type->parent ? table->type->parent(table, row) : NONE;
}

struct picking {
    struct table_rows *rows;
    struct matcher matcher;
};

static bool pick_row(void *context, uint64_t row)
{
    struct picking *picking = context;
    struct table_rows *rows = picking->rows;
    const struct table *table = rows->table;
    struct cell cells[MOST_COLUMNS];
    struct arena arena = { 0 };
    table_read_row(table, row, table_columns_with(table, IS_NAME), cells, &arena);
    if (row_is_picked(&table->layout, cells, &picking->matcher))
        ARRAY_PUSH(rows->picked, row);
    arena_free(&arena);
    return true;
}

static bool pick_rows(struct table_rows *rows, const struct work *work)
{
    struct picking picking = { .rows = rows };
    bool ok =
        matcher_init(&picking.matcher, work->options->display.rows, PART_ANY_NAME, work->error) &&
        table_visit(rows->table, 0, (struct row_visitor){ pick_row, .context = &picking },
                    work->progress, work->error) &&
        matcher_ok(&picking.matcher, work->error);
    matcher_free(&picking.matcher);
    rows->count = rows->picked.count;
    return ok;
}

static bool has_place(const struct table_rows *rows, uint64_t row)
{
    uint64_t place = place_of_row(rows, row);
    return place < rows->count && table_rows_row(rows, place) == row;
}

/* A row hangs from the nearest row above it that --rows has kept. */
static void nest_rows(struct table_rows *rows)
{
    uint32_t *parents = allocate(rows->count + 1, sizeof *parents);
    parents[0] = NONE;
    for (uint64_t place = 0; place < rows->count; place++) {
        uint32_t parent = parent_of(rows->table, table_rows_row(rows, place));
        while (parent != NONE && !has_place(rows, parent))
            parent = parent_of(rows->table, parent);
        parents[place + 1] = parent == NONE ? 0 : (uint32_t)place_of_row(rows, parent) + 1;
    }
    foldout_of_parents(&rows->foldout, (uint32_t)rows->count + 1, parents);
    free(parents);
}

static bool list_keys(struct table_rows *rows, const struct work *work)
{
    for (uint64_t place = 0; place < rows->count; place++) {
        if (place % PLACES_PER_UPDATE == 0 && !progress_update(work->progress, place, work->error))
            return false;
        ARRAY_PUSH(rows->keys, table_row_key(rows->table, table_rows_row(rows, place)));
    }
    return true;
}

static struct viewed_stacks scene_stacks(const struct scene *scene)
{
    return (struct viewed_stacks){ scene->result, &scene->baseline, &scene->node_of_name };
}

/* A table that the baseline cannot have, for want of its events, stays as it is. */
static bool compare_with_baseline(struct table_rows *rows, const struct work *work)
{
    const struct table_type *type = rows->table->type;
    struct table_request request = rows->table->request;
    struct table *before;
    struct error failure = { 0 };
    if (!(request.document = work_open(work, work->options->settings.baseline)))
        return false;
    bool is_built = table_build(type, &request, &before, work->progress, &failure);
    if (is_built && table_can_be_compared(before)) {
        rows->table = table_compare(before, rows->table);
        return true;
    }
    table_free(before);
    if (is_built || failure.kind == ERROR_USAGE)
        return true;
    *work->error = failure;
    return false;
}

bool table_rows_make(struct table_rows *rows, const struct table_type *type,
                     const struct scene *scene, const struct work *work)
{
    struct table_request request = table_request_for(work);
    request.stacks = scene_stacks(scene);
    struct error failure = { 0 };
    bool is_built = table_build(type, &request, &rows->table, work->progress, &failure);
    if (is_built && work->options->settings.baseline && table_can_be_compared(rows->table) &&
        !compare_with_baseline(rows, work))
        return false;
    bool has_gone_rows = is_built && rows->table->type != type && rows->table->row_count > 0;
    rows->missing_reason =
        type->missing_reason && !has_gone_rows ? type->missing_reason(&request) : NULL;
    /* A command refuses a trace that it has no use for, where a view explains. */
    if (rows->missing_reason && (is_built || failure.kind == ERROR_USAGE))
        return true;
    if (!is_built) {
        *work->error = failure;
        return false;
    }

    rows->count = rows->table->row_count;
    if (request.display.rows.count > 0 && !pick_rows(rows, work))
        return false;
    if (type->parent)
        nest_rows(rows);
    return rows->table->is_scanned || (type->node && !type->details) || list_keys(rows, work);
}

uint64_t table_rows_find_key(const struct table_rows *rows, uint64_t key)
{
    if (rows->count > 0 && rows->table->is_scanned)
        return place_of_row(rows, rows->table->type->row_of_key(rows->table, key));
    for (uint64_t place = 0; place < rows->keys.count; place++)
        if (rows->keys.items[place] == key)
            return place;
    return NO_ROW;
}

/* A visit to the rows at the places from `place` up to `end`. */
struct place_visit {
    const struct table_rows *rows;
    uint64_t place, end;
    bool (*visit)(struct place_visit *visit, uint64_t row);
    void *context;
};

static bool visit_if_placed(void *context, uint64_t row)
{
    struct place_visit *visit = context;
    return row != table_rows_row(visit->rows, visit->place) ||
           (visit->visit(visit, row) && ++visit->place < visit->end);
}

static bool visit_places(struct place_visit visit, const struct work *work)
{
    return visit.place >= visit.end ||
           table_visit(visit.rows->table, table_rows_row(visit.rows, visit.place),
                       (struct row_visitor){ visit_if_placed, .context = &visit }, work->progress,
                       work->error);
}

static const char *copy_start(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, bytes_of(text, strnlen(text, LONGEST_COPIED_TEXT))) : NULL;
}

static struct cell copy_cell(struct arena *arena, struct cell cell)
{
    size_t *marks = arena_allocate(arena, 2 * cell.mark_count, sizeof *marks);
    for (size_t i = 0; i < 2 * cell.mark_count; i++)
        marks[i] = cell.marks[i];
    cell.marks = marks;
    cell.text = copy_start(arena, cell.text);
    cell.shown = copy_start(arena, cell.shown);
    cell.guide = copy_start(arena, cell.guide);
    cell.other_name = copy_start(arena, cell.other_name);
    cell.frame = NULL;
    return cell;
}

static bool copy_row(struct place_visit *visit, uint64_t row)
{
    const struct table *table = visit->rows->table;
    struct table_window *window = visit->context;
    struct arena *arena = &window->arena;
    struct cell *cells = arena_allocate(arena, table->layout.column_count, sizeof *cells);
    for (size_t i = 0; i < table->layout.column_count; i++)
        cells[i] = copy_cell(arena, table_cell(table, row, i, arena));
    struct spans spans =
        table->type->spans ? table->type->spans(table, row, arena) : (struct spans){ 0 };
    ARRAY_PUSH(window->rows, (struct window_row){ table_row_key(table, row), spans, cells });
    return true;
}

bool table_rows_read_window(const struct table_rows *rows, uint64_t place, uint64_t reach,
                            struct table_window *window, const struct work *work)
{
    window->first = place - MIN(place, reach);
    return visit_places((struct place_visit){ rows, window->first, MIN(place + reach, rows->count),
                                              copy_row, window },
                        work);
}

bool cell_is_found(const struct cell *cell, struct patterns *patterns)
{
    return cell->kind == CELL_TEXT &&
           (patterns_match(patterns, cell->text) || patterns_match(patterns, cell->shown) ||
            patterns_match(patterns, cell->other_name));
}

static bool row_matches(const struct table *table, uint64_t row, struct patterns *patterns)
{
    uint32_t group = table_row_traits(table, row) & ROW_IS_MEMBER ? parent_of(table, row) : NONE;
    struct arena arena = { 0 };
    bool is_found = false;
    for (size_t i = 0; !is_found && i < table->layout.column_count; i++) {
        const struct column *column = &table->layout.columns[i];
        if (!column->title || (column_is_numeric(column->type) && !(column->traits & SCROLLS)))
            continue;
        struct cell cell = table_cell(table, row, i, &arena);
        is_found = cell_is_found(&cell, patterns) &&
                   (group == NONE || table_cell(table, group, i, &arena).kind == CELL_NULL);
    }
    arena_free(&arena);
    return is_found;
}

bool table_rows_match(const struct table_rows *rows, uint64_t place, struct patterns *patterns)
{
    return row_matches(rows->table, table_rows_row(rows, place), patterns);
}

struct scanned_search {
    struct patterns patterns;
    bool wants_last;
    uint64_t found;
};

static bool try_row(struct place_visit *visit, uint64_t row)
{
    struct scanned_search *search = visit->context;
    if (row_matches(visit->rows->table, row, &search->patterns))
        search->found = visit->place;
    return search->found == NO_ROW || search->wants_last;
}

/* Rows can be read only forwards, so a search backwards reads ever larger blocks from the end. */
static bool search_between(const struct table_rows *rows, struct scanned_search *search,
                           uint64_t first, uint64_t end, const struct work *work)
{
    for (uint64_t size = FIRST_BLOCK; search->found == NO_ROW && first < end; size *= 2) {
        uint64_t start = search->wants_last ? end - MIN(size, end - first) : first;
        if (!visit_places((struct place_visit){ rows, start, end, try_row, search }, work))
            return false;
        end = start;
    }
    return true;
}

bool table_rows_search(const struct table_rows *rows, const char *pattern, int step,
                       uint64_t *place, const struct work *work)
{
    struct scanned_search search = { .wants_last = step < 0, .found = NO_ROW };
    uint64_t split = MIN(*place + (step > 0), rows->count);
    progress_begin(work->progress, "searching", rows->table->row_count);
    bool ok = patterns_add(&search.patterns, pattern, work->error) &&
              (step >= 0 || search_between(rows, &search, 0, split, work)) &&
              search_between(rows, &search, split, rows->count, work) &&
              (step < 0 || search_between(rows, &search, 0, split, work)) &&
              patterns_ok(&search.patterns, work->error);
    patterns_free(&search.patterns);
    *place = search.found;
    return ok;
}

void table_window_free(struct table_window *window)
{
    ARRAY_FREE(window->rows);
    arena_free(&window->arena);
}

void table_rows_free(struct table_rows *rows)
{
    table_free(rows->table);
    ARRAY_FREE(rows->picked);
    ARRAY_FREE(rows->keys);
    foldout_free(&rows->foldout);
    table_window_free(&rows->window);
}

bool table_rows_has(const struct table_rows *rows, uint64_t place)
{
    const struct table_window *window = &rows->window;
    return place < rows->count &&
           (!rows->table->is_scanned ||
            (place >= window->first && place - window->first < window->rows.count));
}

static const struct window_row *window_row(const struct table_rows *rows, uint64_t place)
{
    return &rows->window.rows.items[place - rows->window.first];
}

uint64_t table_rows_key(const struct table_rows *rows, uint64_t place)
{
    if (rows->table->is_scanned)
        return window_row(rows, place)->key;
    return rows->keys.count ? rows->keys.items[place] : 0;
}

struct cell table_rows_cell(const struct table_rows *rows, uint64_t place, size_t column,
                            struct arena *arena)
{
    return rows->table->is_scanned
               ? window_row(rows, place)->cells[column]
               : table_cell(rows->table, table_rows_row(rows, place), column, arena);
}

struct spans table_rows_spans(const struct table_rows *rows, uint64_t place, struct arena *arena)
{
    return rows->table->is_scanned
               ? window_row(rows, place)->spans
               : rows->table->type->spans(rows->table, table_rows_row(rows, place), arena);
}

uint32_t table_rows_node(const struct table_rows *rows, uint64_t place)
{
    const struct table *table = rows->table;
    return table->type->node ? table->type->node(table, table_rows_row(rows, place)) : 0;
}

bool table_rows_is_member(const struct table_rows *rows, uint64_t place)
{
    return !rows->table->is_scanned &&
           table_row_traits(rows->table, table_rows_row(rows, place)) & ROW_IS_MEMBER;
}
