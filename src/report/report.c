#include "report/report.h"

#include "base/number.h"
#include "query/calls/call_query.h"
#include "report/follow.h"
#include "report/hidden_names.h"
#include "tables/stack_rows.h"

void report_judge_stacks(struct report_run *run, const struct document *document,
                         const struct result *result)
{
    run->stacks = STACKS_AS_ROWS;
    run->has_no_data |=
        result_lacks_data(document, &run->options->query, result, &run->blind_spots);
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

FILE *report_out(const struct report_request *request)
{
    if (request->before_output)
        request->before_output(request->context);
    return request->out;
}

/* Puts the traces' warnings, as they stand now, in front of the run's. */
static void gather_warnings(struct report_run *run)
{
    struct warnings all = { 0 };
    if (run->request->baseline)
        warnings_add_all(&all, &run->request->baseline->trace.warnings);
    if (run->document)
        warnings_add_all(&all, &run->document->trace.warnings);
    /* Tags, diffs and gates answer one question, to which the file's other events add nothing. */
    bool is_narrow = run->stacks == STACKS_FILTERED || run->request->baseline ||
                     run->options->settings.fail_if.count > 0;
    for (size_t i = 0; i < run->warnings.list.count; i++)
        if (!is_narrow || run->warnings.list.items[i].topic != TOPIC_OTHER_EVENTS)
            warnings_add(&all, &run->warnings.list.items[i]);
    warnings_free(&run->warnings);
    run->warnings = all;
}

static void check_time_range(struct report_run *run, const struct document *document)
{
    const struct options *options = run->options;
    double duration_ms = document->trace.duration_ms;
    bool starts_late = options->query.selection.start_ms.is_set &&
                       options->query.selection.start_ms.value > duration_ms;
    bool ends_early =
        options->query.selection.end_ms.is_set && options->query.selection.end_ms.value < 0;
    if (duration_ms > 0 && (starts_late || ends_early))
        warn_file(
            &run->blind_spots, WARNING_INCOMPLETE, input_name(document->input),
            "the time range lies outside the trace, which lasts %s ms; change --start and --end",
            number_short(duration_ms).text);
}

/* Readers, sources and tables warn by themselves of what they lack. Any report can lack these. */
static bool find_blind_spots(struct report_run *run, struct error *error)
{
    struct document *documents[] = { run->request->baseline, run->document };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        if (!documents[i])
            continue;
        check_time_range(run, documents[i]);
        if (run->stacks != STACKS_NONE && !find_hidden_names(run, documents[i], error))
            return false;
    }
    return true;
}

/* For gates that have passed: adds to the gathered warnings why they could not have failed. */
static void add_blind_spots(struct report_run *run, bool was_interrupted)
{
    struct gates gates = printer_gates(run->printer);
    warnings_add_all(&run->warnings, &run->blind_spots);
    for (size_t i = 0; i < gates.count; i++)
        gate_warn_of_unknowns(&gates.items[i], &run->warnings);
    if (was_interrupted)
        warn(&run->warnings, WARNING_INCOMPLETE,
             "following was stopped before the recording ended, so the rest was not judged");
    if (run->has_no_data && !warnings_count(&run->warnings, WARNING_INCOMPLETE))
        warn(&run->warnings, WARNING_INCOMPLETE,
             "there are no stacks or events to judge, in the trace or in the chosen part of it; "
             "`stackdive info` says what it holds");
}

static bool print_table(const struct table_type *type, struct report_run *run,
                        const char *follow_path, struct error *error)
{
    const struct options *options = run->options;
    struct table_request request = { .document = run->document,
                                     .query = options->query,
                                     .display = options->display,
                                     .wprp = options->settings.wprp,
                                     .has_gates = options->settings.fail_if.count > 0,
                                     .is_followed = follow_path != NULL };
    struct table *table;
    request.display.ascii = run->request->ascii;
    bool is_built = table_build(type, &request, &table, run->progress, error);
    bool done = is_built && (follow_path ? follow_table(run, follow_path, &table, error)
                                         : printer_begin(run->printer, &table->layout, error) &&
                                               printer_add_rows(run->printer, table, error));
    if (type->conclude && (done || (is_built && follow_path && error->kind == ERROR_CANCELLED)))
        type->conclude(table, printer_gates(run->printer));

    for (size_t i = 0; i < table->notes.count; i++)
        printer_note(run->printer, "%s", table->notes.items[i]);
    warnings_add_all(&run->warnings, &table->warnings);
    warnings_add_all(&run->blind_spots, &table->blind_spots);
    run->has_no_data = table->has_no_data;
    run->stacks = table->stacks;
    table_free(table);
    return done;
}

static bool run_report(const struct report *report, struct report_run *run, const char *follow_path,
                       struct error *error)
{
    const struct query *query = &run->options->query;
    /* With --roots, the calls that `frames` lists become the trees that lead to them. */
    if (query->filters.roots && !follow_path && call_query_applies(run->document, query))
        return report_named("tree").run(run, error);
    return report->table ? print_table(report->table, run, follow_path, error)
                         : report->run(run, error);
}

bool report_write(const struct report *report, const struct report_request *request,
                  const char *follow_path, struct report_outcome *outcome, struct error *error)
{
    struct report_run run = {
        .request = request,
        .document = request->document,
        .options = request->options,
        .progress = request->progress,
        .printer = printer_new(request),
    };
    warnings_add_all(&run.warnings, &outcome->warnings);

    bool done = run_report(report, &run, follow_path, error);
    /* Being cancelled is one way for following to end. */
    bool was_interrupted = follow_path && !done && error->kind == ERROR_CANCELLED;
    bool gates_pass = (done || was_interrupted) && printer_gates_pass(run.printer);
    done = was_interrupted || (done && (!gates_pass || find_blind_spots(&run, error)));
    if (done && !follow_path && run.stacks != STACKS_NONE && printer_is_empty(run.printer) &&
        !warnings_count(&run.blind_spots, WARNING_INCOMPLETE))
        done = explain_idle_matches(&run, error);

    gather_warnings(&run);
    if (done && gates_pass)
        add_blind_spots(&run, was_interrupted);
    warnings_free(&outcome->warnings);
    outcome->warnings = run.warnings;
    outcome->shows_warnings = run.shows_warnings;
    done = done && printer_end(run.printer, outcome, error);
    outcome->is_blind = done && gates_pass && !run.options->settings.allow_incomplete &&
                        warnings_count(&outcome->warnings, WARNING_INCOMPLETE);

    if (follow_path)
        document_close(run.document);
    warnings_free(&run.blind_spots);
    printer_free(run.printer);
    arena_free(&run.arena);
    return done;
}

void report_outcome_free(struct report_outcome *outcome)
{
    warnings_free(&outcome->warnings);
    buffer_free(&outcome->failed_rows);
}
