/*
 * What each thread did, in time order. The tables `threads` and `waits`, and the findings about
 * blocking and running, are all read from this. It borrows from the document, until that advances.
 *
 * The tracks hold every thread of the chosen processes within the chosen time, because what holds a
 * thread up is on other threads. The rest of the query only sets the share of each stretch.
 */
#ifndef STACKDIVE_QUERY_THREADS_TRACKS_H
#define STACKDIVE_QUERY_THREADS_TRACKS_H

#include "analysis/wait_events.h"
#include "query/threads/sites.h"

/*
 * It decides the source in a recording that has no thread time, or that knows the wakers. The last
 * takes the query's own source, whatever that weighs.
 */
enum track_use { TRACKS_FOR_RUNNING, TRACKS_FOR_WAITS, TRACKS_FOR_WAKERS, TRACKS_OF_QUERY };

/* A thread stayed on one stack. */
struct stretch {
    double start_ms, length; /* the length is in the source's unit */
    uint32_t slot;
    float share; /* of it that the query keeps, from 0 to 1 */
};

struct track {
    uint32_t thread; /* in the trace's threads, or NONE */
    int64_t pid, tid; /* NO_ID when not known */
    const char *process, *name; /* "" when not known */
    size_t first, end; /* among the stretches */
    bool is_in_pool;
};

struct tracks {
    const struct trace *trace;
    const struct source *source;
    const struct wait_events *events; /* NULL in a file without events */
    const struct recording *recording; /* likewise */
    uint32_t cores; /* 0 when not known */
    bool is_in_ms;
    bool has_waits; /* its stacks tell waiting from running */
    bool has_running; /* or else it has nothing but the waits that the runtime logged */
    bool is_sampled; /* so two waits in a row look like one */
    double first_ms, last_ms; /* of all stretches */
    /* Stretches lie only in the bursts, if there are any, and so stand for `scale` times as long.
     */
    struct bursts bursts;
    double scale;

    struct weighed weighed;
    struct naming *naming;
    struct catalog catalog;
    struct own_code *own;
    struct sites sites;
    ARRAY(struct track) list;
    ARRAY(struct stretch) stretches; /* by track, and then in time order */
    struct warnings warnings;
};

/* Returns the name of the source that a recording gives for this use; NULL for logged waits. */
const char *tracks_source_name(const struct document *document, enum track_use use);
/* Returns whether the file has any samples or events for this use, without computing them. */
bool tracks_exist(const struct document *document, enum track_use use);

/* Free the tracks either way. */
bool tracks_init(struct tracks *tracks, struct document *document, const struct query *query,
                 enum track_use use, struct progress *progress, struct error *error);
void tracks_free(struct tracks *tracks);

/* Returns the frame with its symbol. Its text outlasts the tracks, and is NULL for NONE. */
struct frame tracks_frame(const struct tracks *tracks, uint32_t frame);
/* Returns the user's frame that called the site's frame in its heaviest stack, or NONE. */
uint32_t tracks_own_caller(const struct tracks *tracks, const struct site *site);

/* Returns how much of this time the stretches can cover. */
static inline double tracks_seen_ms(const struct tracks *tracks, double start_ms, double end_ms)
{
    return bursts_ms(&tracks->bursts, start_ms, end_ms);
}

static inline double stretch_end(const struct stretch *stretch)
{
    return stretch->start_ms + stretch->length;
}

static inline const struct stack_facts *stretch_facts(const struct tracks *tracks,
                                                      const struct stretch *stretch)
{
    return &tracks->sites.stacks[stretch->slot];
}

static inline const struct site *stretch_site(const struct tracks *tracks,
                                              const struct stretch *stretch)
{
    return &tracks->sites.list.items[stretch_facts(tracks, stretch)->site];
}

#endif
