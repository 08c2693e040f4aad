/* The top line: the file, the source and the filters, and how the work in hand is getting on. */
#ifndef STACKDIVE_TUI_APP_HEADER_H
#define STACKDIVE_TUI_APP_HEADER_H

#include "tui/app/app.h"

void header_draw(const struct app *app, struct line *line);
/* Whether a job has been running for long enough to be worth showing. */
bool header_shows_progress(const struct app *app);
/* Fills the screen until there is a scene. */
void header_draw_loading(const struct app *app, struct area area);

#endif
