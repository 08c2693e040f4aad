/* The viewer, as the program sees it. */
#ifndef STACKDIVE_TUI_TUI_H
#define STACKDIVE_TUI_TUI_H

#include "options/config.h"

/* Opens `path` and runs until the user quits. The terminal is restored when it returns. */
bool tui_run(const char *path, const struct query *query, const struct config *config,
             struct error *error);

/* The same, showing `notes` about the command line among the warnings. They may be NULL. */
bool tui_run_with_notes(const char *path, const struct query *query, const struct config *config,
                        const struct warnings *notes, struct error *error);

/* Restores the terminal if the viewer has it, for a way out that cannot return through tui_run().
 */
void tui_abandon(void);

#endif
