#include "os/intake.h"

#include "base/text.h"
#include "os/tail.h"
#include "os/win32.h"

#include <errno.h>

/* Only another thread can wait for a pipe of Windows with a limit, so a thread does each read. */
struct intake {
    HANDLE handle, reader;
    HANDLE wanted, done; /* events */
    bool is_reading;
    atomic_bool is_closing;
    DWORD room, size, failure;
    uint8_t chunk[64 * 1024];
};

static DWORD WINAPI keep_reading(void *state)
{
    struct intake *pipe = state;
    while (WaitForSingleObject(pipe->wanted, INFINITE) == WAIT_OBJECT_0 && !pipe->is_closing) {
        bool ok = ReadFile(pipe->handle, pipe->chunk, pipe->room, &pipe->size, NULL);
        pipe->failure = ok ? ERROR_SUCCESS : GetLastError();
        /* While a pipe has its writer, no bytes are what that sent, and not the end. */
        if (ok && pipe->size == 0 && !PeekNamedPipe(pipe->handle, NULL, 0, NULL, NULL, NULL))
            pipe->failure = ERROR_HANDLE_EOF;
        SetEvent(pipe->done);
    }
    return 0;
}

static struct intake *intake_new(HANDLE handle)
{
    struct intake *pipe = allocate(1, sizeof *pipe);
    pipe->handle = handle;
    pipe->wanted = CreateEventW(NULL, FALSE, FALSE, NULL);
    pipe->done = CreateEventW(NULL, FALSE, FALSE, NULL);
    pipe->reader = CreateThread(NULL, 0, keep_reading, pipe, 0, NULL);
    if (!pipe->wanted || !pipe->done || !pipe->reader)
        out_of_memory();
    return pipe;
}

bool intake_open(const char *path, struct file **file, struct intake **pipe, struct error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    if (!is_standard && compare_any_case_n(path, PIPE_FOLDER, strlen(PIPE_FOLDER)) != 0) {
        *file = file_open(path, error);
        return *file != NULL;
    }

    HANDLE handle = is_standard ? duplicate_handle(stream_handle(stdin))
                                : open_handle(path, GENERIC_READ, OPEN_EXISTING, 0);
    if (!handle)
        return FAIL(error, ERROR_INPUT, "%s: %s", path_label(path), cause_text(errno));
    if (GetFileType(handle) == FILE_TYPE_DISK && SetFilePointer(handle, 0, NULL, FILE_CURRENT) == 0)
        *file = file_of_handle(handle);
    else
        *pipe = intake_new(handle);
    return true;
}

bool intake_read(struct intake *pipe, void *into, size_t *size, int milliseconds)
{
    if (!pipe->is_reading) {
        pipe->room = (DWORD)MIN(*size, sizeof pipe->chunk);
        SetEvent(pipe->wanted);
    }
    pipe->is_reading = WaitForSingleObject(pipe->done, (DWORD)milliseconds) != WAIT_OBJECT_0;
    *size = pipe->is_reading ? 0 : MIN(*size, pipe->size);
    memcpy(into, pipe->chunk, *size);
    if (pipe->is_reading || pipe->failure == ERROR_SUCCESS || pipe->failure == ERROR_MORE_DATA)
        return true;
    errno = pipe->failure == ERROR_BROKEN_PIPE || pipe->failure == ERROR_HANDLE_EOF ? 0 : EIO;
    return false;
}

void intake_close(struct intake *pipe)
{
    enum { TRIES = 10, PATIENCE_MS = 10 };
    if (!pipe)
        return;
    pipe->is_closing = true;
    SetEvent(pipe->wanted);
    /* A read that cannot be cancelled keeps all that it uses, until the process ends. */
    for (int tries = 0; WaitForSingleObject(pipe->reader, PATIENCE_MS) != WAIT_OBJECT_0; tries++) {
        if (tries == TRIES)
            return;
        CancelSynchronousIo(pipe->reader);
    }
    HANDLE handles[] = { pipe->reader, pipe->wanted, pipe->done, pipe->handle };
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        CloseHandle(handles[i]);
    free(pipe);
}
