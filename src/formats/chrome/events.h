/* What a file of trace events holds, once it is read, and the sources that are made of that. */
#ifndef STACKDIVE_FORMATS_CHROME_EVENTS_H
#define STACKDIVE_FORMATS_CHROME_EVENTS_H

#include "formats/chrome/spans.h"
#include "formats/stacks/links.h"
#include "formats/stacks/saved.h"
#include "formats/v8/nodes.h"

/*
 * The CPU profiles that V8 embeds in trace events. A Profile event names the thread and starts the
 * clock; each ProfileChunk with its id, from whichever thread, adds nodes and samples.
 */

/* Zeroed but for `nodes.trace`, it is empty. */
struct chrome_profiles {
    /* What the event being read holds. Its id may come after all this. */
    struct v8_nodes nodes;
    ARRAY(uint64_t) sampled_ids;
    ARRAY(int64_t) deltas; /* in nanoseconds; BAD_DELTA for one that is not a number */

    struct intern keys; /* an id is an index in `list` */
    ARRAY(struct chrome_profile) list;
    struct script_samples samples; /* filled when the sources are made */
    uint64_t unstarted; /* chunks without a Profile event */
};

#define BAD_DELTA INT64_MIN

/* `key` tells the profiles of a file apart. */
void chrome_profiles_start(struct chrome_profiles *profiles, struct bytes key, uint32_t thread,
                           int64_t time);
/* Moves what the event holds to its profile. */
void chrome_profiles_add_chunk(struct chrome_profiles *profiles, struct bytes key,
                               struct skipped *skipped);
/* Without an end, the last sample of a profile has no length. */
void chrome_profiles_end(struct chrome_profiles *profiles, struct bytes key, int64_t time);
/* Forgets what the event holds. */
void chrome_profiles_clear_event(struct chrome_profiles *profiles);

/*
 * The samples of a file of trace events: its P events and its list "samples". Each has a stack of
 * its own or the id of one in the table "stackFrames", which may come later.
 */

struct chrome_sample {
    int64_t time;
    double weight;
    uint32_t link, thread;
    uint32_t kind; /* an id in `kinds` */
};

/* A zeroed struct is empty. */
struct chrome_samples {
    struct intern ids; /* of stack frames, as written */
    struct links links;
    struct intern kinds; /* what was sampled, such as "cycles" */
    ARRAY(struct chrome_sample) list;
};

/* The link for an id in "stackFrames", whether or not it is defined yet. */
uint32_t chrome_samples_link(struct chrome_samples *samples, struct bytes id);
/* `parent` is empty for an outermost frame. */
void chrome_samples_define(struct chrome_samples *samples, struct bytes id, struct bytes parent,
                           uint32_t frame);

struct chrome_events {
    struct trace_spans spans; /* on threads */
    struct trace_spans async; /* on a track for each id */
    struct chrome_profiles profiles;
    struct chrome_samples samples;
    bool has_details;
    uint64_t unfinished; /* complete events without a duration */
    uint64_t unmatched; /* headers that only end */
    /* Complete events are written as they start or, by clang, as they end. */
    int64_t callers_last; /* above 0 when callers mostly follow their callees */
};

/* Adds the sources to the trace, the default first, and warns of what had to be guessed. */
void chrome_events_add_sources(struct chrome_events *events, const struct read_request *request,
                               struct skipped *skipped);
void chrome_events_free(struct chrome_events *events);

#endif
