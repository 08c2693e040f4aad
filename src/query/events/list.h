/*
 * The events that a query chooses, by --event, --where, --process, --thread, --start and --end.
 * A list keeps one bit for each event of the file and decodes only the rows that are asked for.
 */
#ifndef STACKDIVE_QUERY_EVENTS_LIST_H
#define STACKDIVE_QUERY_EVENTS_LIST_H

#include "events/event.h"
#include "query/events/filter.h"

struct event_tally {
    const struct event_type *type; /* one of those counted */
    const char *name; /* "Agent, Misc" where several names share an id */
    size_t name_count;
    uint64_t count, undecoded;
};

/* Events counted by kind. Zeroed tallies are empty. */
struct event_tallies {
    ARRAY(struct event_tally) list;
    struct arena names;
};

/* TraceLogging events often all have the id 0. */
enum tally_key { TALLY_BY_ID, TALLY_BY_NAME };

void event_tallies_add(struct event_tallies *tallies, const struct event_type *type, uint64_t count,
                       uint64_t undecoded);
/* Ends the adding: sums all versions of each provider's id or name, the most frequent first. */
void event_tallies_finish(struct event_tallies *tallies, enum tally_key key);
void event_tallies_free(struct event_tallies *tallies);

struct event_row {
    uint64_t number; /* the event's, which stays the same under any filter */
    double time_ms;
    int64_t pid, tid; /* of what the event is about; NO_ID when unknown */
    const char *process_name; /* "" when unknown */
    uint32_t cpu;
    const struct event_type *type; /* has `provider_name` and `name` */
    const char *fields; /* on one line, but not yet made printable; long ones are cut */
    const char
        *values; /* the same apart: a name and its value in turn, each with a NUL, and then "" */
};

/* Appends an event's fields as a row's `values` has them. */
void event_add_values(const struct event *event, struct buffer *out);

struct event_detail {
    struct event_row row;
    struct texts names, values; /* of its fields, in step */
    const uint32_t *frames; /* its stack as ids in the trace's frames, leaf first */
    size_t frame_count;
};

struct event_list;

/*
 * Takes at most one pass, and none when the query chooses all. A file without events gives no rows.
 */
struct event_list *event_list_new(struct document *document, const struct query *query,
                                  struct progress *progress, struct error *error);
void event_list_free(struct event_list *list);

uint64_t event_list_count(const struct event_list *list);
/* The warnings last as long as the list. */
const struct warnings *event_list_warnings(const struct event_list *list);
/* Returns the chosen events by name, most frequent first. */
size_t event_list_kinds(const struct event_list *list, const struct event_tally **kinds);
/* Returns the first row at or after the event with this number; the count when there is none. */
uint64_t event_list_row_of(const struct event_list *list, uint64_t number);

/*
 * Returns a row, valid until the next call; NULL past the end. It reads the file around the row and
 * keeps the neighbours, so call it for each visible row, from the thread that may use the document.
 */
const struct event_row *event_list_row(struct event_list *list, uint64_t row);
/* The same without the neighbours, for rows that are not read in order. */
const struct event_row *event_list_row_alone(struct event_list *list, uint64_t row);
/* Returns a row with its fields and its stack, in `arena`. The first call may cost a pass. */
bool event_list_detail(struct event_list *list, uint64_t row, struct arena *arena,
                       struct event_detail *detail, struct progress *progress, struct error *error);
/* Makes one pass over the chosen events, from the row `first` on. */
bool event_list_scan(struct event_list *list, uint64_t first, struct event_sink sink,
                     struct progress *progress, struct error *error);

#endif
