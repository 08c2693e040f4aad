#include "tui/terminal/terminal.h"

#include "base/base64.h"
#include "os/clock.h"
#include "os/win32.h"
#include "tui/terminal/rescue.h"
#include "tui/terminal/windows/guest.h"
#include "tui/terminal/windows/keyboard.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>

/* A second screen, on which a full row does not wrap. */
#define GREETING "\033[?1049h\033[?7l"
#define MOUSE_ON "\033[?1000h\033[?1006h"
#define MOUSE_OFF "\033[?1000l\033[?1006l"
#define FAREWELL "\033[m\033[?7h\033[?25h\033[?1049l"

enum { HANGUP = 1 }; /* the number of SIGHUP, for the exit status */
enum { SIZE_CHECK_MS = 250, CLOSING_MS = 4000 };

/* A process has one console, and neither a handler nor terminal_read() takes an argument. */
static struct {
    HANDLE input, ending; /* the second is an event */
    DWORD mode;
    struct keyboard keyboard;
    atomic_int ending_signal;
    atomic_bool is_ours;

    /* Wine's console keeps its first size, so there the terminal itself is asked. */
    COORD reported;
    bool awaits_size, swaps_size;
    double asked_ms;
} console; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

static bool send_text(const char *text)
{
    return WriteFile(stream_handle(stdout), text, (DWORD)strlen(text), &(DWORD){ 0 }, NULL);
}

static BOOL WINAPI on_control(DWORD event)
{
    bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    /* While the console is lent, the keys are the guest's. */
    if (is_key && !console.is_ours)
        return TRUE;
    console.ending_signal = is_key ? SIGINT : HANGUP;
    SetEvent(console.ending);
    /* Windows ends the process when this returns, so the viewer gets some time to end by itself. */
    if (!is_key)
        Sleep(CLOSING_MS);
    return TRUE;
}

void rescue_terminal(void)
{
    if (!atomic_exchange(&console.is_ours, false))
        return;
    send_text(console_is_bypassed() ? MOUSE_OFF FAREWELL : FAREWELL);
    SetConsoleMode(console.input, console.mode);
}

static LONG WINAPI on_crash(EXCEPTION_POINTERS *crash)
{
    (void)crash;
    rescue_terminal();
    console_restore();
    return EXCEPTION_CONTINUE_SEARCH;
}

static void on_abort(int number)
{
    (void)number;
    on_crash(NULL);
}

static COORD window_size(void)
{
    COORD size = console.reported.X ? console.reported : console_size();
    return size.X > 0 && size.Y > 0 ? size : (COORD){ 80, 24 };
}

void terminal_resize(void)
{
    COORD size = window_size();
    screen_resize(size.Y, size.X);
}

static void ask_for_size(void)
{
    if (!console_is_bypassed() || console.awaits_size ||
        steady_clock_ms() - console.asked_ms < SIZE_CHECK_MS)
        return;
    console.awaits_size = send_text("\033[18t");
    console.asked_ms = steady_clock_ms();
}

static bool read_input(void)
{
    struct keyboard *keyboard = &console.keyboard;
    bool is_there = keyboard_read(keyboard, console.input);
    SHORT rows = (SHORT)keyboard->reported_rows, columns = (SHORT)keyboard->reported_columns;
    if (rows) {
        /* tmux 3.3 answers with the columns first. */
        if (!console.reported.X && rows != columns)
            console.swaps_size |= rows == console_size().X && columns == console_size().Y;
        console.reported = console.swaps_size ? (COORD){ rows, columns } : (COORD){ columns, rows };
        console.awaits_size = false;
        keyboard->reported_rows = 0;
    }
    return is_there;
}

void terminal_use_mouse(struct terminal *terminal, bool use)
{
    DWORD mode = ENABLE_PROCESSED_INPUT | ENABLE_WINDOW_INPUT | ENABLE_EXTENDED_FLAGS |
                 (use ? ENABLE_MOUSE_INPUT : ENABLE_QUICK_EDIT_MODE);
    terminal->has_mouse = SetConsoleMode(console.input, mode) && use;
    if (console_is_bypassed())
        send_text(use ? MOUSE_ON : MOUSE_OFF);
}

static void take_console(struct terminal *terminal, bool wants_mouse)
{
    console.is_ours = true;
    send_text(GREETING);
    terminal_use_mouse(terminal, wants_mouse);
    read_input();
    terminal_resize();
}

/* An answer that is on its way would be typed into the next program. */
static void release_console(void)
{
    while (console.awaits_size &&
           WaitForSingleObject(console.input, SIZE_CHECK_MS) == WAIT_OBJECT_0 && read_input())
        continue;
    rescue_terminal();
}

bool terminal_open(struct terminal *terminal, bool wants_mouse, struct error *error)
{
    if (!console_takes_sequences())
        return FAIL(error, ERROR_USAGE,
                    "the viewer needs the console of Windows 10, Server 2016 or later, without its "
                    "legacy mode; use a command such as `summary`");
    console.input = CreateFileW(L"CONIN$", GENERIC_READ | GENERIC_WRITE,
                                FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (!console.ending)
        console.ending = CreateEventW(NULL, TRUE, FALSE, NULL);
    if (!console.ending || !GetConsoleMode(console.input, &console.mode))
        return FAIL(
            error, ERROR_USAGE,
            "the viewer cannot read keys from the console; use a command such as `summary`");

    *terminal = (struct terminal){ 0 };
    console.keyboard = (struct keyboard){ .takes_sequences = console_is_bypassed() };
    SetConsoleCtrlHandler(on_control, TRUE);
    SetUnhandledExceptionFilter(on_crash);
    void (*handler)(int) = on_abort; /* clang-tidy knows no call of Windows as safe in a handler */
    signal(SIGABRT, handler);
    take_console(terminal, wants_mouse);
    return true;
}

void terminal_close(struct terminal *terminal)
{
    (void)terminal;
    release_console();
    SetConsoleCtrlHandler(on_control, FALSE);
    CloseHandle(console.input);
    keyboard_free(&console.keyboard);
    screen_resize(0, 0);
}

/* Not every console tells of a new size, so it is looked at a few times a second. */
struct terminal_news terminal_wait(struct terminal *terminal, const struct wakeup *wakeup,
                                   int milliseconds)
{
    (void)terminal;
    HANDLE sources[] = { console.input, console.ending, wakeup ? wakeup_event(wakeup) : NULL };
    double until_ms = milliseconds < 0 ? INFINITY : steady_clock_ms() + milliseconds;
    for (;;) {
        struct terminal_news news = { .ending_signal =
                                          read_input() ? console.ending_signal : HANGUP };
        news.has_keys = console.keyboard.taken < console.keyboard.presses.count;
        news.is_woken = wakeup && wakeup_wait(wakeup, 0);
        if (news.ending_signal)
            news.ending_cause =
                news.ending_signal == SIGINT ? "interrupted" : "the terminal was closed";

        COORD size = window_size();
        bool is_resized = size.X != COLS || size.Y != LINES;
        if (is_resized)
            terminal_resize();
        double left_ms = until_ms - steady_clock_ms();
        if (news.has_keys || news.is_woken || news.ending_signal || is_resized || left_ms <= 0)
            return news;
        ask_for_size();
        WaitForMultipleObjects(wakeup ? 3 : 2, sources, FALSE,
                               (DWORD)ceil(fmin(left_ms, SIZE_CHECK_MS)));
    }
}

bool terminal_read(struct press *press)
{
    return keyboard_take(&console.keyboard, press);
}

void ungetch(int key)
{
    keyboard_put_back(&console.keyboard, key);
}

bool terminal_run(struct terminal *terminal, struct texts command, struct error *error)
{
    release_console();
    bool ok = guest_run(command, console.input, error);
    take_console(terminal, terminal->has_mouse);
    return ok;
}

bool terminal_copy(struct bytes text)
{
    struct buffer sequence = { 0 };
    buffer_add_text(&sequence, "\033]52;c;");
    base64_encode(&sequence, text);
    buffer_add_char(&sequence, '\a');
    bool is_sent = !terminal_is_plain() && send_text(sequence.data);
    buffer_free(&sequence);
    return is_sent;
}

/* Under Windows Terminal or SSH, the console's window is of another class, and draws nothing. */
bool terminal_is_plain(void)
{
    char name[32] = "";
    HWND window = GetConsoleWindow();
    GetClassNameA(window, name, sizeof name);
    return strcmp(name, "ConsoleWindowClass") == 0 && IsWindowVisible(window);
}
