/* Events counted by kind. Zeroed tallies are empty. */
#ifndef STACKDIVE_QUERY_EVENTS_TALLY_H
#define STACKDIVE_QUERY_EVENTS_TALLY_H

#include "base/arena.h"
#include "events/event.h"

struct event_tally {
    const struct event_type *type; /* one of those counted */
    const char *name; /* "Agent, Misc" where several names share an id */
    size_t name_count;
    uint64_t count, undecoded;
};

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

#endif
