/*
 * The content goes to a draft, which Windows deletes however the process ends. Committing copies
 * it to a lasting file and renames that, with Ctrl-C held back.
 */
#include "os/output.h"

#include "os/path.h"
#include "os/win32.h"

#include <errno.h>

enum { CHUNK_SIZE = 64 * 1024 };

struct output {
    struct arena arena;
    FILE *stream;
    const char *name; /* for messages */
    const char *target; /* NULL when the stream is the destination itself */
    bool is_private, stays_private, keeps_original, kept_original;
    const char *(*next_name)(void *context);
    void *context;
};

void output_discard(struct output *output)
{
    if (!output)
        return;
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    arena_free(&output->arena);
    free(output);
}

static bool fail_to_write(const struct output *output, struct error *error)
{
    return FAIL(error, ERROR_INPUT, "%s: cannot write: %s", output->name,
                cause_text(errno ? errno : EIO));
}

static HANDLE create_beside(struct output *output, DWORD flags, bool is_private, const char **path)
{
    const char *target = output->target;
    const char *folder =
        arena_copy(&output->arena, bytes_of(target, (size_t)(path_last_part(target) - target)));
    return create_unique(folder, flags, is_private, &output->arena, path);
}

static HANDLE open_destination(struct output *output, const char *path)
{
    if (path_is_null_device(path))
        return open_handle("NUL", GENERIC_WRITE, OPEN_EXISTING, 0);
    if (path_is_folder(path)) {
        errno = EISDIR;
        return NULL;
    }
    bool exists = path_exists(path);
    if (exists && !path_is_file(path))
        return open_handle(path, GENERIC_WRITE, OPEN_EXISTING, 0);
    if (exists ? !path_is_writable(path) : errno != ENOENT)
        return NULL;

    const char *behind_link = path_is_link(path) ? path_resolved(&output->arena, path) : NULL;
    output->target = behind_link ? behind_link : output->name;
    return create_beside(output, FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_TEMPORARY, true,
                         &(const char *){ NULL });
}

struct output *output_open(const char *path, struct error *error)
{
    if (path && !*path) {
        error_set(error, ERROR_USAGE, "the name of the output file is empty");
        return NULL;
    }
    bool is_standard = !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
                       same_file(path, "/dev/stdout");
    struct output *output = allocate(1, sizeof *output);
    output->name = is_standard ? "standard output" : arena_text(&output->arena, path);
    output->stream = is_standard ? stdout : stream_of_handle(open_destination(output, path));
    if (output->stream)
        return output;
    fail_to_write(output, error);
    output_discard(output);
    return NULL;
}

FILE *output_stream(struct output *output)
{
    return output->stream;
}

bool output_is_direct(const struct output *output)
{
    return !output->target;
}

void output_protect_like(struct output *output, const char *path)
{
    output->is_private |= path && path_is_private(path);
}

void output_keep_private(struct output *output)
{
    output->is_private = output->stays_private = true;
}

void output_keep_original(struct output *output)
{
    output->keeps_original = true;
}

void output_take_free_name(struct output *output, const char *(*next)(void *), void *context)
{
    output->next_name = next;
    output->context = context;
}

static bool copy_file(const struct file *from, HANDLE to, const struct progress *progress)
{
    uint8_t chunk[CHUNK_SIZE];
    for (uint64_t done = 0; done < file_size(from);) {
        size_t got = file_read_at(from, done, chunk, sizeof chunk);
        if (got == 0)
            return take_last_error();
        if (progress_cancelled(progress) || !write_all(to, bytes_of(chunk, got)))
            return false;
        done += got;
    }
    return true;
}

bool output_copy_recording(struct output *output, const struct file *recording,
                           struct progress *progress, struct error *error)
{
    output->is_private = true;
    return copy_file(recording, stream_handle(output->stream), progress) ||
           (progress_update(progress, 0, error) && fail_to_write(output, error));
}

static bool has_content_of(const char *path, const struct file *draft)
{
    struct file *original = file_open(path, &(struct error){ 0 });
    uint8_t before[CHUNK_SIZE / 4], after[sizeof before];
    bool is_same = original && file_size(original) == file_size(draft);
    for (uint64_t done = 0; is_same && done < file_size(draft); done += sizeof before) {
        size_t got = file_read_at(original, done, before, sizeof before);
        is_same = file_read_at(draft, done, after, sizeof after) == got &&
                  memcmp(before, after, got) == 0;
    }
    file_close(original);
    return is_same;
}

/* The new file gets the permissions of the old one. */
static bool replace_target(struct output *output, const wchar_t *copy, const struct file *draft)
{
    struct arena *arena = &output->arena;
    const char *old = arena_format(arena, "%s" OLD_SUFFIX, output->target);
    bool keeps =
        output->keeps_original && !path_is_taken(old) && !has_content_of(output->target, draft);
    /* Without a name to move it to, a failure halfway would lose the original. */
    const wchar_t *aside =
        keeps ? wide_path(arena, old)
              : wide_path(arena, arena_format(arena, "%s" OLD_SUFFIX, narrow_text(arena, copy)));
    const wchar_t *target = wide_path(arena, output->target);
    if (!ReplaceFileW(target, copy, aside, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL)) {
        take_last_error();
        MoveFileExW(aside, target, 0);
        return false;
    }
    if (!keeps)
        DeleteFileW(aside);
    if (output->stays_private)
        path_make_private(output->target);
    output->kept_original = keeps;
    return true;
}

static bool give_name(struct output *output, const wchar_t *copy, const struct file *draft)
{
    while (!MoveFileExW(copy, wide_path(&output->arena, output->target), 0)) {
        take_last_error();
        if (errno != EEXIST)
            return false;
        if (!output->next_name)
            return replace_target(output, copy, draft);
        output->target = arena_text(&output->arena, output->next_name(output->context));
    }
    return true;
}

static bool publish(struct output *output, const struct file *draft,
                    const struct progress *progress)
{
    bool replaces = !output->next_name && !output->stays_private && path_exists(output->target);
    const char *path;
    HANDLE handle = create_beside(
        output, 0, replaces ? path_is_private(output->target) : output->is_private, &path);
    if (!handle)
        return false;

    const wchar_t *copy = wide_path(&output->arena, path);
    bool copied = copy_file(draft, handle, progress);
    if ((CloseHandle(handle) || take_last_error()) && copied && give_name(output, copy, draft))
        return true;
    DeleteFileW(copy);
    return false;
}

bool output_commit_watched(struct output *output, struct progress *progress, bool *kept_original,
                           struct error *error)
{
    bool done = fflush(output->stream) == 0 && !ferror(output->stream);
    end_if_reader_is_gone();
    if (done && output->target) {
        HANDLE handle = duplicate_handle(stream_handle(output->stream));
        struct file *draft = handle ? file_of_handle(handle) : NULL;
        interruptions_hold();
        done = draft && publish(output, draft, progress);
        interruptions_resume();
        file_close(draft);
    }
    if (!done && progress_cancelled(progress))
        error_set(error, ERROR_CANCELLED, "cancelled");
    else if (!done)
        fail_to_write(output, error);
    if (kept_original)
        *kept_original = output->kept_original;
    output_discard(output);
    return done;
}

bool output_commit(struct output *output, struct error *error)
{
    return output_commit_watched(output, NULL, NULL, error);
}
