/* What os/ and tui/terminal/ share on Windows. Nothing else may include this. */
#ifndef STACKDIVE_OS_WIN32_H
#define STACKDIVE_OS_WIN32_H

#include "os/system.h"
#include "os/thread.h"

#include <stdio.h>
#include <windows.h>

/* Ours is meant. */
#undef ERROR_CANCELLED

#define PIPE_FOLDER "\\\\.\\pipe\\"

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/*
 * Our text is in the process's code page, like the arguments and the environment. The manifest
 * makes that UTF-8, where Windows is recent enough.
 */
wchar_t *wide_text(struct arena *arena, const char *text);
char *narrow_text(struct arena *arena, const wchar_t *text);
/* Returns the absolute path in a form that may be longer than MAX_PATH. */
const wchar_t *wide_path(struct arena *arena, const char *path);
/* Sets errno from GetLastError(), and returns false. */
bool take_last_error(void);

/* These return NULL after a failure, and leave its cause in errno. */

/* Others may go on writing, renaming and deleting the file. */
HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags);
/* Makes a file of a new name in `folder`, which may be "", and sets `*path` to that. */
HANDLE create_unique(const char *folder, DWORD flags, bool is_private, struct arena *arena,
                     const char **path);
/* Opens a regular file, or the standard stream that "-" or "/dev/stdout" stands for. */
HANDLE open_for_status(const char *path, DWORD access);
HANDLE duplicate_handle(HANDLE handle);
/* Takes over the handle, which may be NULL. */
FILE *stream_of_handle(HANDLE handle);

HANDLE stream_handle(FILE *stream);
/* Takes over an open regular file. */
struct file *file_of_handle(HANDLE handle);
/* Whether both are one regular file. Either may be NULL. */
bool same_handle_target(HANDLE a, HANDLE b);

/* Whether the file is closed to ordinary users other than its owner. "-" is standard input. */
bool path_is_private(const char *path);
/* Returns the rights of such a file, for LocalFree(). */
PSECURITY_DESCRIPTOR private_security(void);

/* The event is signalled while the wakeup is set. */
HANDLE wakeup_event(const struct wakeup *wakeup);
/* Between these two, Ctrl-C does not end the process. */
void interruptions_hold(void);
void interruptions_resume(void);

/* Makes the console take UTF-8 and VT sequences, until console_restore(). */
void console_prepare(void);
void console_restore(void);
bool console_takes_sequences(void);
/* Whether output goes past Wine's console, straight to the Unix terminal. */
bool console_is_bypassed(void);
/* Returns the columns and rows of the window, or zeros. */
COORD console_size(void);

#endif
