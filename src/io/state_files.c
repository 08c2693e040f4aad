#include "io/state_files.h"

#include "base/map.h"
#include "base/text.h"
#include "os/output.h"
#include "os/path.h"

#define VERSION_KEY "version = "

/* Returns NULL if no state is kept. */
static const char *state_folder(struct arena *arena)
{
    const char *off = getenv("STACKDIVE_NO_STATE");

    return off && *off ? NULL : user_folder(arena, USER_STATE);
}

static struct bytes read_start(struct arena *arena, const char *path, size_t most)
{
    struct error ignored;
    struct file *file = path_is_file(path) ? file_open(path, &ignored) : NULL;

    if (!file)
        return bytes_of_text("");
    size_t size = (size_t)MIN(file_size(file), most);
    char *text = arena_allocate(arena, size + 1, 1);
    size = file_read_at(file, 0, text, size);
    file_close(file);
    return bytes_of(text, size);
}

struct bytes state_file_read(struct arena *arena, const char *name)
{
    const char *folder = state_folder(arena);

    return folder
               ? read_start(arena, arena_format(arena, "%s/%s", folder, name), LARGEST_STATE_FILE)
               : bytes_of_text("");
}

uint64_t state_file_version(struct bytes text)
{
    uint64_t version = 0;

    if (!bytes_start_with(text, VERSION_KEY))
        return 0;
    for (size_t at = strlen(VERSION_KEY);
         at < text.size && text.data[at] >= '0' && text.data[at] <= '9' && version < UINT32_MAX;
         at++)
        version = 10 * version + (text.data[at] - '0');
    return version;
}

/* A link, a pipe or a file of a later version is not ours to replace or remove. */
static bool is_replaceable(struct arena *arena, const char *path, unsigned version)
{
    enum { FIRST_LINE = 64 };

    return !path_is_taken(path) ||
           (path_is_file(path) && !path_is_link(path) &&
            state_file_version(read_start(arena, path, FIRST_LINE)) <= version);
}

/* It makes the folders above too, but never a home: some accounts are meant to have none. */
static bool make_folder(struct arena *arena, const char *folder)
{
    const char *home = getenv("HOME");

    if (home && text_starts_with(folder, arena_format(arena, "%s/", home)) && !path_is_folder(home))
        return false;
    for (const char *slash = folder; (slash = strchr(slash + 1, '/'));)
        folder_make(arena_copy(arena, bytes_of(folder, (size_t)(slash - folder))), true);
    if (!folder_make(folder, true) || !path_is_folder(folder) || !path_is_writable(folder))
        return false;
    path_make_private(folder);
    return true;
}

void state_file_write(const char *name, unsigned version, struct bytes body)
{
    struct arena arena = { 0 };
    struct error ignored;
    const char *folder = state_folder(&arena);
    const char *path = folder ? arena_format(&arena, "%s/%s", folder, name) : NULL;
    struct output *output =
        path && make_folder(&arena, folder) && is_replaceable(&arena, path, version)
            ? output_open(path, &ignored)
            : NULL;

    if (output) {
        output_keep_private(output);
        fprintf(output_stream(output), VERSION_KEY "%u\n", version);
        fwrite(body.data, 1, body.size, output_stream(output));
        output_commit(output, &ignored);
    }
    arena_free(&arena);
}

struct aged_file {
    const char *path;
    int64_t modified;
};

static int newest_first(const void *a, const void *b)
{
    return COMPARE(((const struct aged_file *)b)->modified,
                   ((const struct aged_file *)a)->modified);
}

void state_files_prune(const char *prefix, unsigned version, size_t most)
{
    struct arena arena = { 0 };
    const char *folder = state_folder(&arena);
    struct texts names =
        folder ? folder_list(&arena, folder, bytes_of_text(prefix)) : (struct texts){ 0 };
    ARRAY(struct aged_file) files = { 0 };

    for (size_t i = 0; names.count > most && i < names.count; i++) {
        const char *path = arena_format(&arena, "%s/%s", folder, names.items[i]);
        if (is_replaceable(&arena, path, version))
            ARRAY_PUSH(files, (struct aged_file){ path, path_modified(path) });
    }
    ARRAY_SORT(files, newest_first);
    for (size_t i = most; i < files.count; i++)
        path_remove(files.items[i].path);
    ARRAY_FREE(files);
    arena_free(&arena);
}

/* The start of the content counts too, since some copies and archives keep a file's time. */
uint64_t state_stamp_of(const char *path)
{
    enum { HASHED_SIZE = 64 * 1024 };
    struct arena arena = { 0 };

    if (!path_is_file(path))
        return 0;
    uint64_t stamp = bytes_hash(read_start(&arena, path, HASHED_SIZE));
    arena_free(&arena);
    return hash_number(hash_number(stamp + path_size(path)) + (uint64_t)path_modified(path)) | 1;
}
