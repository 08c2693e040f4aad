#include "tui/terminal/rescue.h"

#include "os/posix.h"

#include <curses.h>
#include <stdatomic.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

/* A signal handler takes no argument of ours, so this must be a global. */
static struct {
    struct termios modes;
    char farewell[256];
    size_t size;
    atomic_bool is_enabled;
} saved; /* NOLINT(cppcoreguidelines-avoid-non-const-global-variables) */

static int add_to_farewell(int byte)
{
    if (saved.size < sizeof saved.farewell)
        saved.farewell[saved.size++] = (char)byte;
    return byte;
}

static void add_sequence(const char *sequence)
{
    if (sequence)
        tputs(sequence, 1, add_to_farewell);
}

/* The signal has its default action again, and ends the program once this returns. */
static void on_fault(int number)
{
    rescue_terminal();
    raise(number);
}

void rescue_save_modes(void)
{
    tcgetattr(STDOUT_FILENO, &saved.modes);
}

void rescue_prepare(void)
{
    saved.size = 0;
    if (tigetstr("kmous"))
        add_sequence("\033[?1000l\033[?1006l");
    add_sequence(tigetstr("sgr0"));
    add_sequence(tigetstr("cnorm"));
    add_sequence(tigetstr("rmkx"));
    add_sequence(tigetstr("rmcup") ? tigetstr("rmcup") : tigetstr("clear"));

    struct sigaction action = { .sa_handler = on_fault, .sa_flags = (int)SA_RESETHAND };
    for (size_t i = 0; fault_signal_at(i); i++)
        if (signal_has_default_action(fault_signal_at(i)))
            sigaction(fault_signal_at(i), &action, NULL);
}

void rescue_enable(bool has_terminal)
{
    saved.is_enabled = has_terminal;
}

void rescue_terminal(void)
{
    if (!atomic_exchange(&saved.is_enabled, false))
        return;
    /* Another thread may be drawing, and would undo all this. */
    int terminal = dup(STDOUT_FILENO);
    if (terminal >= 0)
        close(STDOUT_FILENO);
    else
        terminal = STDOUT_FILENO;
    write_all(terminal, bytes_of(saved.farewell, saved.size));
    tcsetattr(terminal, TCSAFLUSH, &saved.modes);
}
