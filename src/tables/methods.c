/* `methods`: the methods that a trace names, the most called first. */
#include "query/calls/methods.h"
#include "analysis/recording.h"
#include "base/text.h"
#include "decode/value.h"
#include "query/filter/matcher.h"
#include "tables/stack_rows.h"

#include <inttypes.h>
#include <math.h>

enum { BY_CALLS, BY_TOTAL, BY_NAME };
enum { CALLS, TOTAL, NAME, DURATION, FUNCTION_ID, MODULE, TYPE, METHOD, BAR };

static const struct column columns[] = {
    { "calls", "Calls", COLUMN_WEIGHT, CALLS, COMPARED },
    { "total", NULL, COLUMN_WEIGHT, TOTAL, PRINTED_ONLY },
    { "total", "Total", COLUMN_WEIGHT, TOTAL, VIEW_ONLY | NEEDS_ROOM },
    { "duration_ms", "ms", COLUMN_MS, DURATION, NEEDS_ROOM },
    { "function_id", "FunctionID", COLUMN_TEXT, FUNCTION_ID, NEEDS_ROOM },
    { "module", "Module", COLUMN_TEXT, MODULE, 0 },
    { "type", "Type", COLUMN_TEXT, TYPE, PRINTED_ONLY },
    { "method", "Method", COLUMN_TEXT, METHOD, IS_NAME | PRINTED_ONLY },
    { NULL, "Method", COLUMN_TEXT, NAME, IS_NAME | VIEW_ONLY },
};

/* The Top view of a call trace has the same rows, with the columns of `top`. */
static const struct column ranked_columns[] = {
    { NULL, "Calls%", COLUMN_PERCENT, CALLS, AS_SHARE },
    { "calls", "Calls", COLUMN_WEIGHT, CALLS, 0 },
    { NULL, "Total%", COLUMN_PERCENT, TOTAL, AS_SHARE },
    { "total", "Total", COLUMN_WEIGHT, TOTAL, NEEDS_ROOM },
    { "duration_ms", "ms", COLUMN_MS, DURATION, NEEDS_ROOM },
    { NULL, "", COLUMN_BAR, BAR, 0 },
    { "name", "Name", COLUMN_TEXT, NAME, IS_NAME },
};

struct ranked_method {
    const struct method_row *method;
    uint32_t node;
    double rank;
};

struct methods {
    struct method_list list;
    struct ranked_method *rows;
};

static int compare_names(const void *first, const void *second)
{
    const struct frame *a = &((const struct ranked_method *)first)->method->frame;
    const struct frame *b = &((const struct ranked_method *)second)->method->frame;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE((uint64_t)a->id, (uint64_t)b->id);
}

static int compare_ranks(const void *first, const void *second)
{
    const struct ranked_method *a = first, *b = second;
    int order = COMPARE(b->rank, a->rank);
    order = order ? order : strcmp(a->method->frame.module, b->method->frame.module);
    return order ? order : compare_names(a, b);
}

static double ranked_weight(const struct table *table, const struct method_row *method)
{
    return table->order == BY_TOTAL ? method->total : method->calls;
}

static void rank(struct table *table, struct methods *methods)
{
    table->row_count = methods->list.rows.count;
    methods->rows = arena_allocate(&table->arena, table->row_count, sizeof *methods->rows);
    for (size_t i = 0; i < table->row_count; i++) {
        const struct method_row *method = &methods->list.rows.items[i];
        double weight = ranked_weight(table, method);
        uint32_t node = table->request.is_view ? table_node_named(table, method->frame.name) : 0;
        methods->rows[i] = (struct ranked_method){ method, node, fmax(weight, -1) };
        table->largest = fmax(table->largest, weight);
    }
    sort_items(methods->rows, table->row_count, sizeof *methods->rows,
               table->order == BY_NAME ? compare_names : compare_ranks);
    table->sorted_field = table->order; /* The first fields are in the order of the sort keys. */
}

static void choose_layout(struct table *table, const struct calls *calls, double call_count)
{
    const struct viewed_stacks *viewed = &table->request.stacks;
    table->layout.unit = "calls";
    table->layout.total = viewed->result ? viewed->result->tree.total[0] : call_count;
    table->layout.gate_total = calls ? (double)(calls->count - calls->threads.count) : 0;
    for (unsigned field = CALLS; !calls && field <= TOTAL; field++)
        table_set_title(table, field, NULL);
    if (!calls || !calls->span)
        table_set_title(table, DURATION, NULL);
}

static bool build(struct table *table, struct progress *progress, struct error *error)
{
    struct methods *methods = table->state;
    struct document *document = table->request.document;
    bool ok = method_list_make(&methods->list, document, &table->request.query, progress, error);
    warnings_add_all(&table->warnings, &methods->list.warnings);
    if (!ok)
        return false;

    const struct calls *calls = isnan(methods->list.call_count) ? NULL : document->trace.calls;
    const struct recording *recording = document->recording;
    table->has_no_data = (calls ? calls->methods.count : document->trace.methods.count) == 0;
    if (calls)
        table->stacks = STACKS_AS_ROWS;
    else if (recording && !recording->stats.has_method_rundown)
        warn_file(&table->blind_spots, WARNING_INCOMPLETE, recording->label,
                  "the recording has no rundown, so it lists only the methods that were compiled "
                  "while it ran; record up to a normal end");
    choose_layout(table, calls, methods->list.call_count);
    rank(table, methods);
    return true;
}

static struct cell cell(const struct table *table, uint64_t index, unsigned field,
                        struct arena *arena)
{
    const struct ranked_method *row = &((const struct methods *)table->state)->rows[index];
    const struct frame *frame = &row->method->frame;
    switch (field) {
    case CALLS:
        return cell_number(row->method->calls);
    case TOTAL:
        return cell_number(row->method->total);
    case DURATION:
        return cell_number(row->method->elapsed_ms);
    case FUNCTION_ID:
        return cell_text(arena_format(arena, "0x%" PRIX64, (uint64_t)frame->id));
    case MODULE:
        return cell_text(*frame->module ? frame->module : NULL);
    case TYPE:
        return cell_shown_as(
            cell_type(*frame->type ? frame->type : NULL),
            table->request.display.exclude_namespace ? type_without_namespace(frame->type) : NULL);
    case METHOD:
        return (struct cell){ CELL_TEXT, .text = frame->method, .frame = frame };
    case BAR:
        return cell_number(ranked_weight(table, row->method));
    default:
        return cell_in(cell_frame(&table->request.display, *frame, arena),
                       row->node ? TONE_PLAIN : TONE_FAINT);
    }
}

static uint64_t key(const struct table *table, uint64_t row)
{
    const struct frame *frame = &((const struct methods *)table->state)->rows[row].method->frame;
    return bytes_hash(bytes_of_text(frame->name)) + (uint64_t)frame->id;
}

static uint32_t node(const struct table *table, uint64_t row)
{
    return ((const struct methods *)table->state)->rows[row].node;
}

static bool drill(const struct table *table, uint64_t index, struct drill *drill)
{
    const struct ranked_method *row = &((const struct methods *)table->state)->rows[index];
    if (drill->kind != DRILL_OPEN || !row->node)
        return false;
    drill->query->filters.include = texts_with(drill->arena, (struct texts){ 0 },
                                               pattern_of_frame(drill->arena, &row->method->frame));
    drill->view = "tree";
    return true;
}

static const char *missing_reason(const struct table_request *request)
{
    const struct trace *trace = &request->document->trace;
    return trace->calls || trace->methods.count
               ? NULL
               : "Only call traces and the events of a .NET runtime list methods.";
}

static void release(void *state)
{
    method_list_free(&((struct methods *)state)->list);
}

#define METHODS_TABLE \
    .name = "methods", .words = WORDS_INCLUDE, \
    .options = TIMED_OPTIONS | OPTIONS_STACKS | OPTIONS_LAST_TRACE | OPTIONS_BY, \
    .state_size = sizeof(struct methods), .build = build, .cell = cell, .release = release, \
    .orders = { "self", "total", "name" }, .key = key, .node = node, .drill = drill, \
    .details = table_list_cells

const struct table_type methods_table = {
    METHODS_TABLE,
    .summary = "the methods that a trace names, with their calls",
    .examples = "stackdive methods calls.gz --type-name '*Provider' --limit 20\n"
                "stackdive methods trace.etl.zip --module-name MyApp --last-trace\n",
    .columns = columns,
    .column_count = COUNT_OF(columns),
    .missing_reason = missing_reason,
    .view.hints = "Enter in the tree  3 callers  > sort  f filter  / search  d details",
};

const struct table_type ranked_methods_table = {
    METHODS_TABLE,
    .columns = ranked_columns,
    .column_count = COUNT_OF(ranked_columns),
};
