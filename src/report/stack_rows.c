#include "report/stack_rows.h"

#include "analysis/coverage.h"
#include "analysis/source_plan.h"
#include "base/number.h"
#include "query/exceptions/exceptions.h"

void report_judge_stacks(struct report_run *run, const struct document *document,
                         const struct result *result)
{
    bool is_recorded = document->recording && !result->calls;
    bool is_default = !source_choice_name(&run->options->query.selection.source);
    bool is_sampled =
        strcmp(result->source, "cpu") == 0 || strcmp(result->source, "thread-time") == 0;

    run->stacks = STACKS_AS_ROWS;
    if (is_recorded && is_default && !is_sampled)
        warn_file(&run->blind_spots, WARNING_INCOMPLETE, input_name(document->input),
                  " has no samples, so its stacks say nothing about time; record samples, or give "
                  "--source %s to judge that",
                  result->source);
    /* A source that may be empty warns by itself if its events were not recorded. */
    else if (!is_recorded || !source_may_be_empty(result->source))
        run->has_no_data |=
            result->source_total == 0 && result->idle_hidden == 0 && result->tree.count <= 1;
}

struct result *report_query(struct report_run *run, const struct options *options,
                            const struct result_extras *extras, struct error *error)
{
    struct result *result = query_run(run->document, &options->query, extras, run->progress, error);
    if (result) {
        warnings_add_all(&run->warnings, &result->warnings);
        report_judge_stacks(run, run->document, result);
    }
    return result;
}

const char *unit_after(struct arena *arena, double amount, const char *unit)
{
    static const char *const plurals[] = { "samples", "calls", "bytes" };
    if (strcmp(unit, "count") == 0)
        return "";
    bool is_singular =
        amount == 1 && texts_contain((struct texts){ plurals, COUNT_OF(plurals) }, unit);
    return arena_format(arena, " %.*s", (int)strlen(unit) - is_singular, unit);
}

const char *result_heading(struct arena *arena, const struct result *result)
{
    const char *heading =
        arena_format(arena, "%s: %s", result->source, number_short(result->tree.total[0]).text);
    if (strcmp(number_short(result->tree.total[0]).text, number_short(result->source_total).text) !=
        0)
        heading = arena_format(arena, "%s of %s", heading, number_short(result->source_total).text);
    heading =
        arena_format(arena, "%s%s", heading, unit_after(arena, result->source_total, result->unit));
    if (result->idle_hidden > 0)
        heading = arena_format(arena, "%s, and %s%s idle (--idle shows it)", heading,
                               number_short(result->idle_hidden).text,
                               unit_after(arena, result->idle_hidden, result->unit));
    return heading;
}

struct table_layout report_layout(struct report_run *run, const struct result *result,
                                  const struct column *columns, size_t column_count)
{
    return (struct table_layout){
        .columns = columns,
        .column_count = column_count,
        .heading = result_heading(&run->arena, result),
        .unit = result->unit,
        .total = result->tree.total[0],
        .gate_total = result->source_total,
        .default_limit = DEFAULT_ROW_LIMIT,
    };
}

enum name_style report_name_style(const struct options *options)
{
    return options->display.include_module ? MAX(options->display.names, NAME_MODULE)
                                           : options->display.names;
}

void report_note_hidden_repeats(struct report_run *run)
{
    /* Merging siblings hides nothing from a sum by name. */
    if (run->options->query.shape.unique != UNIQUE_OFF &&
        run->options->query.shape.unique != UNIQUE_SIBLING)
        table_note(
            run->table,
            "only the frames that --unique kept are counted; leave it out for each name's whole weight");
}

struct cell report_frame_cell(const struct options *options, const struct frame *frame,
                              struct buffer *shown)
{
    buffer_truncate(shown, 0);
    name_add(shown, frame, report_name_style(options));
    return (struct cell){
        .kind = CELL_TEXT, .text = frame->name, .shown = buffer_text(shown), .frame = frame
    };
}

const char *report_short_method(struct arena *arena, const char *method)
{
    /* Only what a compiler made, or a generic, needs more than its namespace taken off. */
    if (!method || !strpbrk(method, "<`"))
        return without_namespace(method);

    struct frames frames = { 0 };
    struct buffer text = { 0 };
    buffer_format(&text, "module!%s()", method);
    struct frame frame = frames_get(&frames, frames_add_name(&frames, buffer_bytes(&text), false));
    buffer_truncate(&text, 0);
    name_add(&text, &frame, NAME_SHORT);
    const char *name = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    frames_free(&frames);
    return name;
}
