/* What the tables `threads` and `waits` share. Their rows copy all that they need of the tracks. */
#ifndef STACKDIVE_TABLES_TRACK_ROWS_H
#define STACKDIVE_TABLES_TRACK_ROWS_H

#include "query/threads/waits.h"
#include "tables/table.h"

/* A frame that a row lacks has no name. */
struct row_site {
    struct frame frame, call;
    /* Only a view has the rest. */
    struct frame *stack; /* innermost first */
    size_t depth;
    const char *source; /* that has the row's stacks; NULL for the query's own */
};

/* Where the key W leads. */
struct row_ender {
    struct ender ender;
    struct frame frame;
    const char *thread; /* "Thread 12 of app", or NULL if it is not known */
    bool is_in_other_process;
};

/* Makes the tracks of the table's query, and takes their warnings. Free them either way. */
bool table_tracks(struct table *table, struct tracks *tracks, enum track_use use,
                  struct progress *progress, struct error *error);

struct row_site row_site_of(struct table *table, const struct tracks *tracks, uint32_t slot);
/* `by_tid` starts empty, and keeps an index of the threads for the rows that follow. */
struct row_ender row_ender_of(struct table *table, const struct tracks *tracks, struct map *by_tid,
                              const struct wait_row *row);

/* Samples are a millisecond apart, so people get few decimals. NAN stands for unknown. */
struct cell rough_time_cell(double ms, struct arena *arena);
/* It is null without a frame. */
struct cell site_frame_cell(const struct table *table, struct frame frame, struct arena *arena);
/* Lists the row's cells, and then the stack of its site. */
bool site_details(struct table *table, uint64_t row, const struct row_site *site,
                  struct details *details, struct progress *progress, struct error *error);
/* Goes to the tree, with the cursor on the site's frame. */
void drill_to_site(struct drill *drill, const struct row_site *site);
/* Goes to the tree of the thread that ended the wait, during that wait; or refuses. */
bool drill_to_ender(struct drill *drill, const struct row_site *site,
                    const struct row_ender *ender);

#endif
