#include "os/file.h"

#include "os/path.h"
#include "os/win32.h"

#include <errno.h>

enum { MOST_AT_ONCE = 1 << 30 };

struct file *file_of_handle(HANDLE handle)
{
    return file_adopt((struct file){ .handle = handle });
}

struct file file_behind(FILE *stream)
{
    return (struct file){ .handle = stream_handle(stream) };
}

struct file *file_open(const char *path, struct error *error)
{
    HANDLE handle = open_handle(path, GENERIC_READ, OPEN_EXISTING, 0);
    int cause = errno;
    if (handle && GetFileType(handle) == FILE_TYPE_DISK)
        return file_of_handle(handle);

    if (handle)
        CloseHandle(handle);
    error_set(error, ERROR_INPUT, "%s: %s", path,
              handle                 ? "is not a regular file"
              : path_is_folder(path) ? "is a folder (a directory), not a file"
                                     : cause_text(cause));
    return NULL;
}

const char *system_temporary_folder(struct arena *arena)
{
    wchar_t folder[MAX_PATH + 1] = L".";
    GetTempPathW(COUNT_OF(folder), folder);
    return narrow_text(arena, folder);
}

/* It has a name, but Windows deletes it however the process ends. */
struct file *system_open_temporary(const char *folder)
{
    struct arena arena = { 0 };
    HANDLE handle = create_unique(folder, FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_TEMPORARY,
                                  true, &arena, &(const char *){ NULL });
    arena_free(&arena);
    return handle ? file_of_handle(handle) : NULL;
}

bool system_write(const struct file *file, struct bytes bytes)
{
    DWORD written = 0;
    for (size_t done = 0; done < bytes.size; done += written) {
        /* This offset is the file's end. A read at an offset would move its own position. */
        OVERLAPPED end = { .Offset = MAXDWORD, .OffsetHigh = MAXDWORD };
        if (!WriteFile(file->handle, bytes.data + done, (DWORD)MIN(bytes.size - done, MOST_AT_ONCE),
                       &written, &end))
            return take_last_error();
    }
    return true;
}

void file_clear(struct file *file)
{
    FILE_END_OF_FILE_INFO end = { 0 };
    if (SetFileInformationByHandle(file->handle, FileEndOfFileInfo, &end, sizeof end))
        file->size = 0;
}

struct file *file_duplicate(const struct file *file)
{
    return file_of_handle(duplicate_handle(file->handle));
}

bool file_is_at(const struct file *file, const char *path)
{
    HANDLE named = open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    bool is_same = same_handle_target(file->handle, named);
    if (named)
        CloseHandle(named);
    return is_same;
}

uint64_t file_refresh(struct file *file)
{
    LARGE_INTEGER size;
    if (GetFileSizeEx(file->handle, &size))
        file->size = (uint64_t)size.QuadPart;
    return file->size;
}

size_t file_read_at(const struct file *file, uint64_t offset, void *into, size_t size)
{
    size_t done = 0;
    for (DWORD got = 1; got > 0 && done < size && offset <= INT64_MAX - size; done += got) {
        OVERLAPPED place = { .Offset = (DWORD)(offset + done),
                             .OffsetHigh = (DWORD)((offset + done) >> 32) };
        if (!ReadFile(file->handle, (char *)into + done, (DWORD)MIN(size - done, MOST_AT_ONCE),
                      &got, &place)) {
            take_last_error();
            break;
        }
    }
    return done;
}

void system_close(const struct file *file)
{
    CloseHandle(file->handle);
}
