#include "formats/stacks/links.h"

uint32_t links_index(struct links *links, uint64_t id)
{
    uint32_t index = map_get_or_put(&links->by_id, id, (uint32_t)links->list.count);
    if (index == links->list.count)
        ARRAY_PUSH(links->list, (struct link){ .caller = NONE, .frame = NONE });
    return index;
}

uint32_t links_add(struct links *links, uint32_t caller, uint32_t frame)
{
    ARRAY_PUSH(links->list,
               (struct link){ .is_defined = frame != NONE, .caller = caller, .frame = frame });
    return (uint32_t)links->list.count - 1;
}

bool links_resolve(struct links *links, uint32_t index, struct stacks *stacks, uint32_t *stack)
{
    struct link *list = links->list.items;
    /* Links count as broken on the way up, so a loop ends at one, like any other break. */
    links->path.count = 0;
    for (; index != NONE && list[index].state == LINK_UNRESOLVED; index = list[index].caller) {
        list[index].state = LINK_BROKEN;
        if (!list[index].is_defined)
            return false;
        ARRAY_PUSH(links->path, index);
    }
    if (index != NONE && list[index].state == LINK_BROKEN)
        return false;

    *stack = index == NONE ? NONE : list[index].stack;
    while (links->path.count > 0) {
        struct link *link = &list[links->path.items[--links->path.count]];
        if (link->frame != NONE)
            *stack = stacks_push(stacks, *stack, link->frame);
        link->stack = *stack;
        link->state = LINK_RESOLVED;
    }
    return true;
}

void links_forget_stacks(struct links *links)
{
    for (size_t i = 0; i < links->list.count; i++)
        links->list.items[i].state = LINK_UNRESOLVED;
}

void links_free(struct links *links)
{
    map_free(&links->by_id);
    ARRAY_FREE(links->list);
    ARRAY_FREE(links->path);
}
