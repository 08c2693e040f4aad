/* Lists to pick the source, the processes and threads, and the presets from. */
#ifndef STACKDIVE_TUI_PANES_PICKERS_H
#define STACKDIVE_TUI_PANES_PICKERS_H

#include "tui/app/app.h"

void pick_source(struct app *app);
void pick_processes(struct app *app);
void pick_table(struct app *app);
void pick_presets(struct app *app);

#endif
