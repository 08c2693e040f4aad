/* Taking the terminal and giving it back, and what comes in from it. */
#ifndef STACKDIVE_TUI_TERMINAL_TERMINAL_H
#define STACKDIVE_TUI_TERMINAL_TERMINAL_H

#include "base/bytes.h"
#include "base/error.h"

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
    bool has_mouse;
};

bool terminal_open(struct terminal *terminal, bool wants_mouse, struct error *error);
void terminal_close(struct terminal *terminal);
/* Hands the terminal to the shell until the process is continued. False if that is in the
 * background, where drawing would stop it again. */
bool terminal_suspend(void);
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
