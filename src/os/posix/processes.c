/* Linux's /proc. */
#include "os/processes.h"

#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"
#include "os/path.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

/* Returns the content of /proc/ID/NAME, which is empty if it cannot be read. */
static struct buffer read_entry(int64_t id, const char *name)
{
    char path[96], chunk[4096];
    struct buffer content = { 0 };
    snprintf(path, sizeof path, "/proc/%" PRId64 "/%s", id, name);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return content;
    for (ssize_t got; (got = read(descriptor, chunk, sizeof chunk)) > 0;)
        buffer_add(&content, chunk, (size_t)got);
    close(descriptor);
    return content;
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static struct id_list ids_in(const char *folder)
{
    struct arena arena = { 0 };
    struct id_list list = { 0 };
    struct texts names = folder_list(&arena, folder, bytes_of_text(""));
    int64_t id;
    for (size_t i = 0; i < names.count; i++)
        if (parse_signed(names.items[i], &id))
            ARRAY_PUSH(list.ids, id);
    arena_free(&arena);
    ARRAY_SORT(list.ids, compare_ids);
    return list;
}

struct id_list process_ids(void)
{
    return ids_in("/proc");
}

struct id_list process_thread_ids(int64_t pid)
{
    char folder[48];
    snprintf(folder, sizeof folder, "/proc/%" PRId64 "/task", pid);
    return ids_in(folder);
}

/* The name stands in parentheses and may hold any character, so fields count from the last. */
bool process_status_of(int64_t pid, struct process_status *status)
{
    enum { STATE_FIELD = 3, START_TIME_FIELD = 22 };
    struct buffer stat = read_entry(pid, "stat");
    const char *open = strchr(buffer_text(&stat), '('), *close = strrchr(buffer_text(&stat), ')');
    const char *at = open && close && close[1] ? close + 1 : NULL;
    char state = at ? at[1] : 'X';
    for (int field = STATE_FIELD; at && field < START_TIME_FIELD; field++)
        at = strchr(at + 1, ' ');
    if (at) {
        snprintf(status->name, sizeof status->name, "%.*s", (int)(close - open - 1), open + 1);
        status->start_time = strtoull(at, NULL, 10);
        status->is_suspended = state == 'T';
    }
    buffer_free(&stat);
    return at && state != 'Z' && state != 'X';
}

/* Returns the last number on the line of a status file that has this label. */
static int64_t last_number(const struct buffer *status, const char *label, int64_t otherwise)
{
    const char *at = strstr(buffer_text(status), label);
    int64_t number = otherwise;
    char *end;
    for (at = at ? at + strlen(label) : ""; *at == '\t'; at = end) {
        number = strtoll(at, &end, 10);
        if (end == at)
            break;
    }
    return number;
}

struct process_identity process_identity_of(int64_t id)
{
    struct buffer status = read_entry(id, "status");
    struct process_identity identity = { last_number(&status, "\nTgid:", id),
                                         last_number(&status, "\nNSpid:", id),
                                         (uint32_t)last_number(&status, "\nUid:", 0) };
    buffer_free(&status);
    return identity;
}

bool process_is_ours(struct process_identity identity)
{
    return geteuid() == 0 || geteuid() == identity.user;
}

const char *user_name(struct arena *arena, uint32_t user)
{
    struct passwd entry, *found = NULL;
    char room[4096];
    getpwuid_r(user, &entry, room, sizeof room, &found);
    return found ? arena_text(arena, found->pw_name) : arena_format(arena, "%" PRIu32, user);
}

/* Reads an entry whose texts each end in a NUL. */
static struct texts read_texts(struct arena *arena, int64_t pid, const char *name)
{
    struct buffer content = read_entry(pid, name);
    const char *start = arena_copy(arena, buffer_bytes(&content)), *end = start + content.size;
    size_t count = 0;
    for (const char *at = start; at < end; at += strlen(at) + 1)
        count++;
    const char **items = arena_allocate(arena, count, sizeof *items);
    for (size_t i = 0; i < count; start += strlen(start) + 1)
        items[i++] = start;
    buffer_free(&content);
    return (struct texts){ items, count };
}

struct texts process_arguments(struct arena *arena, int64_t pid)
{
    return read_texts(arena, pid, "cmdline");
}

const char *process_variable(struct arena *arena, int64_t pid, const char *name)
{
    struct texts variables = read_texts(arena, pid, "environ");
    size_t size = strlen(name);
    for (size_t i = 0; i < variables.count; i++)
        if (text_starts_with(variables.items[i], name) && variables.items[i][size] == '=')
            return variables.items[i] + size + 1;
    return NULL;
}

const char *process_mapped_file(struct arena *arena, int64_t pid, const char *name)
{
    struct buffer maps = read_entry(pid, "maps");
    const char *ending = arena_format(arena, "/%s", name), *path = NULL;
    const char *found = strstr(buffer_text(&maps), ending), *line = found;
    if (found) {
        while (line > maps.data && line[-1] != '\n')
            line--;
        line = strchr(line, '/');
        path = arena_format(arena, "%.*s%s", (int)(found - line), line, ending);
    }
    buffer_free(&maps);
    return path;
}

/* Root in a container often may not look into another user's process, but shares its files. */
const char *process_path(struct arena *arena, int64_t pid, const char *path)
{
    const char *start =
        arena_format(arena, "/proc/%" PRId64 "/%s", pid, path[0] == '/' ? "root" : "cwd/");
    return path_exists(start) ? arena_format(arena, "%s%s", start, path) : path;
}

bool thread_status_of(int64_t pid, int64_t tid, struct thread_status *status)
{
    char name[48];
    snprintf(name, sizeof name, "task/%" PRId64 "/comm", tid);
    struct buffer comm = read_entry(pid, name);
    snprintf(name, sizeof name, "task/%" PRId64 "/schedstat", tid);
    struct buffer times = read_entry(pid, name);
    bool is_read = comm.size && times.size;
    if (is_read) {
        snprintf(status->name, sizeof status->name, "%.*s", (int)comm.size - 1, comm.data);
        char *rest;
        status->cpu_ns = strtoull(times.data, &rest, 10);
        status->ready_ns = strtoull(rest, NULL, 10);
    }
    buffer_free(&comm);
    buffer_free(&times);
    return is_read;
}

/* In a bare chroot, every process would seem to be missing. */
bool processes_can_be_traced(struct error *error)
{
    return path_exists("/proc/self") ||
           FAIL(error, ERROR_INPUT,
                "`record`, `ps` and --pid need Linux's /proc, which is not mounted here");
}
