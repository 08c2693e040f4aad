/* The keys that change the query in one stroke. Those that name a frame take the cursor's. */
#ifndef STACKDIVE_TUI_COMMANDS_EDITS_H
#define STACKDIVE_TUI_COMMANDS_EDITS_H

#include "tui/app/app.h"

void edit_through(struct app *app);
void edit_drop(struct app *app);
void edit_fold(struct app *app);
void edit_zoom(struct app *app);
void edit_invert(struct app *app);
void edit_uniqueness(struct app *app);
void edit_recursion(struct app *app);
void edit_merge_threads(struct app *app);
void edit_idle(struct app *app);
void edit_undo(struct app *app);
void edit_redo(struct app *app);

/* These are no steps for undo. */
void edit_name_style(struct app *app);
void edit_next_order(struct app *app);
void edit_previous_order(struct app *app);
void edit_follow_hot_path(struct app *app);

#endif
