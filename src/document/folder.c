#include "document/folder.h"

#include "base/intern.h"
#include "base/text.h"
#include "formats/etl/etl.h"
#include "formats/existing.h"
#include "os/output.h"
#include "os/path.h"

static bool may_be_trace(const char *path)
{
    enum existing_kind kind = existing_file(path, NULL).kind;

    return kind != EXISTING_TEXT && kind != EXISTING_PROGRAM && !text_ends_with(path, OLD_SUFFIX);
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
    const char *slash = !*folder || text_ends_with(folder, "/") ? "" : "/";
    const char **paths = arena_allocate(arena, names.count, sizeof *paths);
    const char **others = arena_allocate(arena, names.count, sizeof *others);
    struct folder_traces found = { { paths, 0 }, { others, 0 } };
    struct intern companions = { 0 };

    for (size_t i = 0; i < names.count; i++) {
        paths[i] = arena_format(arena, "%s%s%s", folder, slash, names.items[i]);
        note_companions(&companions, paths[i]);
    }
    for (size_t i = 0; i < names.count; i++) {
        if (names.items[i][0] == '.' || !path_is_file(paths[i]) ||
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
