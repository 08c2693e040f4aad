/*
 * The table of views. A view is a file that defines a `struct view`, with an id here, a row in
 * views.c, a digit in ../keys.c, and a row in src/cli/printed_views.c for when there is no
 * terminal.
 */
#ifndef STACKDIVE_TUI_VIEWS_VIEW_H
#define STACKDIVE_TUI_VIEWS_VIEW_H

#include "tui/app/worker.h"
#include "tui/widgets/list.h"
#include "tui/widgets/strip.h"

enum view_id {
    VIEW_TREE,
    VIEW_TOP,
    VIEW_CALLERS,
    VIEW_FLAME,
    VIEW_EXCEPTIONS,
    VIEW_REGIONS,
    VIEW_EVENTS,
    VIEW_INFO,
    VIEW_COUNT,
};

/*
 * Each function gets the view's own state, which starts zeroed. Every view has the first four
 * fields and `draw`; the rest may be zero.
 */
struct view {
    const char *name; /* for --view */
    const char *title;
    const char *hints; /* "KEY what it does", parted by two spaces, the most useful first */
    const char *report; /* the command whose report `w` writes */
    const char *words_option; /* the option that a bare word at the filter prompt is a value of */
    const char *orders[5]; /* the values of --by that it knows, the default first */
    bool shows_frames; /* its cursor is on a frame of the scene */
    bool is_never_inverted; /* it would mistake callers for callees */
    size_t state_size;

    /* The job that makes what it lacks for the present query, if it lacks anything. */
    struct worker_job (*need)(struct app *app, void *state);
    /* It has come into sight, or the scene or the shared cursor has changed. */
    void (*update)(struct app *app, void *state);
    void (*draw)(struct app *app, void *state, struct area area);
    /* The line below it, on the row under the cursor. */
    void (*describe)(struct app *app, void *state, struct line *line);
    /* Adds to the strip when the row under the cursor happened. */
    void (*add_times)(struct app *app, void *state, struct strip *strip);

    /* Gets each action first; false leaves it to the list, and then to the keys of all views. */
    bool (*act)(struct app *app, void *state, enum action action);
    struct list *(*list)(struct app *app, void *state);
    /* The list's cursor may have moved. */
    void (*moved)(struct app *app, void *state);
    /* For a view without a list. True when the cursor was there already. */
    bool (*click)(struct app *app, void *state, int row, int column);
    /* Goes to a match of the search, as list_find() does. */
    bool (*find)(struct app *app, void *state, int step);

    void (*release)(void *state);
};

const struct view *view_at(enum view_id id);
bool view_named(const char *name, enum view_id *id, struct error *error);
/* The index in the view's `orders` of the query's --by; 0 when it names none of them. */
size_t view_order(const struct view *view, const struct options *options);

#endif
