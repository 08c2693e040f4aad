/*
 * The one scrolling list. Its rows are those of a foldout, or else the numbers below `count`. It
 * keeps only the cursor and its height on the screen, so it stays valid however the rows fold.
 */
#ifndef STACKDIVE_TUI_WIDGETS_LIST_H
#define STACKDIVE_TUI_WIDGETS_LIST_H

#include "tui/app/keys.h"
#include "tui/terminal/line.h"
#include "tui/widgets/foldout.h"

/* A zeroed list is empty. */
struct list {
    struct foldout *foldout;
    uint64_t count;
    uint64_t cursor; /* meaningless while the list is empty */
    int offset; /* rows above the cursor */
    struct area area; /* where it was last drawn */
    bool shows_first; /* it was not scrolled then */
};

typedef void draw_row_function(void *context, struct line *line, uint64_t row);
typedef bool row_test(void *context, uint64_t row);

/* Both keep the cursor's height on the screen. */
void list_set_count(struct list *list, uint64_t count);
void list_set_foldout(struct list *list, struct foldout *foldout);
bool list_is_empty(const struct list *list);
/* Returns the visible row after this one, or with a negative step before it; else NO_ROW. */
uint64_t list_neighbour(const struct list *list, uint64_t row, int step);

/* Puts the cursor on a row, unfolding to it, and scrolls only if it is off the screen. */
void list_jump(struct list *list, uint64_t row);
/* The same when the rows have changed: `in_place` keeps the cursor's height on the screen. */
void list_place(struct list *list, uint64_t row, bool in_place);
/* Moves and folds. False for any other action. */
bool list_act(struct list *list, enum action action);
/* Puts the cursor on the row drawn at that height; true when it was there already. */
bool list_click(struct list *list, int screen_row);
/* Jumps to the nearest row, hidden or not, that passes the test. Step 0 tries the cursor first. */
bool list_find(struct list *list, int step, row_test *test, void *context);

/* Keeps some rows in sight on both sides of the cursor, and `height` full. Returns the top row. */
uint64_t list_scroll(struct list *list, int height);
void list_draw(struct list *list, const struct look *look, struct area area,
               draw_row_function *draw_row, void *context);
/* Indents a row by its depth and marks whether it is open, for foldouts of a few levels. */
void list_put_marker(struct list *list, struct line *line, uint64_t row);

#endif
