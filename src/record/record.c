/* The traces are written into a new folder, and move to their places when all have ended. */
#include "record/record.h"

#include "base/number.h"
#include "base/text.h"
#include "decode/record.h"
#include "formats/diagnostics/last_words.h"
#include "formats/existing.h"
#include "formats/nettrace/nettrace.h"
#include "options/inputs.h"
#include "options/words.h"
#include "os/child.h"
#include "os/output.h"
#include "os/path.h"
#include "os/processes.h"
#include "pattern/regex.h"
#include "record/port.h"
#include "record/providers.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>

#define EXTENSION ".nettrace"

struct written_trace {
    const char *path; /* in the folder */
    const struct port_trace *process;
    uint64_t size;
};

struct recorder {
    struct record_job *job;
    struct arena *arena;
    const char *output; /* as the user wrote it */
    const char *target; /* the same, with a symbolic link followed */
    const char *folder; /* absolute, since the program may change its directory */
    ARRAY(struct written_trace) traces;
};

PRINTF_LIKE(2, 3) static void tell(struct recorder *recorder, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    recorder->job->messages =
        texts_with(recorder->arena, recorder->job->messages, buffer_text(&text));
    buffer_free(&text);
}

/* An argument may be the assembly that `dotnet` runs, or a script. A trace there is only data. */
static bool is_part_of_program(struct arena *arena, struct texts program, const char *path)
{
    if (program.count == 0)
        return false;
    const char *file = child_find_program(arena, program.items[0]);
    const char *real = path_resolved(arena, file);
    if (same_file(path, file) || (real && same_file(path, arena_format(arena, "%s.dll", real))))
        return true;
    for (size_t i = 1; i < program.count; i++)
        if (strcmp(program.items[i], "-") != 0 && same_file(path, program.items[i]))
            return existing_file(path, NULL).kind != EXISTING_TRACE;
    return false;
}

static bool check_replaceable(struct arena *arena, const struct options *options,
                              struct texts program, const char *path, struct error *error)
{
    if (is_part_of_program(arena, program, path) ||
        is_named_input(options, &(struct config){ 0 }, path))
        return refuse_overwriting(path, error);
    struct existing existing = existing_file(path, NULL);
    return options->settings.force || existing.kind < EXISTING_PROGRAM ||
           refuse_replacing(path, existing.description, error);
}

/* An empty file, as mktemp makes, is not worth the loss of an earlier NAME.old. */
static bool is_worth_keeping(const char *path)
{
    return path_size(path) > 0;
}

static const char *old_name(struct recorder *recorder, const char *path)
{
    return arena_format(recorder->arena, "%s" OLD_SUFFIX, path);
}

static bool choose_target(struct recorder *recorder, const struct options *options,
                          struct texts program, const char *name, struct error *error)
{
    const char *output = options->settings.output
                             ? options->settings.output
                             : arena_format(recorder->arena, "%s" EXTENSION, name);
    recorder->output = recorder->target = output;
    bool exists = path_exists(output), is_missing = !exists && errno == ENOENT;
    if (exists ? path_is_file(output) && !path_is_writable(output) : !is_missing)
        return FAIL(error, ERROR_INPUT, "%s: cannot write: %s", output, strerror(errno));
    if (!*output || strcmp(output, "-") == 0 || (exists && !path_is_file(output)))
        return FAIL(error, ERROR_USAGE, "record -o needs the name of a plain file, not '%s'",
                    output);
    const char *resolved = path_is_link(output) ? path_resolved(recorder->arena, output) : NULL;
    if (resolved)
        recorder->target = resolved;
    return check_replaceable(recorder->arena, options, program, output, error) &&
           (!is_worth_keeping(output) ||
            check_replaceable(recorder->arena, options, program,
                              old_name(recorder, recorder->target), error));
}

/* Beside the target, so that a trace moves there without being copied. */
static bool make_folder(struct recorder *recorder, struct error *error)
{
    const char *slash = strrchr(recorder->target, '/');
    int length = slash ? (int)(slash + 1 - recorder->target) : 0;
    const char *folder =
        folder_make_unique(recorder->arena, arena_format(recorder->arena, "%.*s.stackdive-", length,
                                                         recorder->target));
    if (!folder)
        return FAIL(error, ERROR_INPUT, "%s: cannot write there: %s", recorder->output,
                    strerror(errno));
    const char *absolute = path_resolved(recorder->arena, folder);
    recorder->folder = absolute ? absolute : folder;
    return true;
}

struct trace_contents {
    bool is_readable;
    bool is_of_sdk; /* the process was the `dotnet` command, MSBuild, a compiler or the like */
    struct texts providers; /* those that wrote an event */
};

static bool look_for_sdk(void *context, const struct event *event)
{
    struct trace_contents *contents = context;
    struct record record;
    record_read(&record, event, record_type_of(event->type), KIND_BIT(KIND_PROCESS_INFO));
    if (record.kind != KIND_PROCESS_INFO)
        return true;
    struct buffer command_line = { 0 };
    struct error ignored;
    record_add_text(&record, record.process.command_line, &command_line);
    struct regex *sdk = regex_compile("/sdk/[0-9].*?\\.[0-9].*?/.*\\.dll", 0, &ignored);
    contents->is_of_sdk = regex_matches(sdk, buffer_text(&command_line));
    regex_free(sdk);
    buffer_free(&command_line);
    return true;
}

/* This costs one pass over the file. */
static struct trace_contents trace_contents_of(struct arena *arena, const char *path)
{
    struct trace_contents contents = { 0 };
    struct error error = { 0 };
    struct warnings warnings = { 0 };
    struct file *file = file_open(path, &error);
    struct event_stream *stream = file ? nettrace_open_file(file, path, &error) : NULL;
    if (!stream)
        return contents;

    stream->ops->grow(stream, true, NULL, &error);
    contents.is_readable = true;
    stream->ops->scan(stream, (struct event_sink){ look_for_sdk, &contents }, &warnings, NULL,
                      &error);
    const struct event_type *type;
    for (uint32_t i = 0; (type = event_type_at(stream, i)); i++)
        if (!texts_contain(contents.providers, type->provider_name))
            contents.providers = texts_with(arena, contents.providers, type->provider_name);
    warnings_free(&warnings);
    stream->ops->close(stream);
    return contents;
}

static const char *path_in_folder(struct recorder *recorder, const char *name)
{
    return arena_format(recorder->arena, "%s/%s", recorder->folder, name);
}

static int compare_traces(const void *left, const void *right)
{
    const struct written_trace *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size)
                              : COMPARE(a->process->pid, b->process->pid);
}

/* Lists the traces, largest first, and removes empty files. Returns whether a failure was told. */
static bool list_traces(struct recorder *recorder, struct port_traces processes)
{
    bool has_failed = false;
    for (size_t i = 0; i < processes.count; i++) {
        const struct port_trace *process = &processes.items[i];
        const char *path = path_in_folder(recorder, process->file_name);
        struct written_trace trace = { path, process, path_size(path) };
        if (trace.size > 0)
            ARRAY_PUSH(recorder->traces, trace);
        else if (*process->file_name)
            remove(path);
        has_failed |= process->end == SESSION_FAILED;
        if (process->end == SESSION_FAILED)
            tell(recorder, "%s", process->why.message);
    }
    ARRAY_SORT(recorder->traces, compare_traces);
    return has_failed;
}

static bool keep_old(struct recorder *recorder, const char *path)
{
    if (!is_worth_keeping(path))
        return true;
    const char *old = old_name(recorder, path);
    if (rename(path, old) != 0) {
        tell(recorder, "%s: cannot write: %s", old, strerror(errno));
        return false;
    }
    tell(recorder, "kept the earlier %s as %s", path, old);
    return true;
}

static bool move_trace(struct recorder *recorder, const struct written_trace *trace,
                       const char *path)
{
    const char *from = trace->path;
    if (!keep_old(recorder, path))
        tell(recorder, "%s was not replaced; the trace is in %s", path, from);
    else if (rename(from, path) != 0)
        tell(recorder, "%s: cannot write: %s; the trace is in %s", path, strerror(errno), from);
    else
        return true;
    return false;
}

/* start.nettrace becomes start.1234.nettrace. */
static const char *path_for_other(struct recorder *recorder, const struct written_trace *trace)
{
    size_t stem = strlen(recorder->output);
    if (text_ends_with(recorder->output, EXTENSION))
        stem -= strlen(EXTENSION);
    return arena_format(recorder->arena, "%.*s.%" PRId64 EXTENSION, (int)stem, recorder->output,
                        trace->process->pid);
}

/* `dotnet run` and `dotnet test` are launchers too, though they write a trace. */
static bool launches_through_sdk(struct texts program)
{
    return program.count > 1 && strcmp(path_base_name(program.items[0]), "dotnet") == 0 &&
           (strcmp(program.items[1], "run") == 0 || strcmp(program.items[1], "test") == 0);
}

/* A build server stays behind. */
static bool is_of_users_program(struct recorder *recorder, const struct written_trace *trace)
{
    return !process_is_running(trace->process->pid) &&
           !trace_contents_of(recorder->arena, trace->path).is_of_sdk;
}

static const struct written_trace *choose_trace(struct recorder *recorder, struct texts program,
                                                int64_t pid)
{
    const struct written_trace *traces = recorder->traces.items, *own = NULL;
    for (size_t i = 0; i < recorder->traces.count; i++)
        if (traces[i].process->pid == pid)
            own = &traces[i];
    if (recorder->traces.count == 1 || (own && !launches_through_sdk(program)))
        return own ? own : traces;

    for (size_t i = 0; i < recorder->traces.count; i++)
        if (&traces[i] != own && is_of_users_program(recorder, &traces[i]))
            return &traces[i];
    return own ? own : traces;
}

static bool save_chosen(struct recorder *recorder, const struct written_trace *chosen)
{
    if (!move_trace(recorder, chosen, recorder->target))
        return false;
    tell(recorder, "wrote %s (%s bytes), the trace of %s; open it with: stackdive %s",
         recorder->output, number_grouped((double)chosen->size, 0).text, chosen->process->name,
         words_join(recorder->arena, (struct texts){ &recorder->output, 1 }));

    /* The runtime says nothing when no EventSource has a given name. */
    struct texts wanted = event_sources_among(recorder->arena, recorder->job->providers);
    struct trace_contents contents = { 0 };
    if (wanted.count)
        contents = trace_contents_of(recorder->arena, recorder->target);
    for (size_t i = 0; contents.is_readable && i < wanted.count; i++)
        if (!texts_contain(contents.providers, wanted.items[i]))
            tell(recorder,
                 "warning: %s has no event of %s; an EventSource's name must be exact, even in "
                 "letter case",
                 recorder->output, wanted.items[i]);
    return true;
}

static bool save_traces(struct recorder *recorder, struct texts program, int64_t pid)
{
    const struct written_trace *traces = recorder->traces.items;
    const struct written_trace *chosen = choose_trace(recorder, program, pid);
    bool ok = true;
    for (size_t i = 0; i < recorder->traces.count; i++) {
        if (&traces[i] == chosen)
            continue;
        const char *path = path_for_other(recorder, &traces[i]);
        if (move_trace(recorder, &traces[i], path))
            tell(recorder, "wrote %s, the trace of %s%s", path, traces[i].process->name,
                 traces[i].process->pid == pid ? ", the launcher" : "");
        else
            ok = false;
    }
    if (chosen->process->pid != pid && recorder->traces.count > 1)
        tell(recorder,
             "the program is a launcher; taking the largest trace of what it ran, that of process "
             "%" PRId64,
             chosen->process->pid);
    return save_chosen(recorder, chosen) && ok;
}

static void tell_of_deaths(struct recorder *recorder, const char *name, struct child child,
                           bool is_tapped)
{
    if (child.signal)
        tell(recorder, "%s ended by signal %d (%s)", name, child.signal, child.signal_name);
    bool may_have_thrown = !is_tapped && (child.signal == 0 || child.signal == SIGABRT);
    for (size_t i = 0; i < recorder->traces.count; i++) {
        const struct port_trace *process = recorder->traces.items[i].process;
        if (process->end == SESSION_DIED)
            tell(recorder, "%s; its trace lacks up to the last 100 ms%s", process->why.message,
                 may_have_thrown ? ", and so perhaps the throw of an exception that the runtime "
                                   "printed above"
                                 : "");
    }
}

/* Returns whether the traces were saved. */
static bool conclude(struct recorder *recorder, struct child child, struct port_traces processes,
                     bool is_tapped)
{
    struct texts program = recorder->job->program;
    const char *name = program.items[0];
    if (child.start_error) {
        tell(recorder, "cannot run %s: %s", name, strerror(child.start_error));
        return false;
    }
    bool has_failed = list_traces(recorder, processes);
    tell_of_deaths(recorder, name, child, is_tapped);
    if (processes.has_survivors)
        tell(
            recorder,
            "%s has left processes running, which are no longer traced. A trace-keeper stays until "
            "they end, since a .NET program that they start would wait for it",
            name);
    if (recorder->traces.count == 0 && !has_failed)
        tell(recorder,
             "%s wrote no trace, so %s was not written; only a program that runs on .NET 5 or "
             "later, with its diagnostics on, can be recorded",
             name, recorder->output);
    return recorder->traces.count && save_traces(recorder, program, child.pid) && !has_failed;
}

static struct texts runtime_settings(struct arena *arena, const struct port *port)
{
    struct texts settings = texts_with(arena, (struct texts){ 0 }, port_setting(port));
    /* Images often turn diagnostics off. Only what the recording needs is turned on again. */
    settings = texts_with(arena, settings, "DOTNET_EnableDiagnostics_IPC=1");
    const char *all = getenv("DOTNET_EnableDiagnostics");
    all = all ? all : getenv("COMPlus_EnableDiagnostics");
    if (all && strcmp(all, "0") == 0) {
        settings = texts_with(arena, settings, "DOTNET_EnableDiagnostics=1");
        settings = texts_with(arena, settings, "COMPlus_EnableDiagnostics=1");
        settings = texts_with(arena, settings, "DOTNET_EnableDiagnostics_Debugger=0");
        settings = texts_with(arena, settings, "DOTNET_EnableDiagnostics_Profiler=0");
    }
    /* Otherwise `dotnet test` kills its test host 100 ms into the rundown. */
    if (!getenv("VSTEST_TESTHOST_SHUTDOWN_TIMEOUT"))
        settings = texts_with(arena, settings, "VSTEST_TESTHOST_SHUTDOWN_TIMEOUT=10000");
    return settings;
}

static bool record_command(struct recorder *recorder, struct error *error)
{
    struct record_job *job = recorder->job;
    struct texts program = job->program;
    const struct signal_mask *mask = child_hold_signals(recorder->arena);
    if (!choose_target(recorder, job->options, program, path_base_name(program.items[0]), error) ||
        !make_folder(recorder, error))
        return false;
    struct session_request request = { job->providers,
                                       .wants_rundown = true,
                                       .survives_death = true,
                                       .reads_threads = true,
                                       .duration_ms = job->options->settings.duration_ms.value,
                                       .last_words = path_in_folder(recorder, "last-words") };
    struct port *port = port_open(recorder->arena, recorder->folder, &request, error);
    if (!port)
        return false;
    struct tap *tap = tap_open(request.last_words, last_words_markers());
    bool is_tapped = tap != NULL;
    struct child child = child_run(program, runtime_settings(recorder->arena, port), mask, tap);
    tap_close(tap);
    job->status = child.status;
    job->is_saved = conclude(recorder, child, port_close(port), is_tapped);
    remove(request.last_words);
    return true;
}

static bool record_process(struct recorder *recorder, struct error *error)
{
    struct record_job *job = recorder->job;
    const struct settings *settings = &job->options->settings;
    struct watch watch = { .duration_ms = settings->duration_ms.value, .on_start = job->on_start };
    if (!target_find(recorder->arena, (int64_t)settings->pid.value, &watch.target, error) ||
        !choose_target(recorder, job->options, job->program, watch.target.name, error) ||
        !make_folder(recorder, error))
        return false;
    struct port_trace process = { .pid = watch.target.pid };
    snprintf(process.name, sizeof process.name, "%s", watch.target.name);
    struct written_trace trace = { path_in_folder(recorder, "trace"), &process, 0 };
    struct file *file = file_create(trace.path, error);
    bool has_trace = file && watch_into(&watch, job->providers, file, &process.end, error);
    file_close(file);
    if (!has_trace) {
        remove(trace.path);
        return false;
    }
    if (process.end != SESSION_STOPPED)
        tell(recorder, "%s", error->message);
    trace.size = path_size(trace.path);
    job->is_saved = save_chosen(recorder, &trace) && process.end < SESSION_DIED;
    return true;
}

bool record_job_prepare(struct record_job *job, struct warnings *notes, struct error *error)
{
    bool has_pid = job->options->settings.pid.is_set;
    if (!processes_can_be_traced(error))
        return false;
    if (job->program.count == 0 && !has_pid)
        return FAIL(error, ERROR_USAGE,
                    "record needs a program: stackdive record [OPTION...] -- PROGRAM "
                    "[ARGUMENT...], or --pid N");
    if (job->program.count && has_pid)
        return FAIL(error, ERROR_USAGE, "record takes --pid or a program, not both");
    return record_providers(&job->arena, job->options, &job->providers, notes, error);
}

bool record_job_run(struct record_job *job, struct error *error)
{
    struct recorder recorder = { .job = job, .arena = &job->arena };
    bool ran =
        job->program.count ? record_command(&recorder, error) : record_process(&recorder, error);
    if (recorder.folder)
        remove(recorder.folder);
    ARRAY_FREE(recorder.traces);
    return ran;
}
