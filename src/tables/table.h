/*
 * A table is defined once, by a `struct table_type`, and is then a command, a view, JSON, CSV,
 * Markdown and a gate. A new one is a file like wprp.c or tags.c, and a row in table.c.
 *
 * table_build() does the slow work and counts the rows. Cells are made only when they are asked
 * for. Most tables hold their rows, and borrow only text that never moves, so the viewer's key loop
 * may read them while its worker uses the document. A scanned table leaves its rows in the document
 * instead: a row can be read only while table_visit() is at it, on the thread that has the
 * document.
 */
#ifndef STACKDIVE_TABLES_TABLE_H
#define STACKDIVE_TABLES_TABLE_H

#include "model/series.h"
#include "query/diff/baseline.h"
#include "tables/gate.h"
#include "tables/usage.h"
#include "wpa/regions/regions.h"

enum { DEFAULT_ROW_LIMIT = 30, MOST_COLUMNS = 32, MOST_ORDERS = 6 };

/* What the viewer has already made of the query. Only a table that has `node` may keep it. */
struct viewed_stacks {
    const struct result *result; /* with its `top` */
    const struct baseline *baseline; /* its arrays are NULL without --baseline */
    const struct map *node_of_name; /* by the hash of a frame's name */
};

struct table_request {
    struct document *document; /* NULL when --follow has its options checked, before any file */
    struct query query;
    struct display display;
    const char *wprp;
    bool has_gates, is_followed;
    /* For a view, a table may give other columns, and nest rows that the command prints apart. */
    bool is_view;
    struct viewed_stacks stacks; /* zeroed unless it is for a view */
};

/* How the rows depend on the names of frames, some of which may be missing. */
enum stack_use {
    STACKS_NONE,
    STACKS_AS_ROWS, /* each row is a frame */
    STACKS_FILTERED, /* the rows are something else, but filters choose the stacks behind them */
    STACKS_OF_EXCEPTIONS,
};

struct table {
    const struct table_type *type;
    struct table_request request;
    unsigned order; /* the index of --by in the type's `orders` */
    void *state; /* the type's own; it starts zeroed */
    struct arena arena;

    /* `build` fills in the rest, as far as it applies. */
    struct table_layout layout;
    uint64_t row_count;
    bool is_scanned;
    struct texts notes; /* lines below the printed table, such as what was left out */
    struct warnings warnings;

    /* These say what gates could not see, and are told only if the gates would otherwise pass. */
    struct warnings blind_spots;
    bool has_no_data;
    enum stack_use stacks;

    /* These serve the view. */
    const char *const *view_orders; /* the values of --by, the default first, then NULL */
    unsigned sorted_field; /* its titles stand out; NONE for no field */
    const char *counted; /* a word such as "events", to show the number of rows; or NULL */
    double largest; /* for COLUMN_BAR */
};

/* Returning false ends the visit. */
struct row_visitor {
    bool (*visit)(void *context, uint64_t row);
    void *context;
};

enum row_trait {
    ROW_IS_HIDDEN = 1, /* The printer leaves it out by default, but gates see it. */
    ROW_STARTS_OPEN = 2,
    ROW_IS_MEMBER = 4, /* It is one of its parent's group, and shows only the cells that flow. */
    ROW_IS_UNSETTLED = 8, /* The next events may change it, so --follow waits for a moment. */
};

/* What the view draws above the rows, for the cursor's row. It borrows from the table. */
struct chart {
    const char *title, *unit;
    struct series series;
    const char *behind_title; /* NULL if there is no second series, which is drawn behind */
    struct series behind;
    double cursor_ms; /* is marked, unless it is NAN */
};

enum drill_kind { DRILL_OPEN, DRILL_KEEP, DRILL_DROP }; /* the keys Enter, o and x */

/* The query behind a row. `drill` edits `query` and `display`, which start as the user's own. */
struct drill {
    enum drill_kind kind;
    /* A scanned table cannot read its row here, so it has these two. */
    const char *name;
    uint64_t key;

    struct arena *arena;
    struct query *query;
    struct display *display;
    const char *view; /* the view or table to go to; NULL to stay */
    const char *frame; /* the name that the tree's cursor goes to; or NULL */
    uint32_t call; /* or else that call; or NONE */
    const char *refusal; /* why the row leads nowhere; or NULL */
};

/* A line of the details of a row: a heading, a field if it has a label, or a frame of a stack. */
struct detail {
    const char *label, *text;
    bool is_frame;
    const char *frame; /* its whole name, if the tree of `source` has it; else NULL */
    uint32_t call; /* or NONE */
};

struct details {
    const char *title, *source;
    enum name_style names;
    ARRAY(struct detail) lines;
    struct arena arena;
};

/* Every table has the fields up to `cell`. The others may be zero. */
struct table_type {
    const char *name;
    const char *summary; /* one line for --help and the picker */
    const char *examples; /* lines for COMMAND --help, each ending in \n */
    enum word_use words;
    unsigned options; /* enum option_group */
    /* One at least IS_NAME. `build` may choose others, with table_set_columns(). */
    const struct column *columns;
    size_t column_count;
    size_t state_size;
    bool (*build)(struct table *table, struct progress *progress, struct error *error);
    /* The cell may borrow from the table and from `arena`. */
    struct cell (*cell)(const struct table *table, uint64_t row, unsigned field,
                        struct arena *arena);

    void (*release)(void *state);
    const char *first_source; /* what the opening pass feeds without --source */
    bool needs_lines; /* so the command opens its file with them, which spares a second pass */
    /* The values of --by, the default first. */
    const char *orders[MOST_ORDERS];
    /* Returns, as a sentence, why this trace has nothing for the table; or NULL. It is quick. */
    const char *(*missing_reason)(const struct table_request *request);

    /* Returns an earlier row, or NONE. Rows are in pre-order. */
    uint32_t (*parent)(const struct table *table, uint64_t row);
    unsigned (*traits)(const struct table *table, uint64_t row); /* enum row_trait */
    /* Tells the same row under another query, where its names do not. */
    uint64_t (*key)(const struct table *table, uint64_t row);
    /* Returns when the row happened. */
    struct spans (*spans)(const struct table *table, uint64_t row, struct arena *arena);
    struct chart (*chart)(const struct table *table, uint64_t row);
    /* For rows that are frames: returns the row's node in the viewer's tree, or 0. */
    uint32_t (*node)(const struct table *table, uint64_t row);
    /* Returns false if that kind of drill means nothing here. Enter then shows the details. */
    bool (*drill)(const struct table *table, uint64_t row, struct drill *drill);
    /* The same for the key W, which leads to the thread that ended a wait. */
    bool (*drill_ender)(const struct table *table, uint64_t row, struct drill *drill);
    /* Replaces table_list_cells(). It may use the document. */
    bool (*details)(struct table *table, uint64_t row, struct details *details,
                    struct progress *progress, struct error *error);

    /* A scanned table has these two, and a `key` that rises from row to row. */
    bool (*scan)(struct table *table, uint64_t first, struct row_visitor visitor,
                 struct progress *progress, struct error *error);
    uint64_t (*row_of_key)(const struct table *table, uint64_t key); /* or of the next key */
    /*
     * --follow builds a table anew as its file grows, and tells by this which rows it has printed.
     * Without it the table is built once, and each `scan` visits the rows of the new events.
     */
    uint64_t (*identity)(const struct table *table, uint64_t row);
    /* Adds the notes and blind spots that are known only once the gates have seen every row. */
    void (*conclude)(struct table *table, struct gates gates);

    struct {
        const char *things; /* what the rows are, if the table's name does not say */
        const char *hints; /* "KEY what it does", parted by two spaces, the most useful first */
        const char *words_option; /* takes the prompt's bare words, if not as `words` says */
        const struct table_type *for_calls; /* stands in for this table in a call trace */
        /* Changes the display so that the command prints the rows that the view has. */
        void (*print_alike)(struct display *display);
    } view;
};

/* Both return NULL when there is no such table. */
const struct table_type *table_type_at(size_t index);
const struct table_type *table_type_named(const char *name);

/* Free `*table` either way: after a failure it still has its warnings. */
bool table_build(const struct table_type *type, const struct table_request *request,
                 struct table **table, struct progress *progress, struct error *error);
void table_free(struct table *table);

/* Visits the rows in order, from `first` on. */
bool table_visit(struct table *table, uint64_t first, struct row_visitor visitor,
                 struct progress *progress, struct error *error);
struct cell table_cell(const struct table *table, uint64_t row, size_t column, struct arena *arena);
/* Reads the columns whose bits are set in `wanted`, and leaves the other cells as they are. */
void table_read_row(const struct table *table, uint64_t row, uint32_t wanted, struct cell *cells,
                    struct arena *arena);
/* Returns a bit for each column that has one of these traits. */
uint32_t table_columns_with(const struct table *table, unsigned traits);
unsigned table_row_traits(const struct table *table, uint64_t row);
/* Returns a hash of the row's names. */
uint64_t table_row_names(const struct table *table, uint64_t row);
/* Returns the type's `key`, or else that hash. */
uint64_t table_row_key(const struct table *table, uint64_t row);
/* Serves as `details`: lists each cell of the row. */
bool table_list_cells(struct table *table, uint64_t row, struct details *details,
                      struct progress *progress, struct error *error);
void details_free(struct details *details);

/* Finds --by in `orders`, which ends with NULL. Without --by it is the first. */
bool choose_order(const struct display *display, const char *const *orders, unsigned *index,
                  struct error *error);

/* The rest serves the files that define tables. */

/* Copies the columns, less those that are only for the view or only for printing. */
void table_set_columns(struct table *table, const struct column *columns, size_t count);
/* Takes away the columns of a field; or only their titles, so that programs still get them. */
void table_drop_field(struct table *table, unsigned field);
void table_set_title(struct table *table, unsigned field, const char *title);
/* Makes "delta" the first of a view's orders, and returns whether it is the one to use. */
bool table_offer_change(struct table *table);
/* Makes it a table of things that are counted, with the heading "3 of 120 events". */
void table_set_counts(struct table *table, double chosen, double all, const char *thing);
PRINTF_LIKE(2, 3) void table_note(struct table *table, const char *format, ...);
/* Returns the cell with the indent that a printed row of this depth has. */
struct cell table_indent(const struct table *table, struct cell cell, uint32_t depth,
                         struct arena *arena);

/* Leads to the tree of all threads of a process, within a time. */
void drill_to_time(struct drill *drill, int64_t pid, struct span span);

/* A NULL label makes a heading. */
PRINTF_LIKE(3, 4)
void details_add(struct details *details, const char *label, const char *format, ...);
/* Begins a stack, whose frames follow innermost first. */
void details_begin_stack(struct details *details, size_t frame_count);
void details_add_stack_frame(struct details *details, const struct frame *frame, uint32_t call);

#endif
