/* The search: one pattern, which every view and pane highlights and steps through. */
#ifndef STACKDIVE_TUI_APP_SEARCH_H
#define STACKDIVE_TUI_APP_SEARCH_H

#include "pattern/patterns.h"
#include "tui/app/worker.h"
#include "tui/terminal/look.h"

/* What a pattern finds in a scene. */
struct hits {
    const char *pattern;
    bool *frames, *nodes;
    uint32_t count, heaviest; /* of the nodes */
    double weight; /* in them and below them */
};

/* A zeroed struct is no search. */
struct search {
    const char *pattern;
    struct patterns patterns; /* for the views that do not show frames */
    struct hits hits; /* may be those of an earlier pattern, or NULL arrays */
    bool has_step; /* a step is waiting for the hits */
    int step;
    const struct view *view; /* where the last step was taken; NULL in a pane */
    bool is_being_typed;
    const struct job_type *scan; /* of the last search_run_scan() */
};

void search_open_prompt(struct app *app);
/* Searches for exactly this name, and goes to its next match. */
void search_for_name(struct app *app, const char *name);
/* Searches for the frame under the cursor. */
void search_for_frame(struct app *app);
/* Goes to the next match (1), the previous one (-1) or the best (0). */
void search_step(struct app *app, int step);
void search_end(struct search *search);
void search_forget_hits(struct search *search);

/* The job that finds the hits, when the view needs them. */
struct worker_job search_need(struct app *app);
/* For a `find` that is slow: a key's job, which the next letter typed cancels. */
void search_run_scan(struct app *app, const struct job_type *type, void *data);
/* Serves as `find` for the views that show nodes. */
bool search_find_node(struct app *app, void *state, int step);

static inline bool search_hits_node(const struct search *search, uint32_t node)
{
    return search->hits.nodes && search->hits.nodes[node];
}

static inline bool search_hits_frame(const struct search *search, uint32_t frame)
{
    return search->hits.frames && search->hits.frames[frame];
}

#endif
