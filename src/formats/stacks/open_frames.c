#include "formats/stacks/open_frames.h"

static void set_innermost(struct open_frames *open, uint32_t frame, uint32_t index)
{
    if (index == NONE)
        map_remove(&open->innermost, frame);
    else
        map_put(&open->innermost, frame, index);
}

void open_frames_enter(struct open_frames *open, uint32_t frame, size_t tag)
{
    uint32_t twin = map_get(&open->innermost, frame);
    set_innermost(open, frame, (uint32_t)open->list.count);
    ARRAY_PUSH(open->list, (struct open_frame){ .frame = frame, .outer_twin = twin, .tag = tag });
}

bool open_frames_leave(struct open_frames *open, uint32_t frame, size_t *tag)
{
    if (open->list.count == 0)
        return false;
    uint32_t index =
        map_get(&open->innermost, frame == NONE ? ARRAY_LAST(open->list).frame : frame);
    if (index == NONE)
        return false;

    struct open_frame *entry = &open->list.items[index];
    entry->is_closed = true;
    *tag = entry->tag;
    set_innermost(open, entry->frame, entry->outer_twin);
    open->settled = MIN(open->settled, index);
    while (open->list.count > 0 && ARRAY_LAST(open->list).is_closed)
        open->list.count--;
    return true;
}

uint32_t open_frames_stack(struct open_frames *open, struct stacks *stacks)
{
    uint32_t stack = open->settled > 0 ? open->list.items[open->settled - 1].stack : NONE;
    for (; open->settled < open->list.count; open->settled++, open->visits++) {
        struct open_frame *entry = &open->list.items[open->settled];
        if (!entry->is_closed)
            stack = stacks_push(stacks, stack, entry->frame);
        entry->stack = stack;
    }
    return stack;
}

void open_frames_free(struct open_frames *open)
{
    ARRAY_FREE(open->list);
    map_free(&open->innermost);
    *open = (struct open_frames){ 0 };
}
