/*
 * The viewer on an excerpt of a large file, until the whole is read. It shows the views of the
 * tree. Whatever else is asked for waits for the whole, so that nothing is written, compared or
 * concluded from a part.
 */
#ifndef STACKDIVE_TUI_APP_PARTIAL_H
#define STACKDIVE_TUI_APP_PARTIAL_H

#include "tui/app/app.h"

/* Whether an excerpt can answer this query, if it serves its source. */
bool partial_can_answer(const struct options *options);
/* Whether the scene is partial, and the view in sight cannot be drawn from it. */
bool partial_hides_view(const struct app *app);
/* Whether the scene is partial, and the screen or a key needs more. */
bool partial_is_not_enough(const struct app *app);
/* Starts with an excerpt, if the first screen can be drawn from one. */
bool partial_may_open(const struct app *app);
/* Returns the job that waits for the whole. */
struct worker_job partial_order_whole(void);

/*
 * Notes which document the worker has, and with `may_go_on` takes a finer one that is ready. The
 * worker must be idle.
 */
void partial_advance(struct app *app, bool may_go_on);
/*
 * For when a finer scene is about to replace a partial one. If the user has gone nowhere, it makes
 * the viewer open on the new scene as on its first, and returns true.
 */
bool partial_starts_over(struct app *app);
/* Says that the figures are partial, unless there is another message. */
void partial_explain(struct app *app);
/* Returns true if the scene is partial, and says that the user must wait to do this. */
bool partial_forbids(struct app *app, const char *doing);

/* Adds how much of the file the scene is made from. */
void partial_add_share(struct buffer *out, const struct scene *scene);

#endif
