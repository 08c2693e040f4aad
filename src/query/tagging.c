#include "query/tagging.h"

#include "base/buffer.h"
#include "wpa/tags/tags.h"

struct tagging {
    struct tagger *tagger;
    struct frames *frames;
    struct stacks *stacks;
    ARRAY(struct tag_state) states; /* by stack, as far as they were needed */
    ARRAY(uint32_t) tag_stacks; /* by tag: the stack of its levels */
    uint32_t untagged_stack;
    struct map moved; /* by the stack of a tag and an original stack */
    ARRAY(uint32_t) pending;
    struct buffer name;
};

static uint32_t push_level(struct tagging *tagging, uint32_t caller, const char *name)
{
    buffer_truncate(&tagging->name, 0);
    buffer_format(&tagging->name, "[%s]", name);
    uint32_t frame = frames_add_group(tagging->frames, buffer_text(&tagging->name));
    return stacks_push(tagging->stacks, caller, frame);
}

struct tagging *tagging_new(struct texts files, struct frames *frames, struct stacks *stacks,
                            struct warnings *warnings, struct error *error)
{
    struct tagger *tagger = tagger_new(files, frames, warnings, error);
    if (!tagger)
        return NULL;
    struct tagging *tagging = allocate(1, sizeof *tagging);
    *tagging = (struct tagging){ .tagger = tagger, .frames = frames, .stacks = stacks };
    tagging->untagged_stack = push_level(tagging, NONE, "untagged");
    return tagging;
}

static struct tag_state state_of(struct tagging *tagging, uint32_t stack)
{
    if (stack == NONE)
        return TAG_STATE_EMPTY;
    while (tagging->states.count <= stack) {
        struct stack next = stacks_get(tagging->stacks, (uint32_t)tagging->states.count);
        struct tag_state state =
            next.caller == NONE ? TAG_STATE_EMPTY : tagging->states.items[next.caller];
        ARRAY_PUSH(tagging->states, tagger_step(tagging->tagger, state, next.frame));
    }
    return tagging->states.items[stack];
}

static uint32_t stack_of_tag(struct tagging *tagging, uint32_t id)
{
    if (id == NONE)
        return tagging->untagged_stack;
    while (tagging->tag_stacks.count <= id) {
        struct tag tag = tagger_tag(tagging->tagger, (uint32_t)tagging->tag_stacks.count);
        uint32_t caller = tag.parent == NONE ? NONE : tagging->tag_stacks.items[tag.parent];
        ARRAY_PUSH(tagging->tag_stacks, push_level(tagging, caller, tag.name));
    }
    return tagging->tag_stacks.items[id];
}

uint32_t tagging_regroup(struct tagging *tagging, uint32_t stack)
{
    uint32_t root =
        stack_of_tag(tagging, tagger_conclude(tagging->tagger, state_of(tagging, stack)));

    /* Climbs to the first caller that is already below this tag, then copies the rest. */
    uint32_t moved = root;
    for (; stack != NONE; stack = stacks_get(tagging->stacks, stack).caller) {
        uint32_t known = map_get(&tagging->moved, key_of_pair(root, stack));
        if (known != NONE) {
            moved = known;
            break;
        }
        ARRAY_PUSH(tagging->pending, stack);
    }
    while (tagging->pending.count) {
        stack = tagging->pending.items[--tagging->pending.count];
        moved = stacks_push(tagging->stacks, moved, stacks_get(tagging->stacks, stack).frame);
        map_put(&tagging->moved, key_of_pair(root, stack), moved);
    }
    return moved;
}

void tagging_free(struct tagging *tagging)
{
    if (!tagging)
        return;
    tagger_free(tagging->tagger);
    ARRAY_FREE(tagging->states);
    ARRAY_FREE(tagging->tag_stacks);
    map_free(&tagging->moved);
    ARRAY_FREE(tagging->pending);
    buffer_free(&tagging->name);
    free(tagging);
}
