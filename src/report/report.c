#include "report/report.h"

#include "base/number.h"
#include "options/options.h"
#include "report/blind_spots.h"
#include "report/gate.h"

const struct report *report_named(const char *name)
{
    const struct report *report;
    for (size_t i = 0; (report = report_at(i)) && strcmp(report->name, name) != 0; i++)
        continue;
    return report;
}

bool report_is_for_people(const struct options *options)
{
    return options->display.format == OUTPUT_TEXT || options->display.format == OUTPUT_MARKDOWN;
}

const char *report_count_heading(struct arena *arena, double chosen, double all, const char *thing)
{
    return arena_format(arena, "%s%s%s %s%s", chosen == all ? "" : number_grouped(chosen, 0).text,
                        chosen == all ? "" : " of ", number_grouped(all, 0).text, thing,
                        plural(all));
}

bool report_choose_key(const struct options *options, const char *keys, unsigned *index,
                       struct error *error)
{
    *index = 0;
    for (const char *rest = keys; *rest; ++*index)
        if (!options->display.by || bytes_are(choices_next(&rest), options->display.by))
            return true;

    struct arena arena = { 0 };
    error_set(error, ERROR_USAGE, "--by: '%s' is not one of %s", options->display.by,
              choices_listed(&arena, keys));
    arena_free(&arena);
    return false;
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
    warnings_add_all(&all, &run->warnings);
    warnings_free(&run->warnings);
    run->warnings = all;
}

/* For gates that have passed: adds to the gathered warnings why they could not have failed. */
static void add_blind_spots(struct report_run *run, bool was_interrupted)
{
    const struct gate *gate;
    warnings_add_all(&run->warnings, &run->blind_spots);
    for (size_t i = 0; (gate = table_gate_at(run->table, i)); i++)
        gate_warn_of_unknowns(gate, &run->warnings);
    if (was_interrupted)
        warn(&run->warnings, WARNING_INCOMPLETE,
             "following was stopped before the recording ended, so the rest was not judged");
    if (run->has_no_data && !warnings_count(&run->warnings, WARNING_INCOMPLETE))
        warn(&run->warnings, WARNING_INCOMPLETE,
             "there are no stacks or events to judge, in the trace or in the chosen part of it; "
             "`stackdive info` says what it holds");
}

bool report_write(const struct report *report, const struct report_request *request,
                  const char *follow_path, struct report_outcome *outcome, struct error *error)
{
    struct report_run run = {
        .request = request,
        .document = request->document,
        .options = request->options,
        .progress = request->progress,
        .table = table_new(request),
    };
    warnings_add_all(&run.warnings, &outcome->warnings);

    bool done = follow_path ? report->follow(&run, follow_path, error) : report->run(&run, error);
    /* Being cancelled is one way for following to end. */
    bool was_interrupted = follow_path && !done && error->kind == ERROR_CANCELLED;
    bool gates_pass = (done || was_interrupted) && table_gates_pass(run.table);
    done = was_interrupted || (done && (!gates_pass || find_blind_spots(&run, error)));

    gather_warnings(&run);
    if (done && gates_pass)
        add_blind_spots(&run, was_interrupted);
    warnings_free(&outcome->warnings);
    outcome->warnings = run.warnings;
    outcome->shows_warnings = run.shows_warnings;
    done = done && table_end(run.table, outcome, error);
    outcome->is_blind = done && gates_pass && !run.options->settings.allow_incomplete &&
                        warnings_count(&outcome->warnings, WARNING_INCOMPLETE);

    warnings_free(&run.blind_spots);
    table_free(run.table);
    arena_free(&run.arena);
    return done;
}

void report_outcome_free(struct report_outcome *outcome)
{
    warnings_free(&outcome->warnings);
    buffer_free(&outcome->failed_rows);
}
