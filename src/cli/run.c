/* Runs a command: opens its files and its output, and turns the outcome into an exit status. */
#include "cli/cli.h"

#include "cli/help.h"
#include "cli/messages.h"
#include "cli/record.h"
#include "cli/unused_options.h"
#include "cli/watcher.h"
#include "io/output.h"
#include "report/export.h"

#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

struct job {
    struct invocation *invocation;
    struct query query;
    struct report_request request;
    struct report_outcome outcome;
    struct progress progress;
    struct watcher *meter;
    const char *output_path;
};

static void stop_meter(void *state)
{
    struct job *job = state;
    watcher_stop(job->meter);
    job->meter = NULL;
}

static bool wants_color(const struct query *query, bool is_terminal)
{
    const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (query->color != COLOR_AUTO)
        return query->color == COLOR_ALWAYS;
    return is_terminal && !(no_color && *no_color) && terminal && strcmp(terminal, "dumb") != 0;
}

/* A file or pipe gets the same UTF-8 in every locale; only a terminal may need ASCII. */
static void describe_destination(struct report_request *request)
{
    int descriptor = fileno(request->out);
    bool is_terminal = isatty(descriptor);
    bool is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    request->color = wants_color(request->query, is_terminal);
    request->ascii = request->query->ascii || (is_terminal && !is_utf8);
    if (!is_utf8)
        setlocale(LC_CTYPE, "C.UTF-8"); /* for the widths of characters */

    struct winsize size;
    if (is_terminal && ioctl(descriptor, TIOCGWINSZ, &size) == 0)
        request->width = size.ws_col;
}

static bool choose_output_path(struct job *job, struct error *error)
{
    struct invocation *invocation = job->invocation;
    const char *path = job->output_path = job->query.output;
    if (strcmp(invocation->report->name, "export") == 0) {
        const struct format *format = export_format(&job->query, error);
        struct stat status;
        if (!format)
            return false;
        if (path && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            job->output_path =
                export_path_in(&invocation->arena, path, invocation->path, format, job->query.raw);
    }
    if (path && strcmp(path, "-") != 0 &&
        (same_file(path, invocation->path) ||
         (invocation->baseline_path && same_file(path, invocation->baseline_path))))
        return FAIL(error, ERROR_USAGE,
                    "%s: is the input, and will not be overwritten; name another output file",
                    path);
    return true;
}

static bool open_documents(struct job *job, struct error *error)
{
    const struct invocation *invocation = job->invocation;
    struct source_choice wanted = job->query.source;
    if (invocation->report->first_source && !wanted.name)
        wanted.name = invocation->report->first_source;
    if (invocation->baseline_path &&
        !(job->request.baseline =
              document_open(invocation->baseline_path, &wanted, &job->progress, error)))
        return false;
    job->request.document = document_open(invocation->path, &wanted, &job->progress, error);
    return job->request.document != NULL;
}

static bool write_report(struct job *job, struct error *error)
{
    const struct invocation *invocation = job->invocation;
    if (job->query.follow && invocation->report->follow) {
        struct watcher *watcher = watcher_cancel_on_signal(&job->progress);
        bool done =
            report_write(invocation->report, &job->request, invocation->path, &job->outcome, error);
        watcher_stop(watcher);
        return done;
    }

    if (isatty(STDERR_FILENO) && !job->query.disable_progress)
        job->meter = watcher_show_progress(&job->progress);
    bool done = open_documents(job, error) &&
                check_unused_options(invocation, &job->query, job->request.document,
                                     &job->outcome.warnings, error) &&
                report_write(invocation->report, &job->request, NULL, &job->outcome, error);
    stop_meter(job);
    return done;
}

static bool run_job(struct job *job, struct error *error)
{
    struct invocation *invocation = job->invocation;
    if (!config_resolve(&invocation->config, &invocation->arena, &invocation->query, &job->query,
                        error) ||
        !choose_output_path(job, error))
        return false;
    struct output *output = output_open(job->output_path, error);
    if (!output)
        return false;

    job->request = (struct report_request){
        .query = &job->query,
        .progress = &job->progress,
        .out = output_stream(output),
        .before_output = stop_meter,
        .context = job,
    };
    describe_destination(&job->request);
    if (write_report(job, error))
        return output_commit(output, error);
    output_discard(output);
    return false;
}

static int conclude(const struct job *job)
{
    const struct report_outcome *outcome = &job->outcome;
    if (job->output_path != job->query.output)
        printf("%s\n", job->output_path);
    if (outcome->failed_rows.size) {
        fprintf(stderr, "stackdive: %s", buffer_text(&outcome->failed_rows));
        return STATUS_GATE_FAILED;
    }
    if (outcome->gate_unsound) {
        say("the gate cannot pass: %s", outcome->gate_unsound);
        return STATUS_UNREADABLE;
    }
    if (job->query.strict && warnings_count(&outcome->warnings, WARNING_PLAIN)) {
        say("--strict: there were warnings");
        return STATUS_UNREADABLE;
    }
    return STATUS_DONE;
}

static bool errors_go_with_output(void)
{
    struct stat out, err;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
           out.st_dev == err.st_dev && out.st_ino == err.st_ino;
}

static int run_report(struct invocation *invocation)
{
    struct job job = { .invocation = invocation };
    struct error error = { 0 };
    announce_interruptions();
    warnings_add_all(&job.outcome.warnings, &invocation->warnings);
    bool done = run_job(&job, &error);

    /* One screen or log need not show them twice. */
    bool on_screen =
        done && job.outcome.shows_warnings && !job.output_path && errors_go_with_output();
    if (!on_screen && (done || error.kind != ERROR_USAGE))
        say_warnings(&job.outcome.warnings);
    int status = done ? conclude(&job) : say_error(&error);

    report_outcome_free(&job.outcome);
    if (job.request.document)
        document_close(job.request.document);
    if (job.request.baseline)
        document_close(job.request.baseline);
    return status;
}

int invocation_run(struct invocation *invocation)
{
    if (invocation->action == ACTION_REPORT)
        return run_report(invocation);
    if (invocation->action == ACTION_RECORD)
        return record_run(&invocation->query, invocation->program);

    struct error error = { 0 };
    if (invocation->action == ACTION_HELP)
        help_print(invocation->command);
    else if (invocation->action == ACTION_VERSION)
        printf("stackdive %s\n", PACKAGE_VERSION);
    else if (!completions_print(invocation->query.completions, &error))
        return say_error(&error);
    return output_commit(output_open(NULL, &error), &error) ? STATUS_DONE : say_error(&error);
}
