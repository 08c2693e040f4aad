/* The keys that edit the filters, copy to the clipboard, write the view to a file, and run an
 * editor. */
#ifndef STACKDIVE_TUI_COMMANDS_COMMANDS_H
#define STACKDIVE_TUI_COMMANDS_COMMANDS_H

#include "tui/app/app.h"

void filter_open_prompt(struct app *app);
void filter_clear(struct app *app);
bool filter_any(const struct options *options);
/* Appends all of its filters, as the header would. */
void filter_add_summary(struct buffer *out, const struct options *options);
/* Appends, in short, the filters that the view in sight applies. */
void filter_add_applied(struct buffer *out, const struct app *app);

/* Copies the cursor's stack, innermost frame first. */
void share_stack(struct app *app);
/* Copies the command line that gives this screen. */
void share_command(struct app *app);
void share_page(struct app *app, const struct page *page);

void write_begin(struct app *app);
bool write_is_under_way(const struct app *app);

/* Hands the terminal to $EDITOR until it ends. Says why, and is false, if that failed. */
bool edit_file(struct app *app, const char *path, uint32_t line);

/* Tab completes an option, a value of the option before it, or the name of a frame. */
size_t complete_filter(struct app *app, struct editor *editor, size_t turn);
/* Tab completes the whole line as a path. */
size_t complete_path(struct app *app, struct editor *editor, size_t turn);
/* If the line ends in an option that is not whole yet, appends what could follow. */
void complete_add_hint(struct buffer *out, const char *line);

#endif
