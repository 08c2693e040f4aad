/*
 * What a query makes of each frame of the stacks: its name, its traits, its group, and the frame
 * that stands for it in the tree. Each answer is worked out once, however many stacks ask.
 */
#ifndef STACKDIVE_QUERY_SAMPLES_FRAME_CATALOG_H
#define STACKDIVE_QUERY_SAMPLES_FRAME_CATALOG_H

#include "pattern/perfview.h"
#include "query/filter/frame_filter.h"
#include "query/naming/naming.h"
#include "query/samples/weighed.h"
#include "query/tidy.h"

struct catalog_entry {
    uint32_t twin; /* the first frame in use that differs only in its address; NONE if unused */
    uint32_t label; /* among the catalog's labels: its name in the tree, or NONE for its own */
    uint32_t group; /* among the labels, or NONE */
    uint16_t traits;
    bool has_traits;
};

struct catalog {
    const struct frames *frames; /* borrowed, like `naming`, which may be NULL */
    struct naming *naming;
    struct progress *progress;
    uint32_t count;
    uint32_t twin_count; /* of the frames that are their own twin */
    struct catalog_entry *entries; /* by frame */
    struct tidy_rules *rules; /* NULL until needed */
    struct intern labels;
};

/* The frames in use are those of the live stacks. False when cancelled. Free it either way. */
bool catalog_init(struct catalog *catalog, const struct frames *frames, struct naming *naming,
                  const struct weighed *weighed, struct progress *progress, struct error *error);
/*
 * The same for the trace's frames, once it has read their symbols. The stacks must have been
 * through weighed_sum_frames(). Free `*naming` after the catalog.
 */
bool catalog_init_named(struct catalog *catalog, struct naming **naming, struct document *document,
                        const struct query *query, const struct weighed *weighed,
                        struct warnings *warnings, struct progress *progress, struct error *error);
void catalog_free(struct catalog *catalog);

/* Gives frames their groups; when `is_tidy`, throws that are in none lose their messages. */
bool catalog_label(struct catalog *catalog, struct groups *groups, bool is_tidy,
                   struct error *error);

/* Returns the frame with its symbol, but not grouped. */
struct frame catalog_named(const struct catalog *catalog, uint32_t frame);
/* Returns the frame as the tree shows it. */
struct frame catalog_shown(const struct catalog *catalog, uint32_t frame);
/* Returns a set of enum trait, for any frame. */
unsigned catalog_traits(struct catalog *catalog, uint32_t frame);

static inline bool catalog_is_used(const struct catalog *catalog, uint32_t frame)
{
    return catalog->entries[frame].twin != NONE;
}

static inline bool catalog_is_code(const struct catalog *catalog, uint32_t frame)
{
    enum frame_kind kind = frames_kind(catalog->frames, frame);

    return kind == FRAME_CODE || kind == FRAME_NATIVE;
}

/*
 * These three add bits to masks[frame] for each frame in use. Wildcards see a frame both as named
 * and as shown; PerfView's patterns see its group, or else its long name.
 */
/* Adds those of the bits `wanted` that the filter gives to the frame. */
bool catalog_mask(const struct catalog *catalog, struct frame_filter *filter, unsigned wanted,
                  uint8_t *masks, struct error *error);
/* Adds MASK_INCLUDED where the step matches. */
bool catalog_mask_step(const struct catalog *catalog, struct frame_rule *step, uint8_t *masks,
                       struct error *error);
/* Adds `mask` where a pattern matches. */
bool catalog_mask_perfview(const struct catalog *catalog, struct patterns *patterns, unsigned mask,
                           uint8_t *masks, struct error *error);

#endif
