#include "tables/table.h"

#include "base/number.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

extern const struct table_type top_table, callers_table, lines_table, frames_table, methods_table,
    exceptions_table, threads_table, waits_table, operations_table, events_table, regions_table,
    tags_table, wprp_table, gcs_table, counters_table, timeline_table;

/* Help, completions and the viewer's picker list the tables in this order. */
static const struct table_type *const types[] = {
    &top_table,        &callers_table, &frames_table, &methods_table,
    &exceptions_table, &threads_table, &waits_table,  &timeline_table,
    &operations_table, &lines_table,   &gcs_table,    &counters_table,
    &events_table,     &regions_table, &tags_table,   &wprp_table,
};

enum { ROWS_PER_UPDATE = 4096 };

const struct table_type *table_type_at(size_t index)
{
    return index < COUNT_OF(types) ? types[index] : NULL;
}

const struct table_type *table_type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i]->name, name) == 0)
            return types[i];
    return NULL;
}

bool choose_order(const struct display *display, const char *const *orders, unsigned *index,
                  struct error *error)
{
    unsigned count = 0;
    while (orders[count])
        count++;
    for (*index = 0; *index < count; ++*index)
        if (!display->by || strcmp(orders[*index], display->by) == 0)
            return true;

    struct buffer known = { 0 };
    for (unsigned i = 0; i < count; i++)
        buffer_format(&known, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", orders[i]);
    error_set(error, ERROR_USAGE, "--by: '%s' is not one of %s", display->by, buffer_text(&known));
    buffer_free(&known);
    return false;
}

/* All views share one --by, so a view passes over a value that is another's. */
static bool find_order(struct table *table, struct error *error)
{
    const char *const *orders = table->type->orders, *by = table->request.display.by;
    if (!table->request.is_view)
        return !orders[0] || choose_order(&table->request.display, orders, &table->order, error);
    for (unsigned i = 0; by && orders[i]; i++)
        if (strcmp(orders[i], by) == 0)
            table->order = i;
    return true;
}

bool table_build(const struct table_type *type, const struct table_request *request,
                 struct table **table, struct progress *progress, struct error *error)
{
    *table = allocate(1, sizeof **table);
    **table = (struct table){ .type = type,
                              .request = *request,
                              .state = allocate(1, type->state_size),
                              .layout = { .unit = "count", .live = request->is_followed },
                              .view_orders = type->orders,
                              .sorted_field = NONE };
    table_set_columns(*table, type->columns, type->column_count);
    return find_order(*table, error) && type->build(*table, progress, error);
}

void table_free(struct table *table)
{
    if (!table)
        return;
    if (table->type->release)
        table->type->release(table->state);
    free(table->state);
    warnings_free(&table->warnings);
    warnings_free(&table->blind_spots);
    arena_free(&table->arena);
    free(table);
}

bool table_visit(struct table *table, uint64_t first, struct row_visitor visitor,
                 struct progress *progress, struct error *error)
{
    if (table->is_scanned)
        return table->type->scan(table, first, visitor, progress, error);
    for (uint64_t row = first; row < table->row_count && visitor.visit(visitor.context, row); row++)
        if (row % ROWS_PER_UPDATE == 0 && !progress_update(progress, row, error))
            return false;
    return true;
}

struct cell table_cell(const struct table *table, uint64_t row, size_t column, struct arena *arena)
{
    const struct column *wanted = &table->layout.columns[column];
    if (wanted->traits & AS_SHARE)
        return cell_number(100 * table->type->cell(table, row, wanted->field, arena).number /
                           table->layout.total);
    return table->type->cell(table, row, wanted->field, arena);
}

void table_read_row(const struct table *table, uint64_t row, uint32_t wanted, struct cell *cells,
                    struct arena *arena)
{
    for (; wanted; wanted &= wanted - 1) {
        size_t column = (size_t)__builtin_ctz(wanted);
        if (column >= table->layout.column_count)
            break;
        cells[column] = table_cell(table, row, column, arena);
    }
}

uint32_t table_columns_with(const struct table *table, unsigned traits)
{
    uint32_t columns = 0;
    for (size_t i = 0; i < table->layout.column_count; i++)
        columns |= (uint32_t)((table->layout.columns[i].traits & traits) != 0) << i;
    return columns;
}

unsigned table_row_traits(const struct table *table, uint64_t row)
{
    return table->type->traits ? table->type->traits(table, row) : 0;
}

uint64_t table_row_key(const struct table *table, uint64_t row)
{
    return (table->type->key ? table->type->key : table_row_names)(table, row);
}

uint64_t table_row_names(const struct table *table, uint64_t row)
{
    struct arena arena = { 0 };
    uint64_t key = 0;
    for (size_t i = 0; i < table->layout.column_count; i++) {
        const char *name = table->layout.columns[i].traits & IS_NAME
                               ? table_cell(table, row, i, &arena).text
                               : NULL;
        if (name)
            key = hash_number(key) ^ bytes_hash(bytes_of_text(name));
    }
    arena_free(&arena);
    return key;
}

void table_set_columns(struct table *table, const struct column *columns, size_t count)
{
    struct column *kept = arena_allocate(&table->arena, count, sizeof *kept);
    table->layout.columns = kept;
    table->layout.column_count = 0;
    assert(count <= MOST_COLUMNS);
    for (size_t i = 0; i < count; i++)
        if (!(columns[i].traits & (table->request.is_view ? PRINTED_ONLY : VIEW_ONLY)))
            kept[table->layout.column_count++] = columns[i];
}

void table_drop_field(struct table *table, unsigned field)
{
    struct column *columns = (struct column *)table->layout.columns;
    size_t kept = 0;
    for (size_t i = 0; i < table->layout.column_count; i++)
        if (columns[i].field != field)
            columns[kept++] = columns[i];
    table->layout.column_count = kept;
}

void table_set_title(struct table *table, unsigned field, const char *title)
{
    struct column *columns = (struct column *)table->layout.columns;
    for (size_t i = 0; i < table->layout.column_count; i++)
        if (columns[i].field == field && columns[i].title)
            columns[i].title = title;
}

bool table_offer_change(struct table *table)
{
    const char **orders = arena_allocate(&table->arena, MOST_ORDERS + 2, sizeof *orders);
    const char *by = table->request.display.by;
    orders[0] = "delta";
    memcpy(orders + 1, table->type->orders, sizeof table->type->orders);
    orders[1] = orders[1] ? orders[1] : "usual";
    table->view_orders = orders;
    return !by || strcmp(by, orders[1 + table->order]) != 0;
}

void table_set_counts(struct table *table, double chosen, double all, const char *thing)
{
    table->layout.total = chosen;
    table->layout.gate_total = all;
    table->layout.heading = arena_format(
        &table->arena, "%s%s%s %s%s", chosen == all ? "" : number_grouped(chosen, 0).text,
        chosen == all ? "" : " of ", number_grouped(all, 0).text, thing, plural(all));
}

void table_note(struct table *table, const char *format, ...)
{
    struct buffer note = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&note, format, arguments);
    va_end(arguments);
    table->notes = texts_with(&table->arena, table->notes, buffer_text(&note));
    buffer_free(&note);
}

struct cell table_indent(const struct table *table, struct cell cell, uint32_t depth,
                         struct arena *arena)
{
    if (!table->request.is_view)
        cell.guide = arena_format(arena, "%*s", 2 * (int)depth, "");
    return cell;
}

/* The bounds are rounded outward to what the screen shows, and never equal. */
void drill_to_time(struct drill *drill, int64_t pid, struct span span)
{
    struct query_selection *selection = &drill->query->selection;
    drill->view = "tree";
    selection->start_ms = (struct optional){ true, floor(span.start_ms * 1000) / 1000 };
    selection->end_ms = (struct optional){ true, floor(span.stop_ms * 1000 + 1) / 1000 };
    selection->threads.count = selection->processes.count = 0;
    if (pid != NO_ID)
        selection->processes = texts_with(drill->arena, selection->processes,
                                          arena_format(drill->arena, "%" PRId64, pid));
}

void details_add(struct details *details, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vformat(&details->arena, format, arguments);
    va_end(arguments);
    ARRAY_PUSH(details->lines, (struct detail){ label ? arena_text(&details->arena, label) : NULL,
                                                text, .call = NONE });
}

void details_begin_stack(struct details *details, size_t frame_count)
{
    details_add(details, NULL, "%s",
                frame_count ? "Stack, innermost first" : "No stack was recorded");
}

void details_add_stack_frame(struct details *details, const struct frame *frame, uint32_t call)
{
    struct arena *arena = &details->arena;
    struct cell name = cell_frame(&(struct display){ .names = details->names }, *frame, arena);
    ARRAY_PUSH(details->lines,
               (struct detail){ NULL, name.shown, true,
                                details->source ? arena_text(arena, frame->name) : NULL, call });
}

void details_free(struct details *details)
{
    ARRAY_FREE(details->lines);
    arena_free(&details->arena);
}

struct cell_listing {
    const struct table *table;
    struct details *details;
};

static bool list_cells(void *context, uint64_t row)
{
    const struct cell_listing *listing = context;
    const struct table *table = listing->table;
    struct details *details = listing->details;
    struct buffer value = { 0 };
    size_t name = (size_t)__builtin_ctz(table_columns_with(table, IS_NAME));
    const char *heading = table_cell(table, row, name, &details->arena).text;

    details_add(details, NULL, "%s", heading ? heading : "");
    for (size_t i = 0; i < table->layout.column_count; i++) {
        const struct column *column = &table->layout.columns[i];
        struct cell cell = table_cell(table, row, i, &details->arena);
        if (!column->key || i == name || cell.kind == CELL_NULL)
            continue;
        buffer_truncate(&value, 0);
        if (column->type != COLUMN_JSON)
            cell.shown = NULL;
        cell_add_shown(&value, &cell, column->type);
        details_add(details, column->key, "%s", buffer_text(&value));
    }
    buffer_free(&value);
    return false;
}

bool table_list_cells(struct table *table, uint64_t row, struct details *details,
                      struct progress *progress, struct error *error)
{
    struct cell_listing listing = { table, details };
    return table_visit(table, row, (struct row_visitor){ list_cells, .context = &listing },
                       progress, error);
}
