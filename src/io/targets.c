/* Finds a runtime's socket from its process. A socket's file alone proves nothing. */
#include "io/targets.h"

#include "base/text.h"
#include "os/socket.h"

#include <inttypes.h>

#define RUNTIME_LIBRARY "libcoreclr.so"

/* The runtime cuts off a path that is too long for a socket. */
static const char *socket_path_of(struct arena *arena, int64_t pid, int64_t inner_pid,
                                  uint64_t start_time)
{
    const char *folder = process_variable(arena, pid, "TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    const char *path =
        arena_format(arena, "%s%sdotnet-diagnostic-%" PRId64 "-%" PRIu64 "-socket", folder,
                     text_ends_with(folder, "/") ? "" : "/", inner_pid, start_time);
    return process_path(arena, pid, arena_format(arena, "%.*s", SOCKET_PATH_LIMIT, path));
}

/* `dotnet` is only the host of the assembly that it is given. */
static const char *program_name(struct arena *arena, int64_t pid, const char *system_name)
{
    struct texts arguments = process_arguments(arena, pid);
    const char *name = arguments.count ? path_base_name(arguments.items[0]) : "";
    for (size_t i = 1; i < arguments.count && strcmp(name, "dotnet") == 0; i++) {
        const char *file = path_base_name(arguments.items[i]);
        if (text_ends_with(file, ".dll") || text_ends_with(file, ".exe"))
            return arena_format(arena, "%.*s", (int)(strlen(file) - strlen(".dll")), file);
        if (i == 1 && file[0] != '-' && strcmp(file, "exec") != 0)
            break;
    }
    /* A process may have put any text in the place of its first argument. */
    return *name && !strchr(name, ' ') ? name : arena_text(arena, system_name);
}

/* An installed runtime lies in a folder that is named after its version. */
static const char *runtime_version(struct arena *arena, int64_t pid)
{
    static const char parent[] = "/Microsoft.NETCore.App/";
    const char *library = process_mapped_file(arena, pid, RUNTIME_LIBRARY);
    const char *version = library ? strstr(library, parent) : NULL;
    if (!version)
        return NULL;
    version += strlen(parent);
    return arena_format(arena, "%.*s", (int)strcspn(version, "/"), version);
}

static bool explain_missing_socket(struct arena *arena, const struct target *target,
                                   struct error *error)
{
    static const char *const switches[] = { "DOTNET_EnableDiagnostics", "COMPlus_EnableDiagnostics",
                                            "DOTNET_EnableDiagnostics_IPC" };
    if (!process_mapped_file(arena, target->pid, RUNTIME_LIBRARY))
        return FAIL(error, ERROR_INPUT,
                    "%s is not a .NET process, or offers no diagnostics; `stackdive ps` lists "
                    "those that do",
                    target->label);
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        const char *value = process_variable(arena, target->pid, switches[i]);
        if (value && strcmp(value, "0") == 0)
            return FAIL(error, ERROR_INPUT,
                        "%s has diagnostics turned off by %s=0; restart it without that",
                        target->label, switches[i]);
    }
    return FAIL(error, ERROR_INPUT,
                "%s has no diagnostics socket at %s: the file was deleted, could not be made, or "
                "is turned off in its settings",
                target->label, target->socket_path);
}

/* Returns false if there is no such process. A thread's id stands for its process. */
static bool locate(struct arena *arena, int64_t id, struct target *target)
{
    struct process_status status;
    int64_t pid = process_identity_of(id).pid;
    if (!process_status_of(pid, &status))
        return false;
    struct process_identity identity = process_identity_of(pid);
    *target = (struct target){ .pid = pid,
                               .start_time = status.start_time,
                               .name = program_name(arena, pid, status.name) };
    target->label = arena_format(arena, "process %" PRId64 " (%s)", pid, target->name);
    if (process_is_ours(identity))
        target->socket_path = socket_path_of(arena, pid, identity.inner_id, status.start_time);
    return true;
}

bool target_find(struct arena *arena, int64_t pid, struct target *target, struct error *error)
{
    if (!processes_can_be_traced(error))
        return false;
    if (!locate(arena, pid, target))
        return FAIL(error, ERROR_INPUT,
                    "there is no process %" PRId64 "; `stackdive ps` lists those that run .NET",
                    pid);
    target->user = user_name(arena, process_identity_of(pid).user);
    if (!target->socket_path)
        return FAIL(error, ERROR_INPUT,
                    "%s belongs to the user %s; run stackdive as that user, or with sudo",
                    target->label, target->user);
    if (!socket_is_at(target->socket_path))
        return explain_missing_socket(arena, target, error);
    target->runtime = runtime_version(arena, target->pid);
    return true;
}

struct target_list targets_list(struct arena *arena)
{
    struct id_list all = process_ids();
    struct target *targets = arena_allocate(arena, all.ids.count, sizeof *targets);
    size_t count = 0;
    for (size_t i = 0; i < all.ids.count; i++) {
        struct arena scratch = { 0 };
        struct target seen;
        struct error ignored;
        if (locate(&scratch, all.ids.items[i], &seen) && seen.socket_path &&
            socket_is_at(seen.socket_path))
            count += target_find(arena, seen.pid, &targets[count], &ignored);
        arena_free(&scratch);
    }
    ARRAY_FREE(all.ids);
    return (struct target_list){ targets, count };
}

bool target_is_running(const struct target *target, struct process_status *status)
{
    return process_status_of(target->pid, status) && status->start_time == target->start_time;
}
