/* The panes that keys open over the view. */
#ifndef STACKDIVE_TUI_PANES_PANES_H
#define STACKDIVE_TUI_PANES_PANES_H

#include "tui/app/app.h"
#include "tui/widgets/source_list.h"

/* Shows all that is known of the frame under the cursor. */
void details_show(struct app *app);
/* Returns that pane, with at most so many frames of the stack. `line` is the heaviest, or NULL. */
struct pane *details_pane(const struct app *app, const char *line, size_t most_frames);

/* These show the source of the frame under the cursor, or open it in the editor. */
void source_show(struct app *app);
void source_edit(struct app *app);
/*
 * Does one of these for any place, as `action` is ACTION_SOURCE or ACTION_EDIT. The weights are
 * those of the stacks named `source`; with NULL, of the query's own.
 */
void source_open(struct app *app, struct code_place place, const char *source, enum action action);
void source_open_frame(struct app *app, const struct frame *frame, const char *source,
                       enum action action);
/* Fills a zeroed list, on the worker. It stays empty for a function without lines. */
bool source_read(struct source_list *list, struct code_place place, const char *source,
                 const struct work *work);
void source_add_why_not(struct buffer *out, const struct annotation *annotation);

void pick_source(struct app *app);
void pick_processes(struct app *app);
void pick_table(struct app *app);
void pick_presets(struct app *app);

void warnings_show(struct app *app);
/* Keeps the warnings for their pane, and shows the gravest new one if it is `at_least` so grave. */
void warnings_announce(struct app *app, const struct warnings *warnings,
                       enum warning_kind at_least);

#endif
