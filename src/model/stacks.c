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

static void rebuild_index(struct stacks *stacks)
{
    stacks_seal(stacks);
    stacks->slot_count = 64;
    while (stacks->slot_count < stacks->list.count * 3)
        stacks->slot_count *= 2;
    stacks->slots = allocate(stacks->slot_count, sizeof *stacks->slots);

    /* The stacks are all distinct, so the first free slot is the right one. */
    size_t mask = stacks->slot_count - 1;
    for (uint32_t id = 0; id < stacks_count(stacks); id++) {
        struct stack stack = stacks_get(stacks, id);
        size_t at = hash_number(key_of_pair(stack.caller, stack.frame)) & mask;
        while (stacks->slots[at])
            at = (at + 1) & mask;
        stacks->slots[at] = id + 1;
    }
}

uint32_t stacks_push(struct stacks *stacks, uint32_t caller, uint32_t frame)
{
    if (stacks->list.count * 2 >= stacks->slot_count)
        rebuild_index(stacks);

    struct stack stack = { caller, frame };
    uint32_t *slot = find(stacks, stack);
    if (!*slot) {
        if (stacks->list.count >= INT32_MAX)
            out_of_memory();
        ARRAY_PUSH(stacks->list, stack);
        *slot = stacks_count(stacks);
    }
    return *slot - 1;
}

void stacks_seal(struct stacks *stacks)
{
    free(stacks->slots);
    stacks->slots = NULL;
    stacks->slot_count = 0;
}

void stacks_free(struct stacks *stacks)
{
    stacks_seal(stacks);
    ARRAY_FREE(stacks->list);
}
