#include "tui/terminal/terminal.h"

#include "base/base64.h"
#include "base/text.h"
#include "os/posix.h"
#include "tui/terminal/posix/guest.h"
#include "tui/terminal/posix/signals.h"
#include "tui/terminal/rescue.h"

#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

enum {
    ESCAPE_DELAY_MS = 25,
    SIGNAL_DELAY_MS = 250, /* for a signal that is pending to reach the pipe */
};

/* What emulators send whatever TERM claims, as when it says vt100. */
static const struct {
    const char *sequence;
    int key;
} common_keys[] = {
    { "\033[A", KEY_UP },     { "\033[B", KEY_DOWN },   { "\033[C", KEY_RIGHT },
    { "\033[D", KEY_LEFT },   { "\033OA", KEY_UP },     { "\033OB", KEY_DOWN },
    { "\033OC", KEY_RIGHT },  { "\033OD", KEY_LEFT },   { "\033[H", KEY_HOME },
    { "\033[F", KEY_END },    { "\033OH", KEY_HOME },   { "\033OF", KEY_END },
    { "\033[1~", KEY_HOME },  { "\033[4~", KEY_END },   { "\033[3~", KEY_DC },
    { "\033[5~", KEY_PPAGE }, { "\033[6~", KEY_NPAGE }, { "\033[Z", KEY_BTAB },
};

static void close_keyboard(struct terminal *terminal)
{
    if (terminal->keyboard != stdin)
        fclose(terminal->keyboard);
}

/* SSH passes on the terminal's name, but not its description, which this machine may lack. */
static const char *described_terminal_like(const char *name)
{
    int cause;
    if (setupterm(name, STDOUT_FILENO, &cause) == OK) {
        del_curterm(cur_term);
        return name;
    }
    if (text_starts_with(name, "screen") || text_starts_with(name, "tmux"))
        return "screen-256color";
    return strcmp(name, "dumb") == 0 ? name : "xterm-256color";
}

static bool start_curses(struct terminal *terminal, struct error *error)
{
    const char *name = getenv("TERM") ? getenv("TERM") : "";
    terminal->screen = newterm(described_terminal_like(name), stdout, terminal->keyboard);
    if (terminal->screen && tigetstr("cup"))
        return true;
    if (terminal->screen) {
        endwin();
        delscreen(terminal->screen);
    }
    return FAIL(error, ERROR_USAGE,
                "the viewer cannot draw on a terminal of type \"%s\"; set TERM, for example to "
                "xterm-256color, or use a command such as `summary`",
                name);
}

static bool take_terminal(struct terminal *terminal, bool wants_mouse, struct error *error)
{
    terminal->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "r+");
    if (!terminal->keyboard)
        return FAIL(
            error, ERROR_USAGE,
            "the viewer cannot read keys from /dev/tty: %s; use a command such as `summary`",
            strerror(errno));
    rescue_save_modes();
    if (!start_curses(terminal, error)) {
        close_keyboard(terminal);
        return false;
    }
    rescue_prepare();
    rescue_enable(true);
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    idlok(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    mouseinterval(0);
    for (size_t i = 0; i < COUNT_OF(common_keys); i++)
        if (key_defined(common_keys[i].sequence) == 0)
            define_key(common_keys[i].sequence, common_keys[i].key);
    terminal_use_mouse(terminal, wants_mouse && !terminal_is_plain());
    return true;
}

bool terminal_open(struct terminal *terminal, bool wants_mouse, struct error *error)
{
    /* Started in the background, we stop here, where a signal can still end us. */
    tcdrain(STDOUT_FILENO);
    if (!(terminal->signals = signals_start(error)))
        return false;
    if (take_terminal(terminal, wants_mouse, error))
        return true;
    signals_stop(terminal->signals);
    return false;
}

void terminal_close(struct terminal *terminal)
{
    if (!isendwin())
        endwin();
    rescue_enable(false);
    delscreen(terminal->screen);
    close_keyboard(terminal);
    signals_stop(terminal->signals);
}

/* Returns when the process is continued: false if in the background, where it must not draw. */
static bool hand_to_shell(void)
{
    if (!isendwin())
        endwin();
    rescue_enable(false);
    signals_suspend();
    pid_t owner = tcgetpgrp(STDOUT_FILENO);
    bool is_back = owner < 0 || owner == getpgrp();
    rescue_enable(is_back);
    return is_back;
}

void terminal_resize(void)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
        resize_term(size.ws_row, size.ws_col);
    clearok(curscr, TRUE);
}

static void take_signal(int number, struct terminal_news *news)
{
    if (number == SIGWINCH)
        terminal_resize();
    if (number == 0 || number == SIGWINCH || number == SIGTSTP || number == SIGPIPE)
        return;
    news->ending_signal = number;
    news->ending_cause = number == SIGHUP                        ? "the terminal was closed"
                         : number == SIGTERM                     ? "terminated"
                         : number == SIGINT || number == SIGQUIT ? "interrupted"
                                                                 : strsignal(number);
}

/* A shell kills a stopped job by signalling it and continuing it in the background. */
static void suspend(struct terminal *terminal, struct terminal_news *news)
{
    struct pollfd signals = { .fd = signals_descriptor(terminal->signals), .events = POLLIN };
    while (!news->ending_signal && !hand_to_shell())
        while (!news->ending_signal && poll(&signals, 1, SIGNAL_DELAY_MS) > 0)
            take_signal(signals_take(terminal->signals), news);
    terminal_resize();
}

struct terminal_news terminal_wait(struct terminal *terminal, const struct wakeup *wakeup,
                                   int milliseconds)
{
    enum { KEYBOARD, SIGNALS, WAKEUP };
    struct terminal_news news = { 0 };
    struct pollfd sources[] = {
        [KEYBOARD] = { .fd = fileno(terminal->keyboard), .events = POLLIN },
        [SIGNALS] = { .fd = signals_descriptor(terminal->signals), .events = POLLIN },
        [WAKEUP] = { .fd = wakeup ? wakeup_descriptor(wakeup) : -1, .events = POLLIN },
    };
    if (poll(sources, COUNT_OF(sources), milliseconds) <= 0)
        return news;
    int number = sources[SIGNALS].revents ? signals_take(terminal->signals) : 0;
    if (number == SIGTSTP) {
        suspend(terminal, &news);
        return news;
    }
    take_signal(number, &news);
    if (sources[KEYBOARD].revents & (POLLHUP | POLLERR | POLLNVAL))
        take_signal(SIGHUP, &news);
    else
        news.has_keys = sources[KEYBOARD].revents != 0;
    news.is_woken = sources[WAKEUP].revents != 0;
    return news;
}

bool terminal_run(struct terminal *terminal, struct texts command, struct error *error)
{
    endwin();
    rescue_enable(false);
    bool ok = guest_run(command, fileno(terminal->keyboard), terminal->signals, error);
    rescue_enable(true);
    terminal_resize();
    return ok;
}

void terminal_use_mouse(struct terminal *terminal, bool use)
{
    mmask_t wanted = BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED;
    terminal->has_mouse = mousemask(use ? wanted : 0, NULL) != 0;
}

static void read_mouse(struct press *press)
{
    MEVENT event;
    press->key = KEY_UNKNOWN;
    if (getmouse(&event) != OK)
        return;
    if (event.bstate & BUTTON1_PRESSED)
        *press = (struct press){ KEY_CLICK, event.y, event.x };
    else if (event.bstate & BUTTON4_PRESSED)
        press->key = KEY_WHEEL_UP;
    else if (event.bstate & BUTTON5_PRESSED)
        press->key = KEY_WHEEL_DOWN;
}

/* The sequence of a key that we do not know must not be taken for Esc and some letters. */
static int read_after_escape(void)
{
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return KEY_ESCAPE;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return KEY_UNKNOWN;
}

bool terminal_read(struct press *press)
{
    *press = (struct press){ .key = getch() };
    switch (press->key) {
    case ERR:
        return false;
    case KEY_MOUSE:
        read_mouse(press);
        break;
    case KEY_ESCAPE:
        press->key = read_after_escape();
        break;
    case '\n':
    case '\r':
        press->key = KEY_ENTER;
        break;
    case '\b':
    case 127:
        press->key = KEY_BACKSPACE;
        break;
    default:
        break;
    }
    return true;
}

bool terminal_copy(struct bytes text)
{
    if (terminal_is_plain())
        return false;
    struct buffer encoded = { 0 };
    base64_encode(&encoded, text);
    printf("\033]52;c;%s\a", buffer_text(&encoded));
    buffer_free(&encoded);
    return fflush(stdout) == 0;
}

bool terminal_is_plain(void)
{
    return text_starts_with(termname(), "linux") || text_starts_with(termname(), "vt");
}
