/* `top`: weight by name. */
#include "query/cpu_share.h"
#include "tables/stack_rows.h"

#include <math.h>

enum { BY_CHANGE = TOP_BY_NAME + 1 };
enum { NAME, SELF, TOTAL, CHANGE, ON_CPU, UNKNOWN, CPU_PERCENT, BAR };

static const struct column columns[] = {
    { "name", NULL, COLUMN_TEXT, NAME, IS_NAME },
    { NULL, "Self%", COLUMN_PERCENT, SELF, AS_SHARE },
    { "self", "Self", COLUMN_WEIGHT, SELF, 0 },
    { NULL, "Change", COLUMN_DELTA, CHANGE, VIEW_ONLY },
    { NULL, "Total%", COLUMN_PERCENT, TOTAL, AS_SHARE },
    { "total", "Total", COLUMN_WEIGHT, TOTAL, NEEDS_ROOM },
    { "on_cpu", NULL, COLUMN_WEIGHT, ON_CPU, 0 },
    { "unknown", NULL, COLUMN_WEIGHT, UNKNOWN, 0 },
    { NULL, "CPU%", COLUMN_PERCENT, CPU_PERCENT, NEEDS_ROOM },
    { NULL, "", COLUMN_BAR, BAR, VIEW_ONLY },
    { NULL, "Name", COLUMN_TEXT, NAME, 0 },
};

struct names {
    struct result *own_result;
    const struct tree *tree;
    struct top own_top;
    const struct top_row *rows;
};

static double ranked_weight(const struct table *table, const struct top_row *row)
{
    return table->order == TOP_BY_TOTAL ? row->total : row->self;
}

static double change_of(const struct table *table, const struct top_row *row)
{
    return row->node ? table_change(table, row->frame, ranked_weight(table, row),
                                    table->order == TOP_BY_TOTAL)
                     : NAN;
}

struct changed_row {
    struct top_row row;
    double size;
};

static int compare_changes(const void *first, const void *second)
{
    const struct changed_row *a = first, *b = second;
    return a->size != b->size ? COMPARE(b->size, a->size) : strcmp(a->row.name, b->row.name);
}

static void sort_by_change(const struct table *table, struct top *top)
{
    struct changed_row *rows = allocate(top->rows.count, sizeof *rows);
    for (size_t i = 0; i < top->rows.count; i++)
        rows[i] = (struct changed_row){ top->rows.items[i],
                                        fmax(fabs(change_of(table, &top->rows.items[i])), -1) };
    sort_items(rows, top->rows.count, sizeof *rows, compare_changes);
    for (size_t i = 0; i < top->rows.count; i++)
        top->rows.items[i] = rows[i].row;
    free(rows);
}

static const struct top *rank(struct table *table, const struct result *result)
{
    struct top *top = &((struct names *)table->state)->own_top;
    if (!table->request.is_view)
        *top = top_of(&result->tree);
    else if (table->order == TOP_BY_SELF)
        return &result->top;
    for (size_t i = 0; i < result->top.rows.count; i++)
        ARRAY_PUSH(top->rows, result->top.rows.items[i]);
    if (table->order == BY_CHANGE)
        sort_by_change(table, top);
    else if (table->order != TOP_BY_SELF)
        top_sort(top, (enum top_order)table->order);
    return top;
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct names *names = table->state;
    const struct result *result = table_stacks(table, &names->own_result, progress, error);
    if (!result)
        return false;
    const struct top *top = rank(table, result);
    names->tree = &result->tree;
    names->rows = top->rows.items;
    table->row_count = top->rows.count;
    table->sorted_field = (const unsigned[]){ SELF, TOTAL, NAME, CHANGE }[table->order];
    for (size_t i = 0; table->request.is_view && i < top->rows.count; i++)
        table->largest = fmax(table->largest, ranked_weight(table, &names->rows[i]));

    for (unsigned field = ON_CPU; !result->tree.cpu && field <= CPU_PERCENT; field++)
        table_drop_field(table, field);
    if (table->request.is_view && !table->request.stacks.baseline->total)
        table_drop_field(table, CHANGE);
    return true;
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct names *names = table->state;
    const struct top_row *row = &names->rows[index];
    switch (field) {
    case SELF:
        return cell_number(row->self);
    case TOTAL:
        return cell_number(row->total);
    case CHANGE:
        return cell_number(change_of(table, row));
    case ON_CPU:
        return cell_number(cpu_share_time(cpu_share_of_row(row)));
    case UNKNOWN:
        return cell_number(row->unknown);
    case CPU_PERCENT:
        return cell_text(arena_text(
            arena, cpu_share_percent(cpu_share_of_row(row), !table->request.is_view).text));
    case BAR:
        return cell_number(ranked_weight(table, row));
    default:
        return cell_frame(&table->request.display, frames_get(&names->tree->frames, row->frame),
                          arena);
    }
}

static uint32_t node(const struct table *table, uint64_t row)
{
    return ((const struct names *)table->state)->rows[row].node;
}

static void release(void *state)
{
    struct names *names = state;
    top_free(&names->own_top);
    result_free(names->own_result);
}

extern const struct table_type ranked_methods_table;

const struct table_type top_table = {
    .name = "top",
    .summary = "weight by name, heaviest self first",
    .examples = "stackdive top app.nettrace --preset my-code\n"
                "stackdive top trace.etl.zip --process pwsh --by total --limit 10\n"
                "stackdive top app.nettrace --rows '*Regex*' --fail-if 'total > 5%'\n",
    .words = WORDS_INCLUDE,
    .options = TREE_OPTIONS | OPTIONS_BY,
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .state_size = sizeof(struct names),
    .build = build,
    .cell = cell,
    .release = release,
    .orders = { "self", "total", "name", "delta" },
    .node = node,
    .view.things = "names",
    .view.hints = "Enter in the tree  3 callers  > sort  f filter  / search  - fold  m preset  "
                  "x drop  d details",
    .view.for_calls = &ranked_methods_table,
};
