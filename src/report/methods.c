/* `methods`: the methods that a trace names, the most called first. */
#include "query/calls/methods.h"
#include "analysis/recording.h"
#include "model/value.h"
#include "report/report.h"

#include <inttypes.h>
#include <math.h>

static int compare_rows(const void *a, const void *b)
{
    const struct method_row *x = a, *y = b;
    int order = COMPARE(y->calls, x->calls);
    order = order ? order : strcmp(x->frame.module, y->frame.module);
    order = order ? order : strcmp(x->frame.name, y->frame.name);
    return order ? order : COMPARE((uint64_t)x->frame.id, (uint64_t)y->frame.id);
}

static bool add_row(struct report_run *run, const struct method_row *row)
{
    const struct frame *frame = &row->frame;
    char id[24];
    snprintf(id, sizeof id, "0x%" PRIX64, (uint64_t)frame->id);
    struct cell type = cell_type(*frame->type ? frame->type : NULL);
    if (run->options->display.exclude_namespace)
        type.shown = type_without_namespace(frame->type);
    struct cell method = cell_text(frame->method);
    method.frame = frame;
    struct cell cells[] = {
        cell_number(row->calls),
        cell_number(row->total),
        cell_number(row->elapsed_ms),
        cell_text(id),
        cell_text(*frame->module ? frame->module : NULL),
        type,
        method,
    };
    return table_add(run->table, cells);
}

static bool run_methods(struct report_run *run, struct error *error)
{
    struct method_list list = { 0 };
    bool ok = method_list_make(&list, run->document, &run->options->query, run->progress, error);
    warnings_add_all(&run->warnings, &list.warnings);
    const struct calls *calls = isnan(list.call_count) ? NULL : run->document->trace.calls;
    run->has_no_data = (calls ? calls->methods.count : run->document->trace.methods.count) == 0;
    const struct recording *recording = run->document->recording;
    if (calls)
        run->stacks = STACKS_AS_ROWS;
    else if (recording && !recording->stats.has_method_rundown)
        warn_file(&run->blind_spots, WARNING_INCOMPLETE, recording->label,
                  "the recording has no rundown, so it lists only the methods that were compiled "
                  "while it ran; record up to a normal end");

    const struct column columns[] = {
        { "calls", calls ? "Calls" : NULL, COLUMN_WEIGHT, false },
        { "total", NULL, COLUMN_WEIGHT, false },
        { "duration_ms", calls && calls->span ? "ms" : NULL, COLUMN_MS, false },
        { "function_id", "FunctionID", COLUMN_TEXT, false },
        { "module", "Module", COLUMN_TEXT, false },
        { "type", "Type", COLUMN_TEXT, false },
        { "method", "Method", COLUMN_TEXT, true },
    };
    struct table_layout layout = {
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .unit = "calls",
        .total = list.call_count,
        .gate_total = calls ? (double)(calls->count - calls->threads.count) : 0,
    };
    ok = ok && table_begin(run->table, &layout, error);
    ARRAY_SORT(list.rows, compare_rows);
    for (size_t i = 0; ok && i < list.rows.count && add_row(run, &list.rows.items[i]); i++)
        continue;
    method_list_free(&list);
    return ok;
}

const struct report methods_report = {
    .name = "methods",
    .summary = "the methods that a trace names, with their calls",
    .examples = "stackdive methods calls.gz --type-name '*Provider' --limit 20\n"
                "stackdive methods trace.etl.zip --module-name MyApp --last-trace\n",
    .words = WORDS_INCLUDE,
    .run = run_methods,
};
