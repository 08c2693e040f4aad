/*
 * One evaluation of region definitions, in these steps:
 *
 *   pair     each event that satisfies an endpoint opens or closes an instance (pairing.c)
 *   settle   definitions get borrowed ends, durations, open ends and filters (settling.c)
 *   name     instances get their names (regions.c)
 *   link     instances find their parents (regions.c)
 *   explain  empty regions and unmatched starts get a reason (reasons.c)
 */
#ifndef STACKDIVE_WPA_REGIONS_SEARCH_H
#define STACKDIVE_WPA_REGIONS_SEARCH_H

#include "analysis/open_starts.h"
#include "analysis/recording.h"
#include "wpa/regions/endpoint_index.h"
#include "wpa/regions/regions.h"

/* A mark keeps as much of an event as a start or a stop needs. */
struct mark {
    const struct event_type *type;
    double time_ms;
    uint64_t number;
    int64_t pid, tid;
    struct guid activity;
    struct bytes payload;
    uint8_t pointer_size;
    struct mark *kept; /* its lasting copy, or itself if it is that; NULL while there is none */
};

struct hit {
    struct mark *mark;
    uint32_t endpoint;
};

struct pair {
    struct mark *start, *stop;
    bool is_unmatched; /* the definition found no stop, so `stop` only says when it was over */
    bool is_open; /* nothing says that it was ever over, so `stop` is the end of the trace */
};

struct marks {
    ARRAY(struct mark *) list;
};

/* The progress of one definition. Once settled, a container has one pair that spans its content. */
struct region_finding {
    ARRAY(struct hit) waiting; /* of a deferred definition */
    ARRAY(struct pair) pairs; /* once settled: by start, and the longer first */
    struct marks unmatched; /* until settled: starts that found no stop */
    enum region_coverage coverage;
    struct marks idle_stops; /* of a deferred definition: stops that found nothing open */
    ARRAY(uint32_t) keys; /* of its open starts */
    uint64_t filtered_out;
    const char *missing_field; /* of a Match or a Duration */
    const char *missing_name_field;
};

/* What is known of an entry of the open starts. */
struct open_start {
    struct mark *mark; /* NULL for a discarded start */
    const struct event_type *type;
    struct mark *over_by; /* an event that shows it to be over, but is no stop; or NULL */
    int64_t tid;
};

struct region_search {
    struct recording *recording; /* NULL for a trace without events, which has no marks */
    const struct definitions *definitions;
    struct endpoint_index *index;
    struct region_finding *findings; /* by definition */
    bool shows_arguments; /* in the names of instances */

    struct intern keys;
    struct open_starts starts; /* by the ids of `keys` */
    ARRAY(struct open_start) open; /* by entry */

    struct map compiling; /* by thread: the entry of `open` for its latest compilation */

    struct arena arena; /* for marks */
    struct buffer key, scratch;
};

void region_search_begin(struct region_search *search, struct recording *recording,
                         const struct definitions *definitions);
void region_search_free(struct region_search *search);

/* Returns enough of the event to read its fields. */
struct event mark_as_event(const struct mark *mark);
/*
 * Leaves in `search->key` the values that `match` wants shared, on that side, for that definition.
 * False when the event has no such values.
 */
bool region_search_make_key(struct region_search *search, uint32_t definition,
                            const struct match *match, int side, const struct mark *mark);

void region_search_take_event(struct region_search *search, const struct event *event);
/* Opens or closes an instance. Hits must come in time order. */
void region_search_pair(struct region_search *search, struct hit hit);
/* Moves the starts that are still open to the definition's `unmatched`, or to its `pairs`. */
void region_search_abandon_open(struct region_search *search, uint32_t definition);

/* Call this after the pass, for each definition in the order of their dependencies. */
void region_search_settle(struct region_search *search, uint32_t index);

/* The definition must be settled, and so must those that it depends on. */
enum region_coverage region_search_coverage(const struct region_search *search,
                                            uint32_t definition);
/* All definitions must be settled. Returns NULL when there is nothing to explain. */
const char *region_search_explain(struct region_search *search, uint32_t definition,
                                  struct arena *arena);

#endif
