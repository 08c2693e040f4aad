/*
 * The viewer's state. A key edits the query, or moves within what is shown; after each one the
 * loop asks what the screen lacks for the present query, and has the worker make it.
 */
#ifndef STACKDIVE_TUI_APP_APP_H
#define STACKDIVE_TUI_APP_APP_H

#include "options/config.h"
#include "report/digest.h"
#include "tui/app/attachment.h"
#include "tui/app/banner.h"
#include "tui/app/cursor.h"
#include "tui/app/pane.h"
#include "tui/app/prompt.h"
#include "tui/app/resume.h"
#include "tui/app/search.h"
#include "tui/app/time_bar.h"
#include "tui/panes/side.h"
#include "tui/terminal/terminal.h"
#include "tui/views/view.h"

/* What undo goes back to. */
struct undo_step {
    struct options options;
    struct anchor anchor;
    enum view_id view;
    bool left_view; /* the change went to another view, so undo comes back */
};

/* Nobody waits for the last four: findings, the side pane, a view that is not in sight, and keeping
 * up with the file. */
enum job_purpose {
    FOR_SCENE,
    FOR_VIEW,
    FOR_SEARCH,
    FOR_KEY,
    FOR_BANNER,
    FOR_SIDE,
    FOR_LATER,
    FOR_GROWTH
};

/* How the viewer keeps up with its file under --follow, or with its process. */
struct live {
    enum { LIVE_OFF, LIVE_FOLLOWING, LIVE_PAUSED, LIVE_ENDED } state;
    uint64_t generation; /* of the document; a scene of an older one is still drawn meanwhile */
    double due_ms; /* by the clock, for the next advance; NAN until the last one is on the screen */
    bool is_updating; /* a grown scene has come, and the view is catching up with it */
};

/* Where the user goes from a trace. From one that a list led to, the first leads back there too. */
enum way_out { OUT_TO_SHELL, OUT_TO_LIST, OUT_AS_BASELINE };

struct app {
    const char *path; /* or what messages call the process */
    struct attachment *attachment; /* NULL unless it shows a running process */
    const struct config *config;
    const struct warnings *notes; /* about the command line; may be NULL */
    struct arena arena; /* the text of every query */
    struct terminal terminal;
    struct look look;

    struct options options; /* as the user gave it */
    struct options resolved; /* with its presets */
    /* Stands for all in the query that decides what is computed. Equal keys are equal pointers. */
    const char *key;
    bool is_filtered;
    struct intern keys;
    ARRAY(struct undo_step) undo, redo;
    size_t proven_steps; /* undo steps up to here led to a query that worked */

    struct worker *worker;
    enum job_purpose purpose; /* of the running job */
    struct view *served_view; /* that the running job makes rows for, or NULL */
    struct worker_job key_job; /* asked for by a key, and waiting for the worker */
    bool key_job_may_be_partial;
    bool is_open; /* the file has been read */
    struct live live;
    /* Work for this key failed or was cancelled, so it is not tried again unasked. */
    const char *stalled_key;
    struct buffer stall_cause;

    struct scene *scene; /* NULL only until the first query has run */
    const char *scene_key; /* NULL when it must be made again */
    struct options scene_query;
    unsigned scene_number; /* tells one scene from the next */
    unsigned ranked_scene; /* the last for which the Top view was prepared unasked */
    ARRAY(uint64_t) opened_calls; /* their identities, since the query last changed */
    struct tree_cursor cursor;
    struct frames vocabulary; /* of the earlier scene that had most, for completing names */

    enum view_id view;
    struct view *views; /* by view_id */
    size_t view_count;
    struct pane *pane; /* covers the view; or NULL */
    struct prompt prompt;
    struct search search;
    struct time_bar time_bar;
    struct banner banner;
    struct side side;
    struct resume resume;

    struct buffer message; /* shown until the next key */
    enum style message_style;
    struct warnings seen_warnings;

    bool is_from_list, is_done;
    enum way_out way_out;
    struct error outcome; /* why it is done, unless the user quit */
    int ending_signal; /* or 0 */
};

/* The terminal and the worker are the caller's to open and close. Free the app either way. */
bool app_init(struct app *app, const struct options *options, struct error *error);
void app_free(struct app *app);

PRINTF_LIKE(3, 4) void app_say(struct app *app, enum style style, const char *format, ...);

/* Makes it the query, with no step for undo. */
bool app_set_query(struct app *app, const struct options *options, struct error *error);
/* The present state, with the cursor anchored where it is. */
struct undo_step app_step(struct app *app);
/* Lets undo come back to `step`. */
void app_push_step(struct app *app, struct undo_step step);
/* Changes the query so that undo can take it back; app_go() changes the view as well. */
void app_edit(struct app *app, const struct options *options);
void app_go(struct app *app, const struct options *options, enum view_id view, struct goal goal);
/* Goes where a line of the summary leads, which was made with `options`. */
void app_follow(struct app *app, const struct options *options, const struct digest_target *target);
/* False when there is nothing to undo or redo. */
bool app_undo(struct app *app);
bool app_redo(struct app *app);

/* Returns what the view that is in sight draws from. It is good until the app next changes. */
struct view_context app_view_context(struct app *app);
void app_show_view(struct app *app, enum view_id view);
/* Makes the cursor's frame the one that the Callers view is about. */
void app_focus_on_cursor(struct app *app);
/* Tells the view that the scene or the cursor has changed under it. */
void app_update_view(struct app *app);
/* Has the job run once the screen has what it needs. It replaces one that is still waiting. */
void app_run_key_job(struct app *app, const struct job_type *type, void *data);
/* The same for a job that only helps to get about, and so need not wait for all of a large file. */
void app_run_partial_key_job(struct app *app, const struct job_type *type, void *data);

static inline const struct view *app_view(const struct app *app)
{
    return &app->views[app->view];
}

static inline void *app_view_state(const struct app *app)
{
    return app_view(app)->state;
}

#endif
