/* A page that covers the view until it is closed: help, details, or a list to pick from. */
#ifndef STACKDIVE_TUI_APP_PANE_H
#define STACKDIVE_TUI_APP_PANE_H

#include "tui/widgets/page.h"

struct app;

struct pane;

/* What a pane has in place of a page, if it draws itself. Each function gets its `state`. */
struct pane_type {
    void (*draw)(struct app *app, void *state, struct area area);
    /* Draws the line below it, which is about the row under the cursor. */
    void (*describe)(const struct app *app, void *state, struct line *line);
    struct list *(*list)(void *state);
    /* Gets each action first; false leaves it to what all panes do. */
    bool (*act)(struct app *app, struct pane *pane, enum action action);
    bool (*find)(void *state, struct patterns *wanted, int step);
    void (*release)(void *state);
};

struct pane {
    const struct pane_type *type; /* NULL for a page */
    void *state;
    const char *title, *hints;
    struct page page;
    bool is_of_scene; /* it names nodes, so it goes when the scene does */
    const char *source; /* that has the stack which it shows; or NULL */
    bool has_new_marks; /* the user has marked or unmarked an entry */
    enum action closer; /* the action that opened it closes it too */
    /* Enter on an entry that has a value. The pane is off the screen by then. May be NULL. */
    void (*choose)(struct app *app, const struct pane *pane, const struct entry *entry);
};

/* Any thread may make one. */
struct pane *pane_new(const char *title, const char *hints, enum action closer);
struct pane *pane_new_of(const struct pane_type *type, const char *hints, enum action closer);

/* Takes the pane over. */
void pane_show(struct app *app, struct pane *pane);
void pane_close(struct app *app);
/* False for an action that is not the pane's. */
bool pane_act(struct app *app, enum action action);
/* These three are about the pane that is shown, whatever its type. */
void pane_draw(struct app *app, struct area area);
struct list *pane_list(struct app *app);
/* Goes to a match of the search, as list_find() does. */
bool pane_find(struct app *app, int step);

/* Serve as `finish` and `release` of a job whose data begins with the pane that it made. */
void pane_job_finish(void *data, struct app *app);
void pane_job_release(void *data);

#endif
