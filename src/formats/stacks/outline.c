#include "formats/stacks/outline.h"

static uint32_t add_name(struct outline *outline, const struct tree *tree, uint32_t frame,
                         void (*respell)(char *name))
{
    char *name = copy_text(frames_name(&tree->frames, frame));
    if (respell)
        respell(name);
    uint32_t id = intern_add(&outline->names, bytes_of_text(name));
    if (id == outline->frames.count)
        ARRAY_PUSH(outline->frames, frame);
    free(name);
    return id;
}

struct outline outline_of(const struct tree *tree, void (*respell)(char *name))
{
    struct outline outline = { .root_weight = tree->self[0] };
    uint32_t *name_plus_one = allocate(frames_count(&tree->frames), sizeof *name_plus_one);
    outline.stack_of_node = allocate(tree->count, sizeof *outline.stack_of_node);
    outline.stack_of_node[0] = NONE;
    for (uint32_t node = 1; node < tree->count; node++) {
        uint32_t frame = tree->frame[node], caller = outline.stack_of_node[tree->parent[node]];
        if (name_plus_one[frame] == 0)
            name_plus_one[frame] = add_name(&outline, tree, frame, respell) + 1;
        uint32_t stack = stacks_push(&outline.stacks, caller, name_plus_one[frame] - 1);
        ARRAY_EXTEND(outline.weights, (size_t)stack + 1);
        outline.weights.items[stack] += tree->self[node];
        outline.stack_of_node[node] = stack;
    }
    stacks_seal(&outline.stacks);
    free(name_plus_one);
    return outline;
}

bool outline_next(const struct outline *outline, struct weighted_stack *at)
{
    while (at->position <= outline->weights.count) {
        at->stack = at->position == 0 ? NONE : (uint32_t)at->position - 1;
        at->weight = at->stack == NONE ? outline->root_weight : outline->weights.items[at->stack];
        at->position++;
        if (at->weight != 0)
            return true;
    }
    return false;
}

void outline_free(struct outline *outline)
{
    intern_free(&outline->names);
    ARRAY_FREE(outline->frames);
    stacks_free(&outline->stacks);
    ARRAY_FREE(outline->weights);
    free(outline->stack_of_node);
}

void write_out(struct buffer *text, FILE *file)
{
    fwrite(buffer_text(text), 1, text->size, file);
    buffer_truncate(text, 0);
}
