/*
 * A view draws the body of the screen. Every table has one (table_view.c). A view with a drawing of
 * its own is a file that defines a `struct view`, with a row in views.c and a name in the numbered
 * views of src/report/reports.c.
 */
#ifndef STACKDIVE_TUI_VIEWS_VIEW_H
#define STACKDIVE_TUI_VIEWS_VIEW_H

#include "tables/table.h"
#include "tui/app/cursor.h"
#include "tui/app/search.h"
#include "tui/app/time_bar.h"
#include "tui/widgets/list.h"
#include "tui/widgets/strip.h"

/* An index in view_name_at(). Those from NUMBERED_VIEWS on are behind the picker on 0. */
enum view_id {
    VIEW_TREE,
    VIEW_TOP,
    VIEW_CALLERS,
    VIEW_FLAME,
    VIEW_EXCEPTIONS,
    VIEW_REGIONS,
    VIEW_EVENTS,
    VIEW_INFO,
    VIEW_TIMELINE,
    NUMBERED_VIEWS,
};

/* All that a view sees while it draws and moves. Only its keys and its jobs get the whole app. */
struct view_context {
    const struct look *look;
    struct scene *scene;
    unsigned scene_number; /* tells one scene from the next */
    const struct query_shape *shape; /* that the scene was made with */
    bool has_opened_calls;
    bool is_update; /* only the file has grown, so the screen should not move */
    const struct display *display;
    struct tree_cursor *cursor;
    struct search *search;
    /* These say which keys to suggest when there is nothing to show. */
    bool shows_frames, is_filtered, is_prompting, can_undo;
};

/* Each function gets `state`. Every view has `name`, `hints` and `draw`; the rest may be zero. */
struct view {
    const char *name; /* for --view; with a capital, it is the title */
    const char *hints; /* "KEY what it does", parted by two spaces, the most useful first */
    const char *words_option; /* the option that a bare word at the filter prompt is a value of */
    const struct table_type *table; /* if it is the plain list of a table */
    enum key_context keys; /* these come before the keys of all views */
    bool shows_frames; /* its cursor is on a frame of the scene */
    bool is_never_inverted; /* it would mistake callers for callees */
    size_t state_size;
    void *state; /* view_open() allocates it, zeroed */
    const char *by; /* its order, while another view is in sight */
    uint64_t generation; /* of the document that its last job used, and its state may borrow from */

    /* Hears that it has come into sight, or that the scene or the shared cursor has changed. */
    void (*update)(const struct view_context *context, void *state);
    void (*draw)(const struct view_context *context, void *state, struct area area);
    /* Draws the line below the view, which is about the row under the cursor. */
    void (*describe)(const struct view_context *context, void *state, struct line *line);
    /* Adds to the strip when the row under the cursor happened. */
    void (*add_times)(const struct view_context *context, void *state, struct strip *strip);
    enum axis_use (*axis)(const void *state);
    struct list *(*list)(const struct view_context *context, void *state);
    /* Hears that the list's cursor may have moved. */
    void (*moved)(const struct view_context *context, void *state);
    /* Serves a view without a list. Returns true when the cursor was there already. */
    bool (*click)(const struct view_context *context, void *state, int row, int column);

    /* Returns the job that makes what it lacks for the present query, if it lacks anything. */
    struct worker_job (*need)(struct app *app, void *state);
    /* Gets each action first; false leaves it to the list, and then to the keys of all views. */
    bool (*act)(struct app *app, void *state, enum action action);
    /* Goes to a match of the search, as list_find() does. */
    bool (*find)(struct app *app, void *state, int step);
    /* Edits the options that Y copies and w writes, where the view shows only a part of them. */
    void (*add_options)(struct app *app, void *state, struct options *options);

    void (*release)(void *state);
};

struct view view_open(enum view_id id);
void view_close(struct view *view);
bool view_named(const char *name, enum view_id *id, struct error *error);
/* Appends the view's title, such as "Tree". */
void view_add_title(struct buffer *out, const char *name);
/* Returns the values of --by that the view knows, the default first. They end with NULL. */
const char *const *view_orders(const struct view *view);
/* Returns the index of the query's --by among them, or 0 when it names none. */
size_t view_order(const char *const *orders, const struct options *options);

#endif
