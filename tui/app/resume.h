/* Saving where a trace is left, and offering that place when it is opened again. */
#ifndef STACKDIVE_TUI_APP_RESUME_H
#define STACKDIVE_TUI_APP_RESUME_H

#include "options/state.h"
#include "tui/views/view.h"

/* Two of these are equal if the user has gone nowhere in between. */
struct whereabouts {
    const char *key, *by;
    enum view_id view;
    uint32_t node, fold_clock;
    uint64_t row;
};

/* A zeroed struct offers and saves nothing. */
struct resume {
    uint64_t stamp; /* of the trace as it was opened; 0 if it is live, or a pipe */
    bool has_place, is_offered; /* it is offered until it is taken */
    struct saved_place place;
    enum view_id view;
    const char *awaited_key; /* the place's cursor and folds wait for the scene of this query */
    struct whereabouts first; /* its key is NULL until the first screen is there */
    bool has_left; /* the user went somewhere while that screen was partial */
};

/* Reads the place of the app's trace. It changes nothing else. */
void resume_load(struct app *app);
/* Does what waits for the screen to be whole. Returns true if that may need the worker again. */
bool resume_advance(struct app *app);
/* Lets the next screen count as the first, unless the user has left this one: then returns false.
 */
bool resume_forget_first(struct app *app);
/* Goes to the place, as one step that undo takes back. */
void resume_go(struct app *app);
/* Saves the present place, unless the user never left the first screen. */
void resume_save(struct app *app);

#endif
