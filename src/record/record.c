/*
 * Every .NET process that inherits the settings writes a trace, so they write into a new folder,
 * each under its process id. When the program has ended the traces move to their places.
 */
#include "record/record.h"

#include "base/number.h"
#include "base/text.h"
#include "decode/record.h"
#include "formats/existing.h"
#include "formats/nettrace/nettrace.h"
#include "options/inputs.h"
#include "options/words.h"
#include "os/child.h"
#include "os/output.h"
#include "os/path.h"
#include "pattern/regex.h"
#include "record/providers.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define EXTENSION ".nettrace"

struct written_trace {
    const char *name; /* in the folder */
    int64_t pid;
    uint64_t size;
};

struct session {
    struct record_job *job;
    struct arena *arena;
    const char *output; /* as the user wrote it */
    const char *target; /* the same, with a symbolic link followed */
    const char *folder; /* absolute, since the program may change its directory */
    ARRAY(struct written_trace) traces;
};

PRINTF_LIKE(2, 3) static void tell(struct session *session, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    session->job->messages = texts_with(session->arena, session->job->messages, buffer_text(&text));
    buffer_free(&text);
}

/* An argument may be the assembly that `dotnet` runs, or a script. A trace there is only data. */
static bool is_part_of_program(struct arena *arena, struct texts program, const char *path)
{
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

static const char *old_name(struct session *session, const char *path)
{
    return arena_format(session->arena, "%s" OLD_SUFFIX, path);
}

static bool choose_target(struct session *session, const struct options *options,
                          struct texts program, struct error *error)
{
    const char *output = options->settings.output ? options->settings.output
                                                  : arena_format(session->arena, "%s" EXTENSION,
                                                                 path_base_name(program.items[0]));
    session->output = session->target = output;
    bool exists = path_exists(output), is_missing = !exists && errno == ENOENT;
    if (exists ? path_is_file(output) && !path_is_writable(output) : !is_missing)
        return FAIL(error, ERROR_INPUT, "%s: cannot write: %s", output, strerror(errno));
    if (!*output || strcmp(output, "-") == 0 || (exists && !path_is_file(output)))
        return FAIL(error, ERROR_USAGE, "record -o needs the name of a plain file, not '%s'",
                    output);
    const char *resolved = path_is_link(output) ? path_resolved(session->arena, output) : NULL;
    if (resolved)
        session->target = resolved;
    return check_replaceable(session->arena, options, program, output, error) &&
           (!is_worth_keeping(output) ||
            check_replaceable(session->arena, options, program, old_name(session, session->target),
                              error));
}

/* Beside the target, so that a trace moves there without being copied. */
static bool make_folder(struct session *session, struct error *error)
{
    const char *slash = strrchr(session->target, '/');
    int length = slash ? (int)(slash + 1 - session->target) : 0;
    const char *folder = folder_make_unique(
        session->arena, arena_format(session->arena, "%.*s.stackdive-", length, session->target));
    if (!folder)
        return FAIL(error, ERROR_INPUT, "%s: cannot write there: %s", session->output,
                    strerror(errno));
    const char *absolute = path_resolved(session->arena, folder);
    session->folder = absolute ? absolute : folder;
    return true;
}

static struct texts runtime_settings(struct session *session, const char *providers)
{
    struct arena *arena = session->arena;
    struct texts settings = texts_with(arena, (struct texts){ 0 }, "DOTNET_EnableEventPipe=1");
    /* Otherwise events wait in memory until the exit, and a crash or a long run loses them. */
    settings = texts_with(arena, settings, "DOTNET_EventPipeOutputStreaming=1");
    settings =
        texts_with(arena, settings, arena_format(arena, "DOTNET_EventPipeConfig=%s", providers));
    return texts_with(arena, settings,
                      arena_format(arena, "DOTNET_EventPipeOutputPath=%s/{pid}", session->folder));
}

struct trace_contents {
    bool is_readable, is_damaged;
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
    contents.is_damaged = warnings_count(&warnings, WARNING_DAMAGE) > 0;
    const struct event_type *type;
    for (uint32_t i = 0; (type = event_type_at(stream, i)); i++)
        if (!texts_contain(contents.providers, type->provider_name))
            contents.providers = texts_with(arena, contents.providers, type->provider_name);
    warnings_free(&warnings);
    stream->ops->close(stream);
    return contents;
}

static const char *path_in_folder(struct session *session, const char *name)
{
    return arena_format(session->arena, "%s/%s", session->folder, name);
}

static int compare_traces(const void *left, const void *right)
{
    const struct written_trace *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->pid, b->pid);
}

/* Lists the traces, largest first, and removes empty files. */
static void list_traces(struct session *session)
{
    struct texts names = folder_list(session->arena, session->folder, bytes_of_text(""));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = path_in_folder(session, names.items[i]);
        if (!path_is_file(path) || path_is_link(path))
            continue;
        struct written_trace trace = { names.items[i], 0, path_size(path) };
        if (!parse_signed(trace.name, &trace.pid))
            trace.pid = 0;
        if (trace.size > 0)
            ARRAY_PUSH(session->traces, trace);
        else
            remove(path);
    }
    ARRAY_SORT(session->traces, compare_traces);
}

static bool keep_old(struct session *session, const char *path)
{
    if (!is_worth_keeping(path))
        return true;
    const char *old = old_name(session, path);
    if (rename(path, old) != 0) {
        tell(session, "%s: cannot write: %s", old, strerror(errno));
        return false;
    }
    tell(session, "kept the earlier %s as %s", path, old);
    return true;
}

static bool move_trace(struct session *session, const struct written_trace *trace, const char *path)
{
    const char *from = path_in_folder(session, trace->name);
    /* A trace holds command lines, paths and the messages of exceptions. */
    path_make_private(from);
    if (!keep_old(session, path))
        tell(session, "%s was not replaced; the trace is in %s", path, from);
    else if (rename(from, path) != 0)
        tell(session, "%s: cannot write: %s; the trace is in %s", path, strerror(errno), from);
    else
        return true;
    return false;
}

/* start.nettrace becomes start.1234.nettrace. */
static const char *path_for_other(struct session *session, const struct written_trace *trace)
{
    size_t stem = strlen(session->output);
    if (text_ends_with(session->output, EXTENSION))
        stem -= strlen(EXTENSION);
    return arena_format(session->arena, "%.*s.%s" EXTENSION, (int)stem, session->output,
                        trace->name);
}

/* `dotnet run` and `dotnet test` are launchers too, though they write a trace. */
static bool launches_through_sdk(struct texts program)
{
    return program.count > 1 && strcmp(path_base_name(program.items[0]), "dotnet") == 0 &&
           (strcmp(program.items[1], "run") == 0 || strcmp(program.items[1], "test") == 0);
}

/* A build server stays behind, and its trace does not say what it is until it ends. */
static bool is_of_users_program(struct session *session, const struct written_trace *trace)
{
    return !process_is_running(trace->pid) &&
           !trace_contents_of(session->arena, path_in_folder(session, trace->name)).is_of_sdk;
}

static const struct written_trace *choose_trace(struct session *session, struct texts program,
                                                int64_t pid)
{
    const struct written_trace *traces = session->traces.items, *own = NULL;
    for (size_t i = 0; i < session->traces.count; i++)
        if (traces[i].pid == pid)
            own = &traces[i];
    if (session->traces.count == 1 || (own && !launches_through_sdk(program)))
        return own ? own : traces;

    for (size_t i = 0; i < session->traces.count; i++)
        if (&traces[i] != own && is_of_users_program(session, &traces[i]))
            return &traces[i];
    return own ? own : traces;
}

static bool save_traces(struct session *session, struct texts program, int64_t pid)
{
    const struct written_trace *traces = session->traces.items;
    const struct written_trace *chosen = choose_trace(session, program, pid);
    bool ok = true;
    for (size_t i = 0; i < session->traces.count; i++) {
        if (&traces[i] == chosen)
            continue;
        const char *path = path_for_other(session, &traces[i]);
        if (move_trace(session, &traces[i], path))
            tell(session, "wrote %s, the trace of %s", path,
                 traces[i].pid == pid ? "the launcher" : "another process that it started");
        else
            ok = false;
    }
    if (!move_trace(session, chosen, session->target))
        return false;
    if (chosen->pid != pid && session->traces.count > 1)
        tell(
            session,
            "the program is a launcher; taking the largest trace of what it ran, that of process %s",
            chosen->name);
    tell(session, "wrote %s (%s bytes); open it with: stackdive %s", session->output,
         number_grouped((double)chosen->size, 0).text,
         words_join(session->arena, (struct texts){ &session->output, 1 }));
    return ok;
}

/* The runtime says nothing when it cannot write, or when no EventSource has a given name. */
static void warn_of_gaps(struct session *session, bool was_killed)
{
    struct trace_contents contents = trace_contents_of(session->arena, session->target);
    if (contents.is_damaged && !was_killed)
        tell(session, "warning: %s is not whole: the disk is full, or the program ended abruptly",
             session->output);
    for (size_t i = 0; contents.is_readable && i < session->job->event_sources.count; i++)
        if (!texts_contain(contents.providers, session->job->event_sources.items[i]))
            tell(session,
                 "warning: %s has no event of %s; an EventSource's name must be exact, even in "
                 "letter case",
                 session->output, session->job->event_sources.items[i]);
}

/* Returns whether the traces were saved. */
static bool conclude(struct session *session, struct texts program, struct child child)
{
    const char *name = program.items[0];
    if (child.start_error) {
        tell(session, "cannot run %s: %s", name, strerror(child.start_error));
        return false;
    }
    list_traces(session);
    if (child.signal)
        tell(session, "%s ended by signal %d (%s)%s", name, child.signal, child.signal_name,
             session->traces.count
                 ? "; its trace lacks some method names and up to the last 100 ms, "
                   "which may have held a fatal exception"
                 : "");
    if (session->traces.count == 0)
        tell(
            session,
            "%s wrote no trace, so %s was not written; only a program that runs on .NET 5 or later "
            "can be recorded",
            name, session->output);
    bool ok = session->traces.count && save_traces(session, program, child.pid);
    if (ok)
        warn_of_gaps(session, child.signal != 0);
    return ok;
}

bool record_job_prepare(struct record_job *job, struct warnings *notes, struct error *error)
{
    if (job->program.count == 0)
        return FAIL(
            error, ERROR_USAGE,
            "record needs a program: stackdive record [OPTION...] -- PROGRAM [ARGUMENT...]");
    struct provider_list providers;
    if (!record_providers(&job->arena, job->options, &providers, notes, error))
        return false;
    job->event_sources = event_sources_among(&job->arena, providers);
    job->providers = "";
    for (size_t i = 0; i < providers.count; i++) {
        const struct provider_request *item = &providers.items[i];
        job->providers =
            arena_format(&job->arena, "%s%s%s:0x%" PRIX64 ":%" PRIu64 "%s%s", job->providers,
                         i ? "," : "", item->name, item->keywords, item->level,
                         item->arguments ? ":" : "", item->arguments ? item->arguments : "");
    }
    return true;
}

bool record_job_run(struct record_job *job, struct error *error)
{
    struct session session = { .job = job, .arena = &job->arena };
    struct texts program = job->program;
    const struct signal_mask *mask = child_hold_signals(session.arena);
    if (!choose_target(&session, job->options, program, error) || !make_folder(&session, error))
        return false;
    struct child child = child_run(program, runtime_settings(&session, job->providers), mask);
    job->status = child.status;
    job->is_saved = conclude(&session, program, child);
    remove(session.folder);
    ARRAY_FREE(session.traces);
    return true;
}
