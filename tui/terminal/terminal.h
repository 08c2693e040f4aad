/* Taking the terminal and giving it back, and what comes in from it. */
#ifndef STACKDIVE_TUI_TERMINAL_TERMINAL_H
#define STACKDIVE_TUI_TERMINAL_TERMINAL_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/texts.h"
#include "os/thread.h"

#include <curses.h>

#define CONTROL(letter) ((letter) - 'A' + 1)

enum { KEY_ESCAPE = 27, KEY_CLICK = KEY_MAX + 1, KEY_WHEEL_UP, KEY_WHEEL_DOWN, KEY_UNKNOWN };

struct press {
    int key; /* a byte, one of curses' KEY_ codes, or one of those above */
    int row, column; /* of a click */
};

struct terminal {
    SCREEN *screen;
    FILE *keyboard; /* standard input, or /dev/tty when that is no terminal */
    struct signals *signals;
    bool has_mouse;
};

/* What ended a wait. All is zero after a timeout, a resize or Ctrl-Z, which only need a redraw. */
struct terminal_news {
    bool has_keys, is_woken;
    int ending_signal; /* unless 0, the viewer must end */
    const char *ending_cause;
};

/* Call it before any other thread starts, since it takes over the signals. */
bool terminal_open(struct terminal *terminal, bool wants_mouse, struct error *error);
void terminal_close(struct terminal *terminal);
/* Waits for a key, a signal or the wakeup, if any; without end if `milliseconds` is negative. */
struct terminal_news terminal_wait(struct terminal *terminal, const struct wakeup *wakeup,
                                   int milliseconds);
/*
 * Lends the terminal to a program, which is started without a shell, and takes it back when that
 * has ended. A program that cannot be started is a usage error, and one that fails an input error.
 */
bool terminal_run(struct terminal *terminal, struct texts command, struct error *error);
/* Takes up the window's present size. */
void terminal_resize(void);
/* While the mouse is off, the terminal's own selection works. */
void terminal_use_mouse(struct terminal *terminal, bool use);
/* False when nothing has been typed. */
bool terminal_read(struct press *press);
/* Asks the terminal to put `text` on the clipboard (OSC 52). False when it surely has none. */
bool terminal_copy(struct bytes text);
/* Whether it is a console or an old terminal, whose font has few symbols. */
bool terminal_is_plain(void);

#endif
