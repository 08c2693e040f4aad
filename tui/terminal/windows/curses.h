/*
 * Stands in for curses on Windows, where the console driver of ncurses has eight colours and cannot
 * follow a resize. It has only what the viewer uses, and draws with VT sequences.
 */
#ifndef STACKDIVE_TUI_TERMINAL_WINDOWS_CURSES_H
#define STACKDIVE_TUI_TERMINAL_WINDOWS_CURSES_H

#include <stdbool.h>
#include <stdio.h>

typedef struct screen SCREEN;
typedef unsigned attr_t;

#define OK 0
#define LINES screen_rows()
#define COLS screen_columns()
#define COLORS 256
#define COLOR_PAIRS 256
#define COLOR_PAIR(pair) ((attr_t)(pair))
#define A_NORMAL 0U
#define A_BOLD 0x100U
#define A_UNDERLINE 0x200U
#define A_REVERSE 0x400U

enum {
    COLOR_BLACK,
    COLOR_RED,
    COLOR_GREEN,
    COLOR_YELLOW,
    COLOR_BLUE,
    COLOR_MAGENTA,
    COLOR_CYAN,
    COLOR_WHITE
};

enum {
    KEY_DOWN = 0x102,
    KEY_UP,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_HOME,
    KEY_END,
    KEY_BACKSPACE,
    KEY_DC,
    KEY_NPAGE,
    KEY_PPAGE,
    KEY_ENTER,
    KEY_BTAB,
    KEY_RESIZE,
    KEY_MAX
};

#define has_colors() true
#define start_color() OK
#define use_default_colors() OK

void init_pair(short pair, short foreground, short background);
void erase(void);
void attrset(int attributes);
/* The text must be printable UTF-8. */
void mvaddstr(int row, int column, const char *text);
void move(int row, int column);
void curs_set(int is_visible);
void refresh(void);
void ungetch(int key);

int screen_rows(void);
int screen_columns(void);
/* Empties the screen, and forgets what the terminal shows. A size of zero frees all. */
void screen_resize(int rows, int columns);

#endif
