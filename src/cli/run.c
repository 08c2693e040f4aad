/* Runs a command: opens its files and its output, and turns the outcome into an exit status. */
#include "cli/cli.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/completions.h"
#include "cli/help.h"
#include "cli/manual.h"
#include "cli/messages.h"
#include "cli/unused_options.h"
#include "document/folder.h"
#include "options/inputs.h"
#include "os/output.h"
#include "os/path.h"
#include "os/process.h"
#include "record/record.h"
#include "record/watch.h"
#include "report/destination.h"
#include "report/export.h"

/* One run of a report. */
struct execution {
    struct invocation *invocation;
    const struct options *options;
    struct report_request request;
    struct report_outcome outcome;
    struct progress progress;
    struct meter *meter;
    const char *output_path;
    const struct format *format; /* of an export */
    struct destination destination;
    ARRAY(const char *) inputs; /* the paths of the traces; in a diff, one for each run */
    struct sides sides;
    bool is_one_of_many[2 * MOST_RUNS]; /* by run: such a file of a folder can be read again */
    ARRAY(struct document *) documents; /* NULL for a run that the report opens by itself */
};

static void stop_meter(void *state)
{
    struct execution *execution = state;
    meter_stop(execution->meter);
    execution->meter = NULL;
}

static bool wants_color(const struct options *options, bool is_terminal)
{
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (options->display.color != COLOR_AUTO)
        return options->display.color == COLOR_ALWAYS;
    return is_terminal && !(no_color && *no_color) && terminal && strcmp(terminal, "dumb") != 0;
}

/* A file or pipe gets the same UTF-8 in every locale; only a terminal may need ASCII. */
static void describe_destination(struct report_request *request)
{
    bool is_terminal = goes_to_terminal(request->out);
    request->color = wants_color(request->options, is_terminal);
    request->ascii = request->options->display.ascii || (is_terminal && !locale_is_utf8());
    request->width = terminal_columns(request->out);
}

static bool is_export(const struct execution *execution)
{
    return strcmp(execution->invocation->report.name, "export") == 0;
}

/* What printf() could not write shows only now. */
static int flush_standard_output(void)
{
    struct error error = { 0 };
    return output_commit(output_open(NULL, &error), &error) ? STATUS_DONE : say_error(&error);
}

static void note_others(struct execution *execution, const char *folder, struct texts others)
{
    if (others.count > 0)
        warn_file(&execution->outcome.warnings, WARNING_NOTE, folder,
                  "files that are no traces are left out: %s%s", others.items[0],
                  others.count > 1 ? " and others" : "");
}

/* Adds the runs of one side of a diff, which is a trace or a folder of them. */
static bool add_runs(struct execution *execution, const char *path, size_t *count,
                     struct error *error)
{
    struct folder_traces found = { .paths = { &path, 1 } };
    if (path_is_folder(path))
        found = folder_traces(&execution->invocation->arena, path);
    if (found.paths.count == 0)
        return FAIL(error, ERROR_INPUT, "%s: this folder holds no trace", path);
    if (found.paths.count > MOST_RUNS)
        return FAIL(error, ERROR_INPUT, "%s: holds %zu traces, and the limit is %d runs a side",
                    path, found.paths.count, MOST_RUNS);
    note_others(execution, path, found.others);
    for (*count = 0; *count < found.paths.count; ++*count) {
        execution->is_one_of_many[execution->inputs.count] = found.paths.count > 1;
        ARRAY_PUSH(execution->inputs, found.paths.items[*count]);
    }
    return true;
}

static bool add_listed(struct execution *execution, struct error *error)
{
    struct invocation *invocation = execution->invocation;
    struct folder_traces found;
    if (!traces_at(&invocation->arena, invocation->listed, &found, error))
        return false;
    note_others(execution, invocation->listed.count == 1 ? invocation->listed.items[0] : "folders",
                found.others);
    for (size_t i = 0; i < found.paths.count; i++)
        ARRAY_PUSH(execution->inputs, found.paths.items[i]);
    return true;
}

static bool list_inputs(struct execution *execution, struct error *error)
{
    const struct invocation *invocation = execution->invocation;
    execution->sides.after = 1;
    if (invocation->listed.count)
        return add_listed(execution, error);
    if (invocation->baseline_path)
        return add_runs(execution, invocation->baseline_path, &execution->sides.before, error) &&
               (!invocation->path ||
                add_runs(execution, invocation->path, &execution->sides.after, error));
    if (invocation->path)
        ARRAY_PUSH(execution->inputs, invocation->path);
    return true;
}

static bool is_input(const struct execution *execution, const char *path)
{
    for (size_t i = 0; i < execution->inputs.count; i++)
        if (is_part_of_trace(execution->inputs.items[i], path))
            return true;
    return is_named_input(execution->options, &execution->invocation->config, path);
}

static const char *make_up_name(void *state)
{
    struct execution *execution = state;
    struct invocation *invocation = execution->invocation;
    execution->output_path = export_path_in(&invocation->arena, execution->options->settings.output,
                                            invocation->path ? invocation->path : "-",
                                            execution->format, execution->options->settings.raw);
    return execution->output_path;
}

static bool has_made_up_name(const struct execution *execution)
{
    return execution->output_path != execution->options->settings.output;
}

static bool choose_output_path(struct execution *execution, struct error *error)
{
    const char *path = execution->output_path = execution->options->settings.output;
    if (is_export(execution)) {
        if (!(execution->format = export_format(execution->options, error)))
            return false;
        if (path && path_is_folder(path))
            make_up_name(execution);
    }
    bool is_standard = !path || strcmp(path, "-") == 0;
    if (is_input(execution, is_standard ? "/dev/stdout" : path))
        return refuse_overwriting(is_standard ? "standard output" : path, error);
    return true;
}

static void announce_watching(const struct watch *watch)
{
    if (watch->duration_ms > 0)
        say("tracing %s for %s s; Ctrl-C ends that sooner", watch->target.label,
            number_plain(watch->duration_ms / 1000, 3).text);
    else
        say("tracing %s until Ctrl-C", watch->target.label);
}

static struct document *watch_process(struct execution *execution,
                                      const struct source_choice *wanted, struct error *error)
{
    struct invocation *invocation = execution->invocation;
    const struct settings *settings = &execution->options->settings;
    struct watch watch = { .duration_ms = settings->duration_ms.value,
                           .on_start = execution->meter ? announce_watching : NULL };
    stop_meter(execution);
    if (!target_find(&invocation->arena, (int64_t)settings->pid.value, &watch.target, error))
        return NULL;
    struct input *input =
        watch_for_report(watch, invocation->report.name, &execution->outcome.warnings, error);
    process_announce_interruptions();
    return input ? document_of_input(input, wanted, &execution->progress, error) : NULL;
}

static struct document *open_input(void *context, size_t index, struct error *error)
{
    struct execution *execution = context;
    const struct report *report = &execution->invocation->report;
    struct source_choice wanted = execution->options->query.selection.source;
    if (report->first_source && !wanted.name)
        wanted.name = report->first_source;
    wanted.with_lines = report->table && report->table->needs_lines;
    if (is_export(execution))
        wanted.with_lines = export_has_lines(execution->options, execution->format);
    return index == execution->inputs.count ? watch_process(execution, &wanted, error)
                                            : document_open(execution->inputs.items[index], &wanted,
                                                            &execution->progress, error);
}

static bool open_documents(struct execution *execution, struct error *error)
{
    const struct invocation *invocation = execution->invocation;
    size_t count = execution->inputs.count + execution->options->settings.pid.is_set;
    if (invocation->report.lists_traces) {
        execution->request.traces =
            (struct texts){ execution->inputs.items, execution->inputs.count };
        return true;
    }
    ARRAY_EXTEND(execution->documents, count);
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && execution->is_one_of_many[i])
            continue;
        execution->request.document = execution->documents.items[i] =
            open_input(execution, i, error);
        if (!execution->request.document)
            return false;
    }
    execution->request.open_run = open_input;
    execution->request.runs = invocation->baseline_path ? execution->documents.items : NULL;
    execution->request.sides = execution->sides;
    return true;
}

static bool write_report(struct execution *execution, struct error *error)
{
    const struct invocation *invocation = execution->invocation;
    if (execution->options->settings.follow && invocation->report.options & OPTIONS_FOLLOW) {
        struct interruption *interruption = interruption_watch(&execution->progress);
        bool done = report_write(&invocation->report, &execution->request, invocation->path,
                                 &execution->outcome, error);
        interruption_unwatch(interruption);
        return done;
    }

    if (goes_to_terminal(stderr) && !execution->options->settings.disable_progress)
        execution->meter = meter_start(&execution->progress);
    bool done =
        open_documents(execution, error) &&
        (!execution->request.document ||
         check_unused_options(invocation, execution->request.document, &execution->outcome.warnings,
                              error)) &&
        report_write(&invocation->report, &execution->request, NULL, &execution->outcome, error);
    stop_meter(execution);
    return done;
}

static struct output *open_output(struct execution *execution, struct error *error)
{
    execution->destination = (struct destination){
        .path = execution->output_path,
        .format = execution->format,
        .inputs = { execution->inputs.items, execution->inputs.count },
        /* A made-up name replaces nothing, so what has come there since does not matter. */
        .force = execution->options->settings.force || has_made_up_name(execution),
    };
    struct output *output = destination_open(&execution->destination, error);
    if (output && has_made_up_name(execution))
        output_take_free_name(output, make_up_name, execution);
    return output;
}

static bool execute(struct execution *execution, struct error *error)
{
    if (!list_inputs(execution, error) || !choose_output_path(execution, error))
        return false;
    /*
     * A report may be cut short by `head`; a file's content is wanted whole, so its loss is told.
     */
    if (execution->output_path || is_export(execution))
        process_survive_broken_pipes();
    struct output *output = open_output(execution, error);
    if (!output)
        return false;

    execution->request = (struct report_request){
        .options = execution->options,
        .progress = &execution->progress,
        .out = output_stream(output),
        .before_output = stop_meter,
        .context = execution,
    };
    describe_destination(&execution->request);
    if (write_report(execution, error))
        return destination_commit(&execution->destination, output, NULL, error);
    output_discard(output);
    return false;
}

/* A script needs it exactly, but a terminal would obey what the trace's name may hold. */
static void print_made_up_path(const char *path)
{
    struct buffer printable = { 0 };
    text_add_printable(&printable, path, false);
    puts(goes_to_terminal(stdout) ? buffer_text(&printable) : path);
    buffer_free(&printable);
}

static int conclude(const struct execution *execution)
{
    const struct report_outcome *outcome = &execution->outcome;
    if (execution->destination.kept_original)
        say("note: %s may have come from another tool, so it was kept with " OLD_SUFFIX
            " after its name",
            execution->output_path);
    if (has_made_up_name(execution)) {
        print_made_up_path(execution->output_path);
        if (flush_standard_output() != STATUS_DONE)
            return STATUS_UNREADABLE;
    }
    if (outcome->failed_rows.size) {
        fprintf(stderr, "stackdive: %s", buffer_text(&outcome->failed_rows));
        return STATUS_GATE_FAILED;
    }
    if (outcome->is_blind)
        return STATUS_UNREADABLE;
    if (execution->options->settings.strict && warnings_count(&outcome->warnings, WARNING_PLAIN)) {
        say("--strict: there were warnings");
        return STATUS_UNREADABLE;
    }
    return STATUS_DONE;
}

static int run_report(struct invocation *invocation)
{
    struct execution execution = { .invocation = invocation, .options = &invocation->resolved };
    struct error error = { 0 };
    process_announce_interruptions();
    warnings_add_all(&execution.outcome.warnings, &invocation->warnings);
    bool done = execute(&execution, &error);

    /* One screen or log need not show them twice. */
    bool on_screen = done && execution.outcome.shows_warnings && !execution.output_path &&
                     errors_go_with_output();
    if (done && execution.outcome.is_blind)
        say_why_blind(&execution.outcome.warnings);
    else if (!on_screen && (done || error.kind != ERROR_USAGE))
        say_warnings(&execution.outcome.warnings);
    int status = done ? conclude(&execution) : say_error(&error);

    report_outcome_free(&execution.outcome);
    for (size_t i = 0; i < execution.documents.count; i++)
        document_close(execution.documents.items[i]);
    ARRAY_FREE(execution.documents);
    ARRAY_FREE(execution.inputs);
    return status;
}

static int run_record(const struct options *options, struct texts program)
{
    struct record_job job = { .options = options,
                              .program = program,
                              .on_start = announce_watching };
    struct warnings notes = { 0 };
    struct error error = { 0 };
    /* A message that nobody reads must not stop us from putting the traces in place. */
    process_survive_broken_pipes();
    bool ran = record_job_prepare(&job, &notes, &error);
    say_warnings(&notes);
    ran = ran && record_job_run(&job, &error);
    for (size_t i = 0; i < job.messages.count; i++)
        say("%s", job.messages.items[i]);
    warnings_free(&notes);
    arena_free(&job.arena);
    if (!ran)
        return say_error(&error);
    /* A failure of the program comes before one of ours. */
    return job.status || job.is_saved ? job.status : STATUS_UNREADABLE;
}

int invocation_run(struct invocation *invocation)
{
    if (invocation->task == TASK_REPORT)
        return run_report(invocation);
    if (invocation->task == TASK_RECORD)
        return run_record(&invocation->options, invocation->program);

    struct error error = { 0 };
    bool ok = true;
    if (invocation->task == TASK_HELP)
        help_print(invocation->command);
    else if (invocation->task == TASK_VERSION)
        version_print();
    else if (invocation->task == TASK_MANUAL)
        ok = manual_print(invocation->topic, &error);
    else
        ok = completions_print(invocation->options.settings.completions, &error);
    return ok ? flush_standard_output() : say_error(&error);
}
