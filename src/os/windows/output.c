/* A draft is a file that Windows deletes however the process ends. */
#include "os/output.h"

#include "os/path.h"
#include "os/win32.h"

#include <errno.h>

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

FILE *system_open_output(struct output *output)
{
    bool is_standard =
        strcmp(output->name, "/dev/stdout") == 0 || same_file(output->name, "/dev/stdout");
    return is_standard ? stdout : stream_of_handle(open_destination(output, output->name));
}

void output_protect_like(struct output *output, const char *path)
{
    output->is_closed_to_others |= path && path_is_private(path);
}

/* The new file gets the permissions of the old one. */
static bool replace_target(struct output *output, const wchar_t *copy, const struct file *draft)
{
    struct arena *arena = &output->arena;
    const char *old = output_name_for_original(output, draft);
    /* Without a name to move it to, a failure halfway would lose the original. */
    const wchar_t *aside =
        old ? wide_path(arena, old)
            : wide_path(arena, arena_format(arena, "%s" OLD_SUFFIX, narrow_text(arena, copy)));
    const wchar_t *target = wide_path(arena, output->target);
    if (!ReplaceFileW(target, copy, aside, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL)) {
        take_last_error();
        MoveFileExW(aside, target, 0);
        return false;
    }
    if (!old)
        DeleteFileW(aside);
    if (output->stays_private)
        path_make_private(output->target);
    output->kept_original = old != NULL;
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
        output, 0, replaces ? path_is_private(output->target) : output->is_closed_to_others, &path);
    if (!handle)
        return false;

    const wchar_t *copy = wide_path(&output->arena, path);
    bool copied = file_copy(draft, &(struct file){ .handle = handle }, progress);
    if ((CloseHandle(handle) || take_last_error()) && copied && give_name(output, copy, draft))
        return true;
    DeleteFileW(copy);
    return false;
}

bool system_publish(struct output *output, const struct file *draft,
                    const struct progress *progress)
{
    interruptions_hold();
    bool published = publish(output, draft, progress);
    interruptions_resume();
    return published;
}
