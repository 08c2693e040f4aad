/*
 * The CPU profiles that V8 embeds in trace events. A Profile event names the thread and starts the
 * clock; each ProfileChunk with its id, from whichever thread, adds nodes and samples.
 */
#ifndef STACKDIVE_FORMATS_CHROME_PROFILES_H
#define STACKDIVE_FORMATS_CHROME_PROFILES_H

#include "formats/chrome/span_stacks.h"
#include "formats/v8/nodes.h"

/* Zeroed but for `nodes.trace`, it is empty. */
struct chrome_profiles {
    /* What the event being read holds. Its id may come after all this. */
    struct v8_nodes nodes;
    ARRAY(uint64_t) sampled_ids;
    ARRAY(int64_t) deltas; /* in nanoseconds; BAD_DELTA for one that is not a number */

    struct intern keys; /* an id is an index in `list` */
    ARRAY(struct chrome_profile) list;
    struct script_samples samples; /* after chrome_profiles_resolve() */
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

/* Fills `samples`, with their stacks in `stacks`. */
void chrome_profiles_resolve(struct chrome_profiles *profiles, struct stacks *stacks,
                             struct skipped *skipped, const struct progress *progress);
/* Adds the samples alone to the source that holds their stacks, in ms from `origin`. */
void chrome_profiles_fill(const struct chrome_profiles *profiles, int64_t origin,
                          struct source *source);
void chrome_profiles_free(struct chrome_profiles *profiles);

#endif
