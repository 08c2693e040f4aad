/* Text, paths, errors and handles, as Windows wants them. */
#include "os/win32.h"

#include "os/path.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>

wchar_t *wide_text(struct arena *arena, const char *text)
{
    int count = MultiByteToWideChar(CP_ACP, 0, text, -1, NULL, 0);
    wchar_t *wide = arena_allocate(arena, (size_t)count + 1, sizeof *wide);
    MultiByteToWideChar(CP_ACP, 0, text, -1, wide, count);
    return wide;
}

char *narrow_text(struct arena *arena, const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_ACP, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = arena_allocate(arena, (size_t)size + 1, 1);
    WideCharToMultiByte(CP_ACP, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

const wchar_t *wide_path(struct arena *arena, const char *path)
{
    enum { LONGEST_PLAIN = MAX_PATH - 13 }; /* a folder must leave room for a short name */
    const wchar_t *given = wide_text(arena, path);
    DWORD room = GetFullPathNameW(given, 0, NULL, NULL);
    wchar_t *full = arena_allocate(arena, room + 1, sizeof *full);
    DWORD length = room ? GetFullPathNameW(given, room, full, NULL) : 0;
    if (length == 0 || length >= room)
        return given;

    bool is_remote = full[0] == '\\';
    if (length <= LONGEST_PLAIN || (is_remote && (full[2] == '?' || full[2] == '.')))
        return full;
    return wide_text(arena, arena_format(arena, "\\\\?\\%s%s", is_remote ? "UNC" : "",
                                         narrow_text(arena, full + is_remote)));
}

static int errno_of(DWORD code)
{
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_LOGON_FAILURE:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_UNABLE_TO_REMOVE_REPLACED:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
        return EILSEQ;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    default:
        return EIO;
    }
}

bool take_last_error(void)
{
    errno = errno_of(GetLastError());
    return false;
}

const char *cause_text(int cause)
{
    return cause == EBUSY    ? "another program has it open, and does not share it"
           : cause == EILSEQ ? "Windows allows no such name"
                             : strerror(cause);
}

static HANDLE checked(HANDLE handle)
{
    if (handle != INVALID_HANDLE_VALUE)
        return handle;
    take_last_error();
    return NULL;
}

HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    struct arena arena = { 0 };
    HANDLE handle = checked(
        CreateFileW(wide_path(&arena, path), access, SHARE_ALL, NULL, disposition, flags, NULL));
    arena_free(&arena);
    return handle;
}

HANDLE create_unique(const char *folder, DWORD flags, bool is_private, struct arena *arena,
                     const char **path)
{
    SECURITY_ATTRIBUTES security = { sizeof security, is_private ? private_security() : NULL,
                                     FALSE };
    const char *slash = *path_last_part(folder) ? "\\" : "";
    HANDLE handle;
    do {
        LARGE_INTEGER now;
        QueryPerformanceCounter(&now);
        *path = arena_format(arena, "%s%s.stackdive-%lu-%llx", folder, slash, GetCurrentProcessId(),
                             (unsigned long long)now.QuadPart);
        handle = checked(CreateFileW(wide_path(arena, *path), GENERIC_READ | GENERIC_WRITE, 0,
                                     &security, CREATE_NEW, flags, NULL));
    } while (!handle && errno == EEXIST);
    LocalFree(security.lpSecurityDescriptor);
    return handle;
}

HANDLE duplicate_handle(HANDLE handle)
{
    HANDLE own = GetCurrentProcess(), copy = NULL;
    if (!DuplicateHandle(own, handle, own, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
        take_last_error();
    return copy;
}

FILE *stream_of_handle(HANDLE handle)
{
    return handle ? _fdopen(_open_osfhandle((intptr_t)handle, _O_BINARY), "wb") : NULL;
}

HANDLE stream_handle(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

bool same_handle_target(HANDLE a, HANDLE b)
{
    /* Some file systems give every file the same number, so the time and the size count too. */
    BY_HANDLE_FILE_INFORMATION first, second;
    return a && b && GetFileType(a) == FILE_TYPE_DISK && GetFileType(b) == FILE_TYPE_DISK &&
           GetFileInformationByHandle(a, &first) && GetFileInformationByHandle(b, &second) &&
           !(first.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) &&
           first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
           first.nFileIndexHigh == second.nFileIndexHigh &&
           first.nFileIndexLow == second.nFileIndexLow &&
           (first.nFileIndexHigh || first.nFileIndexLow ||
            (first.nFileSizeLow == second.nFileSizeLow &&
             CompareFileTime(&first.ftCreationTime, &second.ftCreationTime) == 0));
}
