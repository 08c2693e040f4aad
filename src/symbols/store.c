#include "symbols/store.h"

#include "base/text.h"
#include "io/input.h"
#include "os/output.h"
#include "os/path.h"

#include <errno.h>

enum { NAME_LIMIT = 255, COPY_CHUNK = 256 * 1024, TARGET_LIMIT = 4096 };

/* A store that holds this file has one more level, named after a file's first two characters. */
static const char two_tier_mark[] = "index2.txt";

const char *store_safe_name(const char *recorded_path)
{
    const char *name = path_base_name(recorded_path);
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ')
            return NULL;
    /* Not even a name that starts with "..": its first two characters can become a folder. */
    bool is_dots = strcmp(name, ".") == 0 || text_starts_with(name, "..");
    return *name && !is_dots && strlen(name) <= NAME_LIMIT ? name : NULL;
}

bool store_name_matches(const char *file_name, const char *name)
{
    size_t length = strlen(name);
    if (strlen(file_name) != length)
        return false;
    return compare_any_case_n(file_name, name,
                              file_name[length - 1] == '_' ? length - 1 : length) == 0;
}

/* The paths in `folder` whose names start with `length` bytes of `name`, in a fixed order. */
static struct texts list_starting_with(struct arena *arena, const char *folder, const char *name,
                                       size_t length)
{
    struct texts names = folder_list(arena, folder, bytes_of(name, length));
    const char **paths = arena_allocate(arena, names.count, sizeof *paths);
    const char *slash = text_ends_with(folder, "/") ? "" : "/";
    for (size_t i = 0; i < names.count; i++)
        paths[i] = arena_format(arena, "%s%s%s", folder, slash, names.items[i]);
    return (struct texts){ paths, names.count };
}

struct texts store_list_named(struct arena *arena, const char *folder, const char *name)
{
    return list_starting_with(arena, folder, name, strlen(name) + 1);
}

static struct texts list_alike(struct arena *arena, const char *folder, const char *name)
{
    return list_starting_with(arena, folder, name, strlen(name) - 1);
}

static bool is_entry_file(const char *path, const struct store_entry *entry)
{
    return store_name_matches(path_base_name(path), entry->name) && path_is_file(path);
}

static void find_under_keys(struct arena *arena, const char *folder,
                            const struct store_entry *entry, struct texts *found)
{
    struct texts keys = store_list_named(arena, folder, entry->key);
    if (keys.count == 0)
        keys = list_starting_with(arena, folder, entry->key, entry->key_stem);
    for (size_t key = 0; key < keys.count; key++) {
        struct texts files = list_alike(arena, keys.items[key], entry->name);
        for (size_t i = 0; i < files.count; i++)
            if (is_entry_file(files.items[i], entry))
                *found = texts_with(arena, *found, files.items[i]);
        struct texts pointers = store_list_named(arena, keys.items[key], STORE_POINTER_NAME);
        if (pointers.count && path_is_file(pointers.items[0]))
            *found = texts_with(arena, *found, pointers.items[0]);
    }
}

static void find_in_tier(struct arena *arena, const char *tier, const struct store_entry *entry,
                         struct texts *found)
{
    struct texts paths = list_alike(arena, tier, entry->name);
    for (size_t i = 0; i < paths.count; i++) {
        if (is_entry_file(paths.items[i], entry))
            *found = texts_with(arena, *found, paths.items[i]);
        else if (compare_any_case(path_base_name(paths.items[i]), entry->name) == 0)
            find_under_keys(arena, paths.items[i], entry, found);
    }
}

struct texts store_find(struct arena *arena, const char *root, const struct store_entry *entry)
{
    struct texts found = { 0 };
    if (is_entry_file(root, entry))
        return texts_with(arena, found, root);
    find_in_tier(arena, root, entry, &found);
    struct texts tiers = store_list_named(arena, root, arena_format(arena, "%.2s", entry->name));
    for (size_t i = 0; i < tiers.count; i++)
        find_in_tier(arena, tiers.items[i], entry, &found);
    return found;
}

/* A relative target starts at the pointer's folder, and may be written with backslashes. */
static const char *follow(struct arena *arena, const char *pointer, const char *line,
                          struct error *error)
{
    const char *target = text_starts_with(line, "PATH:") ? line + strlen("PATH:") : line;
    bool is_on_windows =
        (target[0] == '\\' || (target[0] && target[1] == ':')) && !path_is_absolute(target);
    char *path = arena_format(
        arena, "%.*s%s", path_is_absolute(target) ? 0 : (int)(path_base_name(pointer) - pointer),
        pointer, target);
    for (char *at = path + strlen(path) - strlen(target); (at = strchr(at, '\\'));)
        *at = '/';

    if (text_starts_with(line, "MSG:"))
        error_set(error, ERROR_INPUT, "%s says \"%s\"", pointer, line + strlen("MSG:"));
    else if (!*target)
        error_set(error, ERROR_INPUT, "%s names no file", pointer);
    else if (is_on_windows)
        error_set(error, ERROR_INPUT,
                  "%s points to the Windows path %s; copy or mount its folder, and name that with "
                  "--symbols",
                  pointer, target);
    else if (path_names_new_host(target, pointer))
        error_set(
            error, ERROR_INPUT,
            "%s points to %s, on another host; if you trust that, name its folder with --symbols",
            pointer, target);
    else if (!path_is_file(path))
        error_set(error, ERROR_INPUT, "%s points to %s, where there is no file", pointer, target);
    else
        return path;
    return NULL;
}

const char *store_resolve(struct arena *arena, const char *path, struct error *error)
{
    if (compare_any_case(path_base_name(path), STORE_POINTER_NAME) != 0)
        return path;
    struct buffer text = { 0 }, line = { 0 };
    const char *target = NULL;
    if (read_text_file(path, &text, error)) {
        size_t length = MIN(strcspn(buffer_text(&text), "\r\n"), TARGET_LIMIT);
        while (length && text.data[length - 1] == ' ')
            length--;
        utf8_add_repaired(&line, bytes_of(buffer_text(&text), length));
        target = follow(arena, path, buffer_text(&line), error);
    }
    buffer_free(&text);
    buffer_free(&line);
    return target;
}

static bool make_folders_above(char *path, struct error *error)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (!folder_make(path, false))
            return FAIL(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
        *slash = '/';
    }
    return true;
}

static bool copy_file(const struct file *content, const char *path, struct progress *progress,
                      struct error *error)
{
    struct output *output = output_open(path, error);
    if (!output)
        return false;
    uint8_t *chunk = allocate(COPY_CHUNK, 1);
    progress_begin(progress, "saving symbols", file_size(content));
    bool ok = true;
    for (uint64_t done = 0; ok && done < file_size(content);) {
        size_t size = file_read_at(content, done, chunk, COPY_CHUNK);
        done += size;
        if (size == 0)
            ok = FAIL(error, ERROR_INPUT, "%s: the original could not be read again", path);
        else if (fwrite(chunk, 1, size, output_stream(output)) != size)
            ok = FAIL(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
        else
            ok = progress_update(progress, done, error);
    }
    free(chunk);
    if (ok)
        return output_commit(output, error);
    output_discard(output);
    return false;
}

bool store_put(const char *root, const struct store_entry *entry, const struct file *content,
               struct progress *progress, struct error *error)
{
    struct arena arena = { 0 };
    if (store_list_named(&arena, root, two_tier_mark).count > 0)
        root = arena_format(&arena, "%s/%.2s", root, entry->name);
    char *path = arena_format(&arena, "%s/%s/%s/%s", root, entry->name, entry->key, entry->name);
    bool ok = make_folders_above(path, error) && copy_file(content, path, progress, error);
    arena_free(&arena);
    return ok;
}
