/* The whole screen: header, tabs and timeline above the view, and two lines below it. */
#ifndef STACKDIVE_TUI_APP_LAYOUT_H
#define STACKDIVE_TUI_APP_LAYOUT_H

#include "tui/app/app.h"

/* Curses sends only what has changed. */
void layout_draw(struct app *app);
/* Draws "KEY what it does", parted by two spaces. It leaves out the last, if need be, for `always`.
 */
void layout_draw_hints(struct line *line, const char *hints, const char *always);
/* Returns whether a job has been running for long enough to be worth showing. */
bool layout_shows_progress(const struct app *app);
/* Returns whether a view's tab is at that place on the screen. */
bool layout_tab_at(const struct app *app, int row, int column, enum view_id *view);

#endif
