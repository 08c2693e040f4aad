/*
 * The real binary on a real terminal: a tmux server of the test's own, in its scratch folder. Tests
 * never sleep for a screen; they wait until it shows what they expect, and fail if it never does.
 */
#ifndef STACKDIVE_TESTS_SUPPORT_SCREEN_H
#define STACKDIVE_TESTS_SUPPORT_SCREEN_H

#include "tests/support/support.h"

/* Zero means the default. */
struct screen_setup {
    int columns, rows; /* 80 by 24 */
    const char *term; /* xterm-256color */
    const char *locale; /* C.UTF-8 */
    const char *input; /* a shell command whose output is piped in; else none */
    const char *folder; /* to run in; else the scratch folder */
};

/* Starts the viewer with `arguments`, as a shell reads them, in place of any that is running. */
void screen_start(struct screen_setup setup, const char *arguments);
/* The same with the defaults, waiting for the first whole screen. */
const char *screen_open(const char *arguments);

/* Keys as tmux names them, parted by spaces: "j j Enter C-r". */
void screen_keys(const char *keys);
/* Text, or the bytes of an escape sequence. */
void screen_type(const char *text);
void screen_resize(int columns, int rows);
/* Runs a tmux command, as a shell reads it, and returns what it printed. */
const char *screen_tmux(const char *command);

enum screen_part {
    SCREEN_TEXT,
    SCREEN_CURSOR, /* only what is in reverse video */
    SCREEN_STYLED, /* with escape sequences for colours */
    SCREEN_SENT, /* all that the viewer has written to the terminal */
    SCREEN_ERRORS, /* its standard error */
    SCREEN_CLIPBOARD,
};

const char *screen_read(enum screen_part part);
/* Waits until the part holds the text, or with `wanted` false lacks it, and returns the part. */
const char *screen_wait_at(enum screen_part part, const char *text, bool wanted, const char *file,
                           int line);
#define screen_wait_in(part, text) screen_wait_at(part, text, true, __FILE__, __LINE__)
#define screen_wait(text) screen_wait_in(SCREEN_TEXT, text)
#define screen_wait_cursor(text) screen_wait_in(SCREEN_CURSOR, text)
#define screen_wait_gone(text) screen_wait_at(SCREEN_TEXT, text, false, __FILE__, __LINE__)

void screen_signal(int number);
/* Whether the terminal is as the viewer found it: its modes, main screen, cursor and mouse. */
bool screen_is_restored(void);
/* Waits for the viewer to end. The run has its status and standard error. */
struct run screen_ending(void);
/* Presses q, and expects a clean end and a restored terminal. */
void screen_quit(void);

#endif
