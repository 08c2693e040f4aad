#include "document/folder.h"

#include "base/intern.h"
#include "base/text.h"
#include "formats/etl/etl.h"
#include "formats/existing.h"
#include "formats/perf/perf_data.h"
#include "os/output.h"
#include "os/path.h"

#include <errno.h>

/* Such a file that holds something else, such as a server's error page, is a failed trace. */
static bool is_named_as_trace(const char *path)
{
    static const char *const endings[] = {
        ".nettrace",     ".etl",           ".etlx",      ".diagsession",
        ".cpuprofile",   ".folded",        ".collapsed", ".speedscope.json",
        ".perfview.xml", ".perfview.json", ".pprof",     ".pb.gz",
        ".etl.zip",      ".trace"
    };

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with_any_case(path, endings[i]))
            return true;
    return false;
}

bool may_be_trace(const char *path)
{
    if (is_named_as_trace(path))
        return true;
    enum existing_kind kind = existing_file(path, NULL).kind;

    return kind != EXISTING_TEXT && kind != EXISTING_PROGRAM && !text_ends_with(path, OLD_SUFFIX);
}

bool is_folder_of_traces(const char *path)
{
    struct arena arena = { 0 };
    bool is_one = path_is_folder(path) && perf_data_file_of(&arena, path) == path;

    arena_free(&arena);
    return is_one;
}

/* A pipe or a device is never opened. The shell may just have made an empty file for our output. */
static bool is_passed_over(const char *path)
{
    if (!path_exists(path))
        return !is_named_as_trace(path);
    if (path_is_folder(path))
        return is_folder_of_traces(path);
    return !path_is_file(path) ||
           (path_size(path) == 0 && !is_named_as_trace(path) &&
            (same_file(path, "/dev/stdout") || same_file(path, "/dev/stderr")));
}

static void note_companions(struct intern *companions, const char *path)
{
    struct arena arena = { 0 };
    struct texts paths = etl_companion_paths(&arena, path);

    for (size_t i = 0; i < paths.count; i++)
        intern_add(companions, bytes_of_text(paths.items[i]));
    arena_free(&arena);
}

struct folder_traces folder_traces(struct arena *arena, const char *folder)
{
    struct texts names = folder_list(arena, folder, bytes_of_text(""));
    const char *slash = *path_last_part(folder) ? "/" : "";
    const char **paths = arena_allocate(arena, names.count, sizeof *paths);
    const char **others = arena_allocate(arena, names.count, sizeof *others);
    struct folder_traces found = { { paths, 0 }, { others, 0 } };
    struct intern companions = { 0 };

    for (size_t i = 0; i < names.count; i++) {
        paths[i] = arena_format(arena, "%s%s%s", folder, slash, names.items[i]);
        note_companions(&companions, paths[i]);
    }
    for (size_t i = 0; i < names.count; i++) {
        if (names.items[i][0] == '.' || is_passed_over(paths[i]) ||
            intern_find(&companions, bytes_of_text(paths[i])) != NONE)
            continue;
        if (may_be_trace(paths[i]))
            paths[found.paths.count++] = paths[i];
        else
            others[found.others.count++] = names.items[i];
    }
    intern_free(&companions);
    return found;
}

static struct texts joined(struct arena *arena, const struct folder_traces *parts, size_t count,
                           bool takes_others)
{
    size_t total = 0;

    for (size_t i = 0; i < count; i++)
        total += (takes_others ? parts[i].others : parts[i].paths).count;
    const char **items = arena_allocate(arena, total, sizeof *items);
    for (size_t i = 0, at = 0; i < count; i++) {
        struct texts part = takes_others ? parts[i].others : parts[i].paths;
        for (size_t j = 0; j < part.count; j++)
            items[at++] = part.items[j];
    }
    return (struct texts){ items, total };
}

bool traces_at(struct arena *arena, struct texts paths, struct folder_traces *found,
               struct error *error)
{
    struct folder_traces *parts = arena_allocate(arena, paths.count, sizeof *parts);

    if (paths.count == 1 && strcmp(paths.items[0], "-") != 0 && !path_exists(paths.items[0]))
        return FAIL(error, ERROR_INPUT, "%s: %s", paths.items[0], strerror(errno));
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        parts[i].paths = (struct texts){ &paths.items[i], 1 };
        if (!is_folder_of_traces(path))
            continue;
        errno = 0;
        if (folder_list(arena, path, bytes_of_text("")).count == 0 && errno != 0)
            return FAIL(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
        parts[i] = folder_traces(arena, path);
        if (parts[i].paths.count == 0)
            return FAIL(error, ERROR_INPUT, "%s: this folder holds no trace", path);
    }
    *found = (struct folder_traces){ joined(arena, parts, paths.count, false),
                                     joined(arena, parts, paths.count, true) };
    return true;
}
