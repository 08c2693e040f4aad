#include "os/path.h"

#include "base/text.h"
#include "os/win32.h"

#include <ctype.h>
#include <errno.h>

static bool is_slash(char c)
{
    return c == '/' || c == '\\';
}

static bool has_drive(const char *path)
{
    return isalpha((unsigned char)path[0]) && path[1] == ':';
}

bool path_is_absolute(const char *path)
{
    return is_slash(path[0]) || has_drive(path);
}

const char *path_last_part(const char *path)
{
    return path_base_name(has_drive(path) ? path + 2 : path);
}

bool path_is_foreign(const char *path)
{
    (void)path;
    return false;
}

bool path_names_new_host(const char *path, const char *known)
{
    if (!is_slash(path[0]) || !(is_slash(path[1]) || path[1] == '?'))
        return false;
    /* The forms \\?\ and \\.\ can name any host, further on. */
    size_t size = strcspn(path + 2, "/\\");
    return !isalnum((unsigned char)path[2]) || !is_slash(known[0]) || !is_slash(known[1]) ||
           compare_any_case_n(path + 2, known + 2, size) != 0 || !is_slash(known[2 + size]);
}

bool path_is_null_device(const char *path)
{
    return compare_any_case(path, "NUL") == 0 || strcmp(path, "/dev/null") == 0;
}

const char *path_expanded(struct arena *arena, const char *path)
{
    bool is_at_home = path[0] == '~' && (is_slash(path[1]) || !path[1]);
    const wchar_t *given = wide_text(
        arena, arena_format(arena, "%s%s", is_at_home ? "%USERPROFILE%" : "", path + is_at_home));
    DWORD room = ExpandEnvironmentStringsW(given, NULL, 0);
    wchar_t *expanded = arena_allocate(arena, room + 1, sizeof *expanded);
    ExpandEnvironmentStringsW(given, expanded, room);
    return narrow_text(arena, expanded);
}

const char *user_folder(struct arena *arena, enum user_folder kind)
{
    static const char *const below[] = {
        [USER_CONFIG] = "", [USER_CACHE] = "\\symbols", [USER_STATE] = "\\state"
    };
    const char *base = getenv(kind == USER_CONFIG ? "APPDATA" : "LOCALAPPDATA");
    if (!base || !*base)
        return NULL;
    return arena_format(arena, "%s\\stackdive%s", base, below[kind]);
}

static bool status_of(const char *path, bool follows_links, BY_HANDLE_FILE_INFORMATION *status)
{
    DWORD flags = FILE_FLAG_BACKUP_SEMANTICS | (follows_links ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
    /* Opening a pipe would take the place of its reader. */
    bool is_pipe = compare_any_case_n(path, PIPE_FOLDER, strlen(PIPE_FOLDER)) == 0;
    HANDLE handle = is_pipe ? NULL : open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, flags);
    if (!handle && !is_pipe)
        return false;
    if (is_pipe || GetFileType(handle) != FILE_TYPE_DISK ||
        !GetFileInformationByHandle(handle, status))
        *status = (BY_HANDLE_FILE_INFORMATION){ .dwFileAttributes = FILE_ATTRIBUTE_DEVICE };
    if (handle)
        CloseHandle(handle);
    return true;
}

static bool is_regular(const BY_HANDLE_FILE_INFORMATION *status)
{
    return !(status->dwFileAttributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_DEVICE));
}

static bool has_attribute(const char *path, bool follows_links, DWORD attribute)
{
    BY_HANDLE_FILE_INFORMATION status;
    return status_of(path, follows_links, &status) && status.dwFileAttributes & attribute;
}

bool path_exists(const char *path)
{
    return status_of(path, true, &(BY_HANDLE_FILE_INFORMATION){ 0 });
}

bool path_is_file(const char *path)
{
    BY_HANDLE_FILE_INFORMATION status;
    return status_of(path, true, &status) && is_regular(&status);
}

bool path_is_folder(const char *path)
{
    return has_attribute(path, true, FILE_ATTRIBUTE_DIRECTORY);
}

bool path_is_link(const char *path)
{
    return has_attribute(path, false, FILE_ATTRIBUTE_REPARSE_POINT);
}

bool path_is_taken(const char *path)
{
    return status_of(path, false, &(BY_HANDLE_FILE_INFORMATION){ 0 });
}

bool path_is_writable(const char *path)
{
    HANDLE handle = open_handle(path, FILE_WRITE_DATA, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    return handle && CloseHandle(handle);
}

uint64_t path_size(const char *path)
{
    BY_HANDLE_FILE_INFORMATION status;
    return status_of(path, true, &status) && is_regular(&status)
               ? (uint64_t)status.nFileSizeHigh << 32 | status.nFileSizeLow
               : 0;
}

static int64_t ticks_of(FILETIME time)
{
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

int64_t path_modified(const char *path)
{
    BY_HANDLE_FILE_INFORMATION status;
    return status_of(path, true, &status) ? ticks_of(status.ftLastWriteTime) : 0;
}

bool path_is_fresh(const char *path, int seconds)
{
    enum { TICKS_PER_SECOND = 10000000 };
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return (ticks_of(now) - path_modified(path)) / TICKS_PER_SECOND <= seconds;
}

bool path_remove(const char *path)
{
    struct arena arena = { 0 };
    bool is_removed = DeleteFileW(wide_path(&arena, path)) || take_last_error();
    arena_free(&arena);
    return is_removed;
}

const char *path_resolved(struct arena *arena, const char *path)
{
    HANDLE handle =
        open_handle(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    if (!handle)
        return NULL;
    DWORD room = GetFinalPathNameByHandleW(handle, NULL, 0, 0) + 1;
    wchar_t *final = arena_allocate(arena, room + 1, sizeof *final);
    /* Some drives, such as those in memory, cannot tell. */
    bool is_known = GetFinalPathNameByHandleW(handle, final, room, 0) > 0;
    CloseHandle(handle);

    const char *whole = narrow_text(arena, is_known ? final : wide_path(arena, path));
    if (text_starts_with(whole, "\\\\?\\UNC\\"))
        return arena_format(arena, "\\%s", whole + strlen("\\\\?\\UNC"));
    return text_starts_with(whole, "\\\\?\\") ? whole + strlen("\\\\?\\") : whole;
}

HANDLE open_for_status(const char *path, DWORD access)
{
    FILE *standard = strcmp(path, "-") == 0             ? stdin
                     : strcmp(path, "/dev/stdout") == 0 ? stdout
                                                        : NULL;
    return standard             ? duplicate_handle(stream_handle(standard))
           : path_is_file(path) ? open_handle(path, access, OPEN_EXISTING, 0)
                                : NULL;
}

bool same_file(const char *a, const char *b)
{
    HANDLE handles[] = { open_for_status(a, FILE_READ_ATTRIBUTES),
                         open_for_status(b, FILE_READ_ATTRIBUTES) };
    bool is_same = same_handle_target(handles[0], handles[1]);
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        if (handles[i])
            CloseHandle(handles[i]);
    return is_same;
}

void folder_each(const char *folder, void (*take)(void *context, const char *name), void *context)
{
    struct arena arena = { 0 };
    WIN32_FIND_DATAW item;
    const char *pattern =
        arena_format(&arena, "%s%s*", folder, *path_last_part(folder) ? "\\" : "");
    HANDLE listing = FindFirstFileW(wide_path(&arena, pattern), &item);
    if (listing == INVALID_HANDLE_VALUE) {
        take_last_error();
    } else {
        do
            take(context, narrow_text(&arena, item.cFileName));
        while (FindNextFileW(listing, &item));
        FindClose(listing);
    }
    arena_free(&arena);
}

/* Callers know only "/" as a separator, so this makes the folders before a "\" as well. */
bool folder_make(const char *path, bool is_private)
{
    struct arena arena = { 0 };
    SECURITY_ATTRIBUTES security = { sizeof security, is_private ? private_security() : NULL,
                                     FALSE };
    size_t above = (size_t)(path_last_part(path) - path);
    if (above > 1 && !path_exists(path))
        folder_make(arena_copy(&arena, bytes_of(path, above - 1)), is_private);
    bool is_there = path_is_taken(path) || CreateDirectoryW(wide_path(&arena, path), &security) ||
                    take_last_error() || errno == EEXIST;
    LocalFree(security.lpSecurityDescriptor);
    arena_free(&arena);
    return is_there;
}
