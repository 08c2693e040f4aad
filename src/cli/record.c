/*
 * Every .NET process that inherits the settings writes a trace, so they write into a new folder,
 * each under its process id. When the program has ended the traces move to their places.
 */
#include "cli/record.h"

#include "base/number.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/messages.h"
#include "formats/existing.h"
#include "io/output.h"
#include "options/inputs.h"
#include "options/words.h"
#include "record/child.h"
#include "record/contents.h"
#include "record/providers.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXTENSION ".nettrace"

struct written_trace {
    const char *name; /* in the folder */
    int64_t pid;
    off_t size;
};

struct session {
    struct arena arena;
    const char *output; /* as the user wrote it */
    const char *target; /* the same, with a symbolic link followed */
    const char *folder; /* absolute, since the program may change its directory */
    struct texts event_sources; /* that were asked for by name */
    ARRAY(struct written_trace) traces;
};

static const char *real_path(struct arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? arena_text(arena, resolved) : NULL;
    free(resolved);
    return copy;
}

/* An argument may be the assembly that `dotnet` runs, or a script. A trace there is only data. */
static bool is_part_of_program(struct arena *arena, struct texts program, const char *path)
{
    const char *file = child_find_program(arena, program.items[0]);
    const char *real = real_path(arena, file);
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
    return options->settings.force || existing.kind != EXISTING_OTHER ||
           refuse_replacing(path, existing.description, error);
}

/* An empty file, as mktemp makes, is not worth the loss of an earlier NAME.old. */
static bool is_worth_keeping(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

static const char *old_name(struct session *session, const char *path)
{
    return arena_format(&session->arena, "%s" OLD_SUFFIX, path);
}

static bool choose_target(struct session *session, const struct options *options,
                          struct texts program, struct error *error)
{
    struct stat status;
    const char *output = options->settings.output ? options->settings.output
                                                  : arena_format(&session->arena, "%s" EXTENSION,
                                                                 path_base_name(program.items[0]));
    session->output = session->target = output;
    bool exists = stat(output, &status) == 0;
    if (exists ? S_ISREG(status.st_mode) && access(output, W_OK) != 0 : errno != ENOENT)
        return FAIL(error, ERROR_INPUT, "%s: cannot write: %s", output, strerror(errno));
    if (!*output || strcmp(output, "-") == 0 || (exists && !S_ISREG(status.st_mode)))
        return FAIL(error, ERROR_USAGE, "record -o needs the name of a plain file, not '%s'",
                    output);
    bool is_link = exists && lstat(output, &status) == 0 && S_ISLNK(status.st_mode);
    const char *resolved = is_link ? real_path(&session->arena, output) : NULL;
    if (resolved)
        session->target = resolved;
    return check_replaceable(&session->arena, options, program, output, error) &&
           (!is_worth_keeping(output) ||
            check_replaceable(&session->arena, options, program, old_name(session, session->target),
                              error));
}

/* Beside the target, so that a trace moves there without being copied. */
static bool make_folder(struct session *session, struct error *error)
{
    const char *slash = strrchr(session->target, '/');
    int length = slash ? (int)(slash + 1 - session->target) : 0;
    char *folder = arena_format(&session->arena, "%.*s.stackdive-XXXXXX", length, session->target);
    if (!mkdtemp(folder))
        return FAIL(error, ERROR_INPUT, "%s: cannot write there: %s", session->output,
                    strerror(errno));
    const char *absolute = real_path(&session->arena, folder);
    session->folder = absolute ? absolute : folder;
    return true;
}

static struct texts runtime_settings(struct session *session, const char *providers)
{
    struct arena *arena = &session->arena;
    struct texts settings = texts_with(arena, (struct texts){ 0 }, "DOTNET_EnableEventPipe=1");
    /* Otherwise events wait in memory until the exit, and a crash or a long run loses them. */
    settings = texts_with(arena, settings, "DOTNET_EventPipeOutputStreaming=1");
    settings =
        texts_with(arena, settings, arena_format(arena, "DOTNET_EventPipeConfig=%s", providers));
    return texts_with(arena, settings,
                      arena_format(arena, "DOTNET_EventPipeOutputPath=%s/{pid}", session->folder));
}

static const char *path_in_folder(struct session *session, const char *name)
{
    return arena_format(&session->arena, "%s/%s", session->folder, name);
}

static int compare_traces(const void *left, const void *right)
{
    const struct written_trace *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->pid, b->pid);
}

/* Lists the traces, largest first, and removes empty files. */
static void list_traces(struct session *session)
{
    DIR *listing = opendir(session->folder);
    if (!listing)
        return;
    for (struct dirent *entry; (entry = readdir(listing));) {
        const char *path = path_in_folder(session, entry->d_name);
        struct stat status;
        if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        struct written_trace trace = { arena_text(&session->arena, entry->d_name), 0,
                                       status.st_size };
        if (!parse_signed(trace.name, &trace.pid))
            trace.pid = 0;
        if (trace.size > 0)
            ARRAY_PUSH(session->traces, trace);
        else
            unlink(path);
    }
    closedir(listing);
    ARRAY_SORT(session->traces, compare_traces);
}

static bool keep_old(struct session *session, const char *path)
{
    if (!is_worth_keeping(path))
        return true;
    const char *old = old_name(session, path);
    if (rename(path, old) != 0) {
        say("%s: cannot write: %s", old, strerror(errno));
        return false;
    }
    say("kept the earlier %s as %s", path, old);
    return true;
}

static bool move_trace(struct session *session, const struct written_trace *trace, const char *path)
{
    const char *from = path_in_folder(session, trace->name);
    /* A trace holds command lines, paths and the messages of exceptions. */
    chmod(from, 0600);
    if (!keep_old(session, path))
        say("%s was not replaced; the trace is in %s", path, from);
    else if (rename(from, path) != 0)
        say("%s: cannot write: %s; the trace is in %s", path, strerror(errno), from);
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
    return arena_format(&session->arena, "%.*s.%s" EXTENSION, (int)stem, session->output,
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
    return !(trace->pid > 0 && kill((pid_t)trace->pid, 0) == 0) &&
           !trace_contents_of(&session->arena, path_in_folder(session, trace->name)).is_of_sdk;
}

static const struct written_trace *choose_trace(struct session *session, struct texts program,
                                                pid_t pid)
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

static bool save_traces(struct session *session, struct texts program, pid_t pid)
{
    const struct written_trace *traces = session->traces.items;
    const struct written_trace *chosen = choose_trace(session, program, pid);
    bool ok = true;
    for (size_t i = 0; i < session->traces.count; i++) {
        if (&traces[i] == chosen)
            continue;
        const char *path = path_for_other(session, &traces[i]);
        if (move_trace(session, &traces[i], path))
            say("wrote %s, the trace of %s", path,
                traces[i].pid == pid ? "the launcher" : "another process that it started");
        else
            ok = false;
    }
    if (!move_trace(session, chosen, session->target))
        return false;
    if (chosen->pid != pid && session->traces.count > 1)
        say("the program is a launcher; taking the largest trace of what it ran, that of process %s",
            chosen->name);
    say("wrote %s (%s bytes); open it with: stackdive %s", session->output,
        number_grouped((double)chosen->size, 0).text,
        words_join(&session->arena, (struct texts){ &session->output, 1 }));
    return ok;
}

/* The runtime says nothing when it cannot write, or when no EventSource has a given name. */
static void warn_of_gaps(struct session *session, bool was_killed)
{
    struct trace_contents contents = trace_contents_of(&session->arena, session->target);
    if (contents.is_damaged && !was_killed)
        say("warning: %s is not whole: the disk is full, or the program ended abruptly",
            session->output);
    for (size_t i = 0; contents.is_readable && i < session->event_sources.count; i++)
        if (!texts_contain(contents.providers, session->event_sources.items[i]))
            say("warning: %s has no event of %s; an EventSource's name must be exact, even in "
                "letter case",
                session->output, session->event_sources.items[i]);
}

/* A failure of the program comes before one of ours. */
static int conclude(struct session *session, struct texts program, struct child child)
{
    const char *name = program.items[0];
    if (child.start_error) {
        say("cannot run %s: %s", name, strerror(child.start_error));
        return child.status;
    }
    list_traces(session);
    if (child.signal)
        say("%s ended by signal %d (%s)%s", name, child.signal, strsignal(child.signal),
            session->traces.count
                ? "; its trace lacks some method names and up to the last 100 ms, "
                  "which may have held a fatal exception"
                : "");
    if (session->traces.count == 0)
        say("%s wrote no trace, so %s was not written; only a program that runs on .NET 5 or later "
            "can be recorded",
            name, session->output);
    bool ok = session->traces.count && save_traces(session, program, child.pid);
    if (ok)
        warn_of_gaps(session, child.signal != 0);
    return child.status || ok ? child.status : STATUS_UNREADABLE;
}

int record_run(const struct options *options, struct texts program)
{
    struct session session = { 0 };
    struct warnings notes = { 0 };
    struct error error = { 0 };
    int status;

    if (program.count == 0) {
        say("record needs a program: stackdive record [OPTION...] -- PROGRAM [ARGUMENT...]");
        return STATUS_USAGE;
    }
    /* A message that nobody reads must not stop us from putting the traces in place. */
    signal(SIGPIPE, SIG_IGN);
    const char *providers =
        record_providers(&session.arena, options, &session.event_sources, &notes, &error);
    say_warnings(&notes);
    sigset_t mask = child_hold_signals();
    if (providers && choose_target(&session, options, program, &error) &&
        make_folder(&session, &error)) {
        struct child child = child_run(program, runtime_settings(&session, providers), &mask);
        status = conclude(&session, program, child);
        rmdir(session.folder);
    } else {
        status = say_error(&error);
    }
    warnings_free(&notes);
    ARRAY_FREE(session.traces);
    arena_free(&session.arena);
    return status;
}
