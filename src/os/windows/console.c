/* The console behind the standard streams, which is the shell's too and must be left as it was. */
#include "os/process.h"
#include "os/win32.h"

#include <fcntl.h>
#include <io.h>

/* A process has one console, and the handler of Ctrl-C takes no argument. */
static struct {
    HANDLE screen; /* NULL unless standard output or standard error is the console */
    DWORD mode;
    UINT code_page;
    bool takes_sequences, bypasses[3];
} console; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

static bool is_console(FILE *stream)
{
    return GetConsoleMode(stream_handle(stream), &(DWORD){ 0 });
}

/*
 * Wine's console accepts the mode for VT sequences, but takes them for text. The Unix terminal
 * behind it understands them, and a function that only Wine has gives us that.
 */
static void bypass_wine(FILE *stream)
{
    typedef LONG handle_maker(int descriptor, unsigned access, unsigned attributes, HANDLE *handle);
    FARPROC found = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_server_fd_to_handle");
    handle_maker *make = (handle_maker *)(void (*)(void))found;
    int number = _fileno(stream);
    HANDLE handle;
    if (!make || !is_console(stream) || make(number, GENERIC_WRITE | SYNCHRONIZE, 0, &handle) != 0)
        return;
    bool is_terminal = GetFileType(handle) == FILE_TYPE_CHAR;
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY);
    console.bypasses[number] = is_terminal && _dup2(descriptor, number) == 0;
    _close(descriptor);
}

void console_prepare(void)
{
    if (!is_console(stdout) && !is_console(stderr))
        return;
    console.screen = duplicate_handle(stream_handle(is_console(stdout) ? stdout : stderr));
    GetConsoleMode(console.screen, &console.mode);
    console.code_page = GetConsoleOutputCP();
    console.takes_sequences =
        SetConsoleMode(console.screen, ENABLE_PROCESSED_OUTPUT | ENABLE_WRAP_AT_EOL_OUTPUT |
                                           ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    SetConsoleOutputCP(CP_UTF8);
    bypass_wine(stdout);
    bypass_wine(stderr);
}

void console_restore(void)
{
    if (!console.screen)
        return;
    SetConsoleMode(console.screen, console.mode);
    SetConsoleOutputCP(console.code_page);
}

bool console_takes_sequences(void)
{
    return console.takes_sequences;
}

bool console_is_bypassed(void)
{
    return console.bypasses[_fileno(stdout)];
}

COORD console_size(void)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(console.screen, &screen))
        return (COORD){ 0 };
    return (COORD){ (SHORT)(screen.srWindow.Right - screen.srWindow.Left + 1),
                    (SHORT)(screen.srWindow.Bottom - screen.srWindow.Top + 1) };
}

bool goes_to_terminal(FILE *stream)
{
    size_t number = (size_t)_fileno(stream);
    return is_console(stream) || (number < COUNT_OF(console.bypasses) && console.bypasses[number]);
}

size_t terminal_columns(FILE *stream)
{
    return goes_to_terminal(stream) ? (size_t)console_size().X : 0;
}

bool locale_is_utf8(void)
{
    return true;
}

bool errors_go_with_output(void)
{
    return (goes_to_terminal(stdout) && goes_to_terminal(stderr)) ||
           same_handle_target(stream_handle(stdout), stream_handle(stderr));
}
