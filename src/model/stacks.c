#include "model/stacks.h"

/* Slots hold a stack's id + 1, or 0. */
static uint32_t *find(const struct stacks *stacks, struct stack wanted)
{
    size_t mask = stacks->slot_count - 1;
    for (size_t at = hash_number(key_of_pair(wanted.caller, wanted.frame)) & mask;;
         at = (at + 1) & mask) {
        uint32_t *slot = &stacks->slots[at];
        if (!*slot)
            return slot;
        struct stack stack = stacks_get(stacks, *slot - 1);
        if (stack.caller == wanted.caller && stack.frame == wanted.frame)
            return slot;
    }
}

/* The empty stack, NONE, is followed by stack 0. */
static bool follows_caller(const struct stacks *stacks, uint32_t id)
{
    return stacks_get(stacks, id).caller + 1 == id;
}

static void rebuild_index(struct stacks *stacks)
{
    stacks_seal(stacks);
    for (uint32_t id = 0; id < stacks_count(stacks); id++)
        stacks->indexed_count += !follows_caller(stacks, id);
    /* A rebuilding reads all stacks, so it must not come too often where few are indexed. */
    stacks->slot_count = 64;
    while (stacks->slot_count < MAX(stacks->indexed_count * 3, stacks->list.count / 8))
        stacks->slot_count *= 2;
    stacks->slots = allocate(stacks->slot_count, sizeof *stacks->slots);

    /* The stacks are all distinct, so the first free slot is the right one. */
    size_t mask = stacks->slot_count - 1;
    for (uint32_t id = 0; id < stacks_count(stacks); id++) {
        if (follows_caller(stacks, id))
            continue;
        struct stack stack = stacks_get(stacks, id);
        size_t at = hash_number(key_of_pair(stack.caller, stack.frame)) & mask;
        while (stacks->slots[at])
            at = (at + 1) & mask;
        stacks->slots[at] = id + 1;
    }
}

static uint32_t append(struct stacks *stacks, struct stack stack)
{
    if (stacks->list.count >= INT32_MAX)
        out_of_memory();
    ARRAY_PUSH(stacks->list, stack);
    return stacks_count(stacks) - 1;
}

static uint32_t push_by_index(struct stacks *stacks, struct stack stack)
{
    if (stacks->indexed_count * 2 >= stacks->slot_count)
        rebuild_index(stacks);

    uint32_t *slot = find(stacks, stack);
    if (!*slot) {
        *slot = append(stacks, stack) + 1;
        stacks->indexed_count++;
    }
    return *slot - 1;
}

uint32_t stacks_push(struct stacks *stacks, uint32_t caller, uint32_t frame)
{
    struct stack stack = { caller, frame };
    uint32_t next = caller + 1;

    /* The newest stack has no callee yet. */
    if (next == stacks_count(stacks))
        return append(stacks, stack);
    if (next < stacks_count(stacks) && stacks_get(stacks, next).caller == caller &&
        stacks_get(stacks, next).frame == frame)
        return next;
    return push_by_index(stacks, stack);
}

void stacks_seal(struct stacks *stacks)
{
    free(stacks->slots);
    stacks->slots = NULL;
    stacks->slot_count = stacks->indexed_count = 0;
}

void stacks_free(struct stacks *stacks)
{
    stacks_seal(stacks);
    ARRAY_FREE(stacks->list);
}
