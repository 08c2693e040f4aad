#include "report/report.h"

#include "base/number.h"
#include "os/clock.h"
#include "query/calls/call_query.h"
#include "report/hidden_names.h"
#include "report/runs.h"
#include "tables/stack_rows.h"

#include <math.h>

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
    for (size_t i = 0; i < runs_count(run); i++)
        warnings_add_all(&all, run_trace_warnings(&run->runs[i]));
    if (run->document && runs_count(run) == 0)
        warnings_add_all(&all, &run->document->trace.warnings);
    /* Tags, diffs and gates answer one question, to which the file's other events add nothing. */
    bool is_narrow = run->stacks == STACKS_FILTERED || run->request->runs ||
                     run->options->settings.fail_if.count > 0;
    for (size_t i = 0; i < run->warnings.list.count; i++)
        if (!is_narrow || run->warnings.list.items[i].topic != TOPIC_OTHER_EVENTS)
            warnings_add(&all, &run->warnings.list.items[i]);
    warnings_free(&run->warnings);
    run->warnings = all;
}

static void check_time_range(struct report_run *run, const char *name, double duration_ms)
{
    const struct options *options = run->options;
    bool starts_late = options->query.selection.start_ms.is_set &&
                       options->query.selection.start_ms.value > duration_ms;
    bool ends_early =
        options->query.selection.end_ms.is_set && options->query.selection.end_ms.value < 0;
    if (duration_ms > 0 && (starts_late || ends_early))
        warn_file(
            &run->blind_spots, WARNING_INCOMPLETE, name,
            "the time range lies outside the trace, which lasts %s ms; change --start and --end",
            number_short(duration_ms).text);
}

static bool find_blind_spots_of_run(struct report_run *run, size_t index, struct error *error)
{
    const struct compared_run *compared = &run->runs[index];
    check_time_range(run, compared->name, compared->duration_ms);
    if (!names_may_be_hidden(run, compared->is_from_perf))
        return true;
    struct document *document = run_open(run, index, error);
    bool ok = document &&
              (run->stacks != STACKS_OF_EXCEPTIONS ||
               document_exceptions(document, run->progress, error)) &&
              find_hidden_names(run, document, error);
    run_close(run, index);
    return ok;
}

/* Readers, sources and tables warn by themselves of what they lack. Any report can lack these. */
static bool find_blind_spots(struct report_run *run, struct error *error)
{
    struct document *document = run->document;
    for (size_t i = 0; i < runs_count(run); i++)
        if (!find_blind_spots_of_run(run, i, error))
            return false;
    if (!document || runs_count(run) > 0)
        return true;
    check_time_range(run, input_name(document->input), document->trace.duration_ms);
    return find_hidden_names(run, document, error);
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

/* --follow prints the rows of a table as its file grows, each of them once. */

/* An unsettled row, such as an exception without a handler yet, is held back for this long. */
enum { PATIENCE_MS = 300, ROWS_PER_MASK = 16 };

struct follower {
    struct report_run *run;
    struct table *table;
    struct source_choice wanted;
    uint64_t generation; /* of the document, when the table was last brought up to date */
    bool has_begun, is_full;

    /* It has a bit for each printed row. Rows whose identities are close share a mask. */
    struct map printed;
    struct map held; /* by a row's identity: the `now_ms` at which it was first held back */
    double start_ms;

    /* These describe one visit to the table. */
    uint32_t now_ms; /* since the start */
    struct map repeats; /* how many rows have had each identity */
    bool is_last, is_holding;
};

static bool print_row(void *context, uint64_t row)
{
    struct follower *follower = context;
    double began_ms = steady_clock_ms();
    follower->is_full = !printer_add_row(follower->run->printer, follower->table, row);
    document_discount(follower->run->document, steady_clock_ms() - began_ms);
    return !follower->is_full;
}

/* Two throws can be alike, and then their order tells them apart. Scanned rows never are. */
static uint64_t identity_of(struct follower *follower, uint64_t row)
{
    uint64_t identity = follower->table->type->identity(follower->table, row);
    if (follower->table->is_scanned)
        return identity;
    uint32_t repeats = map_get_or_put(&follower->repeats, identity, 0);
    map_put(&follower->repeats, identity, repeats + 1);
    return hash_number(identity) + repeats;
}

/* A row that is held back holds back all that follow it, so that they stay in order. */
static bool holds_back(struct follower *follower, uint64_t row, uint64_t identity)
{
    bool is_unsettled = table_row_traits(follower->table, row) & ROW_IS_UNSETTLED;
    if (is_unsettled)
        follower->is_holding |=
            follower->now_ms - map_get_or_put(&follower->held, identity, follower->now_ms) <
            PATIENCE_MS;
    return follower->is_holding;
}

static bool print_row_once(void *context, uint64_t row)
{
    struct follower *follower = context;
    if (follower->is_last && follower->printed.count == 0)
        return print_row(follower, row);
    uint64_t identity = identity_of(follower, row);
    uint32_t mask = map_get_or_put(&follower->printed, identity / ROWS_PER_MASK, 0);
    uint32_t bit = 1U << identity % ROWS_PER_MASK;
    if (mask & bit)
        return true;
    if (!follower->is_last && holds_back(follower, row, identity))
        return true;
    map_put(&follower->printed, identity / ROWS_PER_MASK, mask | bit);
    return print_row(follower, row);
}

static bool begin_printing(struct follower *follower, struct error *error)
{
    struct table_layout layout = follower->table->layout;
    if (follower->has_begun || layout.column_count == 0)
        return true;
    follower->has_begun = true;
    layout.total = layout.gate_total = NAN;
    bool ok = printer_begin(follower->run->printer, &layout, error);
    printer_flush(follower->run->printer);
    return ok;
}

static bool build_again(struct follower *follower, struct progress *progress, struct error *error)
{
    const struct table_type *type = follower->table->type;
    struct table_request request = follower->table->request;
    request.document = follower->run->document;
    table_free(follower->table);
    return table_build(type, &request, &follower->table, progress, error) &&
           begin_printing(follower, error);
}

static bool print_news(struct follower *follower, struct progress *progress, struct error *error)
{
    const struct document *document = follower->run->document;
    bool is_rebuilt = follower->table->type->identity != NULL;
    bool is_new = document->generation != follower->generation;
    if (!is_new && !follower->is_holding)
        return true;
    if (is_new && (is_rebuilt || follower->generation == 0) &&
        !build_again(follower, progress, error))
        return false;

    follower->generation = document->generation;
    follower->now_ms = (uint32_t)fmod(steady_clock_ms() - follower->start_ms, INT32_MAX);
    follower->is_last |= document->has_ended;
    follower->is_holding = false;
    struct row_visitor visitor = { is_rebuilt ? print_row_once : print_row, follower };
    bool ok = table_visit(follower->table, 0, visitor, progress, error);
    map_free(&follower->repeats);
    double printed_ms = steady_clock_ms();
    follower->is_full |= !printer_flush(follower->run->printer);
    document_discount(follower->run->document, steady_clock_ms() - printed_ms);
    return ok;
}

/*
 * After the first generation, an interruption lets the work in hand finish. It then reads and
 * prints once more, so that no row is lost that had arrived by then.
 */
static bool print_to_end(struct follower *follower, struct error *error)
{
    struct document *document = follower->run->document;
    struct progress *progress = follower->run->progress;
    if (!print_news(follower, progress, error))
        return false;
    while (!document->has_ended && !follower->is_full && !follower->is_last) {
        follower->is_last = !document_wait(document, progress, error);
        if (!(follower->is_last ? document_advance_last(document, &follower->wanted, error)
                                : document_advance(document, &follower->wanted, NULL, error)) ||
            !print_news(follower, NULL, error))
            return false;
    }
    return document->has_ended || progress_update(progress, 0, error);
}

/*
 * Goes on until the file ends or the printer is full, or else fails with ERROR_CANCELLED. `*table`
 * was built without a document, and is left as it was last built. The caller closes the run's
 * document, which is opened here.
 */
static bool follow_table(struct report_run *run, const char *path, struct table **table,
                         struct error *error)
{
    const struct table_type *type = (*table)->type;
    struct follower follower = { .run = run,
                                 .table = *table,
                                 .wanted = { .name = type->first_source },
                                 .start_ms = steady_clock_ms() };
    bool ok =
        begin_printing(&follower, error) &&
        (run->document = document_follow(path, type->identity ? FOLLOW_FOR_ROWS : FOLLOW_FOR_EVENTS,
                                         run->progress, error)) &&
        document_await_start(run->document, &follower.wanted, run->progress, error) &&
        print_to_end(&follower, error);
    *table = follower.table;
    map_free(&follower.printed);
    map_free(&follower.held);
    return ok;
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
    runs_init(&run);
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
    runs_free(&run);
    printer_free(run.printer);
    arena_free(&run.arena);
    return done;
}

void report_outcome_free(struct report_outcome *outcome)
{
    warnings_free(&outcome->warnings);
    buffer_free(&outcome->failed_rows);
}
