#include "tables/compared.h"

#include "base/number.h"
#include "query/paths.h"

#include <math.h>

enum side { BEFORE, AFTER };

/* These fields follow those of any table. */
enum { FIELD_BEFORE = 1000, FIELD_CHANGE };

/* Where a row's sides are: each has a row of its table, or NONE. */
struct pair {
    uint32_t rows[2], parent;
    double values[2];
    uint64_t key;
};

struct comparison {
    struct table_type type;
    struct table *tables[2];
    struct column column; /* that is compared */
    ARRAY(struct pair) pairs;
};

static const struct column *compared_column(const struct table *table)
{
    uint32_t columns = table_columns_with(table, COMPARED | COMPARED_BY_KEY);
    return columns ? &table->layout.columns[__builtin_ctz(columns)] : NULL;
}

/* The other orders of a nested table split its rows by threads and instances, which never recur. */
bool table_can_be_compared(const struct table *table)
{
    return compared_column(table) && !table->is_scanned &&
           !(table->type->parent && table->order > 0) &&
           table->layout.column_count + 2 <= MOST_COLUMNS;
}

static double value_of(const struct comparison *comparison, const struct table *table, uint32_t row)
{
    struct arena arena = { 0 };
    struct cell cell = table->type->cell(table, row, comparison->column.field, &arena);
    arena_free(&arena);
    return cell.kind == CELL_NUMBER    ? cell.number
           : cell.kind == CELL_INTEGER ? (double)cell.integer
                                       : NAN;
}

/* Rows of one name under one parent pair off in their order. A group's members have no pairs. */
static void add_side(struct comparison *comparison, enum side side, struct map *pair_of_key)
{
    const struct table *table = comparison->tables[side];
    uint32_t *pair_of_row = allocate(table->row_count, sizeof *pair_of_row);
    struct map namesakes = { 0 };

    for (uint32_t row = 0; row < table->row_count; row++) {
        bool is_member = table_row_traits(table, row) & ROW_IS_MEMBER;
        if (is_member && side == BEFORE)
            continue;
        uint32_t above = table->type->parent ? table->type->parent(table, row) : NONE;
        uint32_t parent = above == NONE ? 0 : pair_of_row[above];
        uint64_t key = hash_number(comparison->pairs.items[parent].key) ^
                       (comparison->column.traits & COMPARED_BY_KEY ? table_row_key(table, row)
                                                                    : table_row_names(table, row));
        uint32_t earlier = map_get_or_put(&namesakes, key, 0);
        map_put(&namesakes, key, earlier + 1);
        key += hash_number(earlier);

        uint32_t pair = map_get_or_put(pair_of_key, key, (uint32_t)comparison->pairs.count);
        if (pair == comparison->pairs.count)
            ARRAY_PUSH(comparison->pairs,
                       (struct pair){ { NONE, NONE }, parent, { is_member ? NAN : 0, 0 }, key });
        comparison->pairs.items[pair].rows[side] = row;
        comparison->pairs.items[pair].values[side] = value_of(comparison, table, row);
        pair_of_row[row] = pair;
    }
    map_free(&namesakes);
    free(pair_of_row);
}

static double change_of(const struct pair *pair)
{
    return pair->values[AFTER] - pair->values[BEFORE];
}

struct ranked_pair {
    double size;
    uint32_t pair;
};

static int largest_first(const void *first, const void *second)
{
    const struct ranked_pair *a = first, *b = second;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->pair, b->pair);
}

/* Puts the pairs in pre-order, and drops the first, which only stood for the parent of the rest. */
static void order_pairs(struct comparison *comparison, bool by_change)
{
    uint32_t count = (uint32_t)comparison->pairs.count;
    struct pair *pairs = comparison->pairs.items, *ordered = allocate(count, sizeof *ordered);
    struct ranked_pair *ranked = allocate(count, sizeof *ranked);
    double *ranks = allocate(count, sizeof *ranks);
    struct paths paths = paths_new(0);

    for (uint32_t i = 1; i < count; i++) {
        paths_child(&paths, pairs[i].parent, i);
        ranked[i] = (struct ranked_pair){ by_change ? fmax(fabs(change_of(&pairs[i])), 0) : 0, i };
    }
    sort_items(ranked, count, sizeof *ranked, largest_first);
    for (uint32_t i = 0; i < count; i++)
        ranks[ranked[i].pair] = count - i;
    /* No two ranks are equal, so no names are needed. */
    uint32_t *number = paths_number(&paths, NULL, ranks, NULL, NULL);
    for (uint32_t i = 1; i < count; i++) {
        ordered[number[i] - 1] = pairs[i];
        ordered[number[i] - 1].parent = pairs[i].parent ? number[pairs[i].parent] - 1 : NONE;
    }
    memcpy(pairs, ordered, --comparison->pairs.count * sizeof *pairs);
    paths_free(&paths);
    free(number);
    free(ranks);
    free(ranked);
    free(ordered);
}

static const struct pair *pair_at(const struct table *table, uint64_t row)
{
    return &((const struct comparison *)table->state)->pairs.items[row];
}

static bool is_gone(const struct table *table, uint64_t row)
{
    return pair_at(table, row)->rows[AFTER] == NONE;
}

/* Returns the table that has the row, the later one if both do, and makes `*row` that table's. */
static struct table *owner_of(const struct table *table, uint64_t *row)
{
    enum side side = is_gone(table, *row) ? BEFORE : AFTER;
    *row = pair_at(table, *row)->rows[side];
    return ((const struct comparison *)table->state)->tables[side];
}

/* The view would round a change like a weight of its stacks, which a time or a count is not. */
static struct cell change_cell(const struct column *column, double change, struct arena *arena)
{
    struct cell cell = cell_number(change);

    if (isnan(change) || column->type == COLUMN_WEIGHT)
        return cell;
    int decimals = change == floor(change) ? 0 : fabs(change) < 1 ? 3 : 1;
    struct number_text size = number_grouped(fabs(change), decimals);
    cell.shown = strpbrk(size.text, "123456789")
                     ? arena_format(arena, "%c%s", change > 0 ? '+' : '-', size.text)
                     : "0";
    return cell;
}

static bool is_figure(const struct table *table, unsigned field)
{
    for (size_t i = 0; i < table->layout.column_count; i++)
        if (table->layout.columns[i].field == field)
            return column_is_numeric(table->layout.columns[i].type) ||
                   table->layout.columns[i].traits & AS_SHARE;
    return false;
}

static struct cell cell(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena)
{
    const struct comparison *comparison = table->state;
    const struct pair *pair = pair_at(table, row);
    const struct table *before = comparison->tables[BEFORE];
    bool has_gone = is_gone(table, row);

    if (field == FIELD_BEFORE)
        return pair->rows[BEFORE] == NONE ? (struct cell){ 0 }
                                          : before->type->cell(before, pair->rows[BEFORE],
                                                               comparison->column.field, arena);
    if (field == FIELD_CHANGE)
        return change_cell(&comparison->column, change_of(pair), arena);
    if (has_gone && is_figure(table, field))
        return (struct cell){ 0 };
    const struct table *owner = owner_of(table, &row);
    struct cell own = owner->type->cell(owner, row, field, arena);
    return has_gone ? cell_in(own, TONE_FAINT) : own;
}

static uint32_t parent(const struct table *table, uint64_t row)
{
    return pair_at(table, row)->parent;
}

static uint64_t key(const struct table *table, uint64_t row)
{
    const struct table *owner = owner_of(table, &row);
    return table_row_key(owner, row);
}

static unsigned traits(const struct table *table, uint64_t row)
{
    const struct table *owner = owner_of(table, &row);
    return table_row_traits(owner, row);
}

static uint32_t node(const struct table *table, uint64_t row)
{
    const struct table *owner = owner_of(table, &row);
    return owner->type->node(owner, row);
}

/* The baseline's times are not those of the axis. */
static struct spans spans(const struct table *table, uint64_t row, struct arena *arena)
{
    if (is_gone(table, row))
        return (struct spans){ 0 };
    const struct table *owner = owner_of(table, &row);
    return owner->type->spans(owner, row, arena);
}

static struct chart chart(const struct table *table, uint64_t row)
{
    const struct table *owner = owner_of(table, &row);
    return owner->type->chart(owner, row);
}

static bool refuse_if_gone(const struct table *table, uint64_t row, struct drill *drill)
{
    if (is_gone(table, row))
        drill->refusal = "Only the baseline has this row; d shows what it was.";
    return is_gone(table, row);
}

static bool drill(const struct table *table, uint64_t row, struct drill *drill)
{
    if (refuse_if_gone(table, row, drill))
        return true;
    const struct table *owner = owner_of(table, &row);
    return owner->type->drill(owner, row, drill);
}

static bool drill_ender(const struct table *table, uint64_t row, struct drill *drill)
{
    if (refuse_if_gone(table, row, drill))
        return true;
    const struct table *owner = owner_of(table, &row);
    return owner->type->drill_ender(owner, row, drill);
}

static bool details(struct table *table, uint64_t row, struct details *details,
                    struct progress *progress, struct error *error)
{
    if (is_gone(table, row))
        details_add(details, NULL, "Only in the baseline");
    struct table *owner = owner_of(table, &row);
    return (owner->type->details ? owner->type->details : table_list_cells)(owner, row, details,
                                                                            progress, error);
}

static void release(void *state)
{
    struct comparison *comparison = state;
    table_free(comparison->tables[BEFORE]);
    table_free(comparison->tables[AFTER]);
    ARRAY_FREE(comparison->pairs);
}

static struct table_type type_like(const struct table_type *own)
{
    struct table_type type = *own;
    type.cell = cell;
    type.key = key;
    type.traits = traits;
    type.release = release;
    type.parent = own->parent ? parent : NULL;
    type.node = own->node ? node : NULL;
    type.spans = own->spans ? spans : NULL;
    type.chart = own->chart ? chart : NULL;
    type.drill = own->drill ? drill : NULL;
    type.drill_ender = own->drill_ender ? drill_ender : NULL;
    type.details = own->details || !own->node ? details : NULL;
    return type;
}

/* Before and Change follow the column that is compared. The other figures give way to them. */
static void add_columns(struct table *table, const struct table *after)
{
    const struct column *compared = compared_column(after);
    struct column columns[MOST_COLUMNS];
    size_t count = 0;

    for (size_t i = 0; i < after->layout.column_count; i++) {
        const struct column *column = &after->layout.columns[i];
        columns[count++] = *column;
        if (column != compared) {
            columns[count - 1].traits |= column_is_numeric(column->type) ? NEEDS_WIDTH : 0;
            continue;
        }
        columns[count - 1].traits &= ~(unsigned)NEEDS_ROOM;
        columns[count++] =
            (struct column){ NULL, "Before", column->type, FIELD_BEFORE, NEEDS_ROOM };
        columns[count++] = (struct column){ NULL, "Change", COLUMN_DELTA, FIELD_CHANGE, 0 };
    }
    table_set_columns(table, columns, count);
}

struct table *table_compare(struct table *before, struct table *after)
{
    struct comparison *comparison = allocate(1, sizeof *comparison);
    struct table *table = allocate(1, sizeof *table);
    struct map pair_of_key = { 0 };

    *comparison = (struct comparison){ type_like(after->type),
                                       { before, after },
                                       .column = *compared_column(after) };
    *table = *after;
    table->type = &comparison->type;
    table->state = comparison;
    table->arena = (struct arena){ 0 };
    after->warnings = after->blind_spots = (struct warnings){ 0 };
    add_columns(table, after);
    bool by_change = table_offer_change(table);
    table->sorted_field = by_change ? FIELD_CHANGE : after->sorted_field;

    ARRAY_PUSH(comparison->pairs, (struct pair){ 0 });
    add_side(comparison, AFTER, &pair_of_key);
    add_side(comparison, BEFORE, &pair_of_key);
    map_free(&pair_of_key);
    order_pairs(comparison, by_change);
    table->row_count = comparison->pairs.count;
    return table;
}
