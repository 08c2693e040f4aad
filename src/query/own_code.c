#include "query/own_code.h"

#include "query/filter/frame_filter.h"
#include "query/tidy.h"

/* A frame hides its callers unless one of them has a higher rank. */
enum rank { RANK_NOT_KNOWN, RANK_OTHER, RANK_LIBRARY, RANK_OWN };

/* These stand in `nearest`, beside 2 + a stack's id. */
enum { NOT_KNOWN, HAS_NONE, FIRST_STACK };

struct own_code {
    const struct frames *frames;
    struct naming *naming;
    struct frame_filter filter; /* only --mine */
    struct tidy_rules *rules; /* NULL until needed */
    ARRAY(uint8_t) ranks; /* by frame */

    const struct stacks *stacks;
    ARRAY(uint32_t) nearest; /* by stack of those */
    ARRAY(uint32_t) pending;
};

struct own_code *own_code_new(const struct frames *frames, struct naming *naming,
                              const struct query *query, struct error *error)
{
    struct own_code *own = allocate(1, sizeof *own);
    struct query only_mine = { .shape.mine = query->shape.mine };

    own->frames = frames;
    own->naming = naming;
    if (frame_filter_init(&own->filter, &only_mine, DIALECT_STACKS, error))
        return own;
    own_code_free(own);
    return NULL;
}

void own_code_free(struct own_code *own)
{
    if (!own)
        return;
    frame_filter_free(&own->filter);
    tidy_rules_free(own->rules);
    ARRAY_FREE(own->ranks);
    ARRAY_FREE(own->nearest);
    ARRAY_FREE(own->pending);
    free(own);
}

static enum rank judge(struct own_code *own, uint32_t id)
{
    struct frame frame = own->naming ? naming_frame(own->naming, id) : frames_get(own->frames, id);

    /* The runtime puts its stubs and compiled expressions in the type "dynamicClass". */
    if (frame.kind != FRAME_CODE || frame.is_waker || frame.is_unnamed ||
        strcmp(frame.type, "dynamicClass") == 0)
        return RANK_OTHER;
    if (own->filter.given)
        return frame_filter_mask(&own->filter, MASK_MINE, &frame, NULL) ? RANK_OWN : RANK_OTHER;
    if (!own->rules)
        own->rules = tidy_rules_new();

    unsigned traits = tidy_traits(own->rules, &frame);
    return traits & TRAIT_FRAMEWORK ? RANK_OTHER : traits & TRAIT_LIBRARY ? RANK_LIBRARY : RANK_OWN;
}

static enum rank rank_of(struct own_code *own, uint32_t frame)
{
    ARRAY_EXTEND(own->ranks, (size_t)frame + 1);
    if (own->ranks.items[frame] == RANK_NOT_KNOWN)
        own->ranks.items[frame] = (uint8_t)judge(own, frame);
    return own->ranks.items[frame];
}

bool own_code_has(struct own_code *own, uint32_t frame)
{
    return rank_of(own, frame) == RANK_OWN;
}

uint32_t own_code_stack(struct own_code *own, const struct stacks *stacks, uint32_t stack)
{
    if (own->stacks != stacks)
        own->nearest.count = 0;
    own->stacks = stacks;
    ARRAY_EXTEND(own->nearest, stacks_count(stacks));

    /* The first loop climbs to a caller whose answer is known, and the second comes back down. */
    for (; stack != NONE && own->nearest.items[stack] == NOT_KNOWN;
         stack = stacks_get(stacks, stack).caller)
        ARRAY_PUSH(own->pending, stack);

    uint32_t found = stack == NONE ? HAS_NONE : own->nearest.items[stack];
    while (own->pending.count > 0) {
        stack = own->pending.items[--own->pending.count];
        enum rank least = found == HAS_NONE
                              ? RANK_LIBRARY
                              : rank_of(own, stacks_get(stacks, found - FIRST_STACK).frame);

        if (rank_of(own, stacks_get(stacks, stack).frame) >= least)
            found = FIRST_STACK + stack;
        own->nearest.items[stack] = found;
    }
    return found == HAS_NONE ? NONE : found - FIRST_STACK;
}

uint32_t own_code_frame(struct own_code *own, const struct stacks *stacks, uint32_t stack)
{
    uint32_t found = own_code_stack(own, stacks, stack);

    return found == NONE ? NONE : stacks_get(stacks, found).frame;
}
