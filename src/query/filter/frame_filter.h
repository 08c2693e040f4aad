/*
 * The options that name frames, compiled. The filter says what they make of one frame, as a mask.
 * What that means for a stack differs among samples, calls and exceptions, so each of those asks
 * once for each distinct frame and then walks its own stacks over the masks.
 */
#ifndef STACKDIVE_QUERY_FILTER_FRAME_FILTER_H
#define STACKDIVE_QUERY_FILTER_FRAME_FILTER_H

#include "query/filter/matcher.h"
#include "query/query.h"

/* A mask fits in a byte. The first two bits hold for every frame if their options are not given. */
enum frame_mask {
    MASK_INCLUDED = 1 << 0, /* it passes --include and all of the --method-* options */
    MASK_PARENT = 1 << 1, /* it passes all of the --parent-method-* options */
    MASK_CALLER = 1 << 2, /* --called-from names it */
    MASK_EXCLUDED = 1 << 3,
    MASK_DROPPED = 1 << 4,
    MASK_FOLDED = 1 << 5,
    MASK_MINE = 1 << 6, /* --mine names it */
    MASK_PICKS = MASK_INCLUDED | MASK_PARENT | MASK_CALLER, /* they pick frames out */
    MASK_ALL = (1 << 7) - 1,
};

/* The patterns of one option, of which any may match. */
struct frame_rule {
    const char *option;
    struct texts patterns; /* the query's own */
    unsigned mask; /* the bit that it decides */
    struct matcher matcher;
};

struct frame_filter {
    ARRAY(struct frame_rule) rules; /* only for the options that are given */
    unsigned given; /* the bits that those decide */
    /* Each --through and then each --focus is a step, which narrows what the last one left. */
    ARRAY(struct frame_rule) steps;
    size_t first_focus;
};

/* Call traces follow DebugTools, where --include and the like look only at methods. */
enum frame_dialect { DIALECT_STACKS, DIALECT_CALLS };

/* Free the filter either way. */
bool frame_filter_init(struct frame_filter *filter, const struct query *query,
                       enum frame_dialect dialect, struct error *error);
/*
 * Returns whether the frame matches, or else `alias`, which is how a tree shows it and may be NULL.
 */
bool frame_rule_matches(struct frame_rule *rule, const struct frame *frame,
                        const struct frame *alias);
/* Returns those of the bits `wanted` that hold for the frame. */
unsigned frame_filter_mask(struct frame_filter *filter, unsigned wanted, const struct frame *frame,
                           const struct frame *alias);
/*
 * Fails if a pattern hit a limit. Unless `warnings` is NULL, it warns of each pattern that matched
 * no frame it was tried on, and suggests names from `frames`.
 */
bool frame_filter_finish(const struct frame_filter *filter, const struct frames *frames,
                         struct warnings *warnings, struct error *error);
void frame_filter_free(struct frame_filter *filter);

/* Returns whether the query picks frames out by name, as --include and --called-from do. */
bool query_picks_frames(const struct query *query);

#endif
