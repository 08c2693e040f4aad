/* `top`: weight by name. */
#include "query/cpu_share.h"
#include "tables/stack_rows.h"

#include <math.h>

enum { BY_CHANGE = TOP_BY_NAME + 1 };
enum { NAME, SELF, TOTAL, BEFORE, CHANGE, ON_CPU, UNKNOWN, CPU_PERCENT, BAR, MODULE };

static const struct column columns[] = {
    { "name", NULL, COLUMN_TEXT, NAME, IS_NAME },
    { NULL, "Self%", COLUMN_PERCENT, SELF, AS_SHARE },
    { "self", "Self", COLUMN_WEIGHT, SELF, 0 },
    { NULL, "Total%", COLUMN_PERCENT, TOTAL, AS_SHARE },
    { "total", "Total", COLUMN_WEIGHT, TOTAL, NEEDS_ROOM },
    { "on_cpu", NULL, COLUMN_WEIGHT, ON_CPU, 0 },
    { "unknown", NULL, COLUMN_WEIGHT, UNKNOWN, 0 },
    { NULL, "CPU", COLUMN_WEIGHT, ON_CPU, VIEW_ONLY | NEEDS_WIDTH },
    { NULL, "CPU%", COLUMN_PERCENT, CPU_PERCENT, NEEDS_ROOM },
    { NULL, "", COLUMN_BAR, BAR, VIEW_ONLY },
    { NULL, "Module", COLUMN_TEXT, MODULE, VIEW_ONLY | NEEDS_WIDTH | IS_SHORT },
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

static double weight_before(const struct table *table, const struct top_row *row)
{
    const struct baseline *baseline = table->request.stacks.baseline;
    return (table->order == TOP_BY_TOTAL ? baseline->name_total : baseline->name_self)[row->frame];
}

static double change_of(const struct table *table, const struct top_row *row)
{
    return ranked_weight(table, row) - weight_before(table, row);
}

/* Before and Change stand beside the weight that they are about, and the shares give way. */
static void lay_out_comparison(struct table *table)
{
    const struct column compared[] = {
        { "self", "Self", COLUMN_WEIGHT, SELF, 0 },
        { "total", "Total", COLUMN_WEIGHT, TOTAL, 0 },
        { NULL, "Before", COLUMN_WEIGHT, BEFORE, 0 },
        { NULL, "Change", COLUMN_DELTA, CHANGE, 0 },
    };
    bool is_total = table->order == TOP_BY_TOTAL;
    struct column shown[] = {
        { NULL, is_total ? "Total%" : "Self%", COLUMN_PERCENT, compared[is_total].field,
          AS_SHARE | NEEDS_ROOM },
        compared[is_total],
        compared[2],
        compared[3],
        compared[!is_total],
        { NULL, "", COLUMN_BAR, BAR, 0 },
        { "name", "Name", COLUMN_TEXT, NAME, IS_NAME },
    };
    shown[4].traits = NEEDS_ROOM;
    table_set_columns(table, shown, COUNT_OF(shown));
}

static double bar_weight(const struct table *table, const struct top_row *row)
{
    return table->order == BY_CHANGE ? fabs(change_of(table, row)) : ranked_weight(table, row);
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
        rows[i] =
            (struct changed_row){ top->rows.items[i], bar_weight(table, &top->rows.items[i]) };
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

static bool has_modules(const struct tree *tree)
{
    for (uint32_t frame = 0; frame < frames_count(&tree->frames); frame++)
        if (frames_has_module(&tree->frames, frame))
            return true;
    return false;
}

static struct cell module_cell(struct frame frame)
{
    struct cell cell = cell_text(frame_has_module(&frame) ? frame.module : "");
    cell.tone = TONE_FAINT;
    return cell;
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct names *names = table->state;
    const struct result *result = table_stacks(table, &names->own_result, progress, error);
    if (!result)
        return false;
    bool compares = table->request.is_view && table->request.stacks.baseline->total;
    if (compares && table_offer_change(table))
        table->order = BY_CHANGE;
    if (compares)
        lay_out_comparison(table);
    const struct top *top = rank(table, result);
    names->tree = &result->tree;
    names->rows = top->rows.items;
    table->row_count = top->rows.count;
    table->sorted_field = (const unsigned[]){ SELF, TOTAL, NAME, CHANGE }[table->order];
    for (size_t i = 0; table->request.is_view && i < top->rows.count; i++)
        table->largest = fmax(table->largest, bar_weight(table, &names->rows[i]));

    for (unsigned field = ON_CPU; !result->tree.cpu && field <= CPU_PERCENT; field++)
        table_drop_field(table, field);
    if (!table->request.is_view || !has_modules(&result->tree))
        table_drop_field(table, MODULE);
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
    case BEFORE:
        return cell_number(weight_before(table, row));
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
        return cell_number(bar_weight(table, row));
    case MODULE:
        return module_cell(frames_get(&names->tree->frames, row->frame));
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
    .orders = { "self", "total", "name" },
    .node = node,
    .view.things = "names",
    .view.hints = "Enter in the tree  > sort  f filter  s source  t time  p process  3 callers  "
                  "/ search  - fold  m preset  x drop  d details",
    .view.for_calls = &ranked_methods_table,
};
