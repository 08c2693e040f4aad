/* `top`: weight by name. */
#include "query/cpu_share.h"
#include "report/stack_rows.h"

static void add_rows(struct report_run *run, const struct tree *tree, enum top_order order)
{
    struct top top = top_of(tree);
    if (order != TOP_BY_SELF)
        top_sort(&top, order);

    struct buffer shown = { 0 };
    for (size_t i = 0; i < top.rows.count; i++) {
        if (table_is_full(run->table)) {
            table_skip(run->table, top.rows.count - i);
            break;
        }
        const struct top_row *row = &top.rows.items[i];
        struct frame frame = frames_get(&tree->frames, row->frame);
        struct cell name = report_frame_cell(run->options, &frame, &shown);
        struct number_text cpu_percent = cpu_share_percent(cpu_share_of_row(row), 1);
        struct cell cells[] = {
            name,
            cell_number(100 * row->self / tree->total[0]),
            cell_number(row->self),
            cell_number(100 * row->total / tree->total[0]),
            cell_number(row->total),
            cell_number(cpu_share_time(cpu_share_of_row(row))),
            cell_number(row->unknown),
            cell_text(cpu_percent.text),
            name,
        };
        if (!table_add(run->table, cells))
            break;
    }
    buffer_free(&shown);
    top_free(&top);
}

static bool run_top(struct report_run *run, struct error *error)
{
    static const enum top_order orders[] = { TOP_BY_SELF, TOP_BY_TOTAL, TOP_BY_NAME };
    unsigned key;
    if (!report_choose_key(run->options, "self|total|name", &key, error))
        return false;
    struct result *result = report_query(run, run->options, NULL, error);
    if (!result)
        return false;

    const struct column columns[] = {
        { "name", NULL, COLUMN_TEXT, true },
        { NULL, "Self%", COLUMN_PERCENT, false },
        { "self", "Self", COLUMN_WEIGHT, false },
        { NULL, "Total%", COLUMN_PERCENT, false },
        { "total", "Total", COLUMN_WEIGHT, false },
        { result->tree.cpu ? "on_cpu" : NULL, NULL, COLUMN_WEIGHT, false },
        { result->tree.cpu ? "unknown" : NULL, NULL, COLUMN_WEIGHT, false },
        { NULL, result->tree.cpu ? "CPU%" : NULL, COLUMN_PERCENT, false },
        { NULL, "Name", COLUMN_TEXT, false },
    };
    report_note_hidden_repeats(run);
    struct table_layout layout = report_layout(run, result, columns, COUNT_OF(columns));
    bool begun = table_begin(run->table, &layout, error);
    if (begun)
        add_rows(run, &result->tree, orders[key]);
    result_free(result);
    return begun;
}

const struct report top_report = {
    .name = "top",
    .summary = "weight by name, heaviest self first",
    .examples = "stackdive top app.nettrace --preset my-code\n"
                "stackdive top trace.etl.zip --process pwsh --by total --limit 10\n"
                "stackdive top app.nettrace --rows '*Regex*' --fail-if 'total > 5%'\n",
    .words = WORDS_INCLUDE,
    .run = run_top,
};
