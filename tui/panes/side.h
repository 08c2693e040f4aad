/*
 * On a wide screen, a pane beside the list shows the callers, the details or the source of the row
 * under the cursor. No key waits for it: a job fills it once the cursor has come to rest.
 */
#ifndef STACKDIVE_TUI_PANES_SIDE_H
#define STACKDIVE_TUI_PANES_SIDE_H

#include "tui/app/worker.h"
#include "tui/terminal/line.h"

/* SIDE_USUAL is the first that suits the view, and nothing on a screen without room to spare. */
enum side_mode { SIDE_USUAL, SIDE_CALLERS, SIDE_DETAILS, SIDE_SOURCE, SIDE_OFF };

/* A zeroed struct is as the viewer starts. */
struct side {
    enum side_mode mode;
    struct side_content *content; /* that was made last; or NULL */
    uint64_t awaited; /* stands for the content that is to be made next; or 0 */
    double due_ms; /* for that, by the clock */
};

/* Takes the pane's columns off the area, if it is in sight. */
void side_draw(struct app *app, struct area *area);
/* Shows the next kind of content, or after the last one none. */
void side_cycle(struct app *app);
/* Returns the job that brings it up to date, if one is due. The view must have all that it needs.
 */
struct worker_job side_need(struct app *app);
/* Returns how long it is until then, or -1 if no job is wanted. */
int side_rest_ms(const struct side *side);
void side_free(struct side *side);

#endif
