#include "formats/stacks/named_stacks.h"

#include <inttypes.h>

static uint32_t add_name(struct named_stacks *named, const struct tree *tree, uint32_t frame,
                         void (*respell)(char *name))
{
    struct frame shown = frames_get(&tree->frames, frame);
    struct buffer name = { 0 };
    buffer_add(&name, shown.name, strlen(shown.name) + 1);
    if (respell)
        respell(name.data);
    buffer_truncate(&name, strlen(name.data));
    if (shown.line) {
        buffer_add_char(&name, '\0');
        buffer_format(&name, "%s:%" PRIu32, shown.file, shown.line);
    }
    uint32_t id = intern_add(&named->names, buffer_bytes(&name));
    if (id == named->frames.count)
        ARRAY_PUSH(named->frames, frame);
    buffer_free(&name);
    return id;
}

struct named_stacks named_stacks_of(const struct write_request *request,
                                    void (*respell)(char *name))
{
    const struct tree *tree = request->tree;
    struct named_stacks named = { .root_weight = tree_self(tree, 0) };
    uint32_t *name_plus_one = allocate(frames_count(&tree->frames), sizeof *name_plus_one);
    named.stack_of_node = allocate(tree->count, sizeof *named.stack_of_node);
    named.stack_of_node[0] = NONE;
    for (uint32_t node = 1; node < tree->count && !progress_cancelled(request->progress); node++) {
        uint32_t frame = tree->frame[node], caller = named.stack_of_node[tree->parent[node]];
        if (name_plus_one[frame] == 0)
            name_plus_one[frame] = add_name(&named, tree, frame, respell) + 1;
        uint32_t stack = stacks_push(&named.stacks, caller, name_plus_one[frame] - 1);
        ARRAY_EXTEND(named.weights, (size_t)stack + 1);
        named.weights.items[stack] += tree_self(tree, node);
        named.stack_of_node[node] = stack;
    }
    stacks_seal(&named.stacks);
    free(name_plus_one);
    return named;
}

bool named_stacks_next(const struct named_stacks *named, struct weighted_stack *at)
{
    while (at->position <= named->weights.count) {
        at->stack = at->position == 0 ? NONE : (uint32_t)at->position - 1;
        at->weight = at->stack == NONE ? named->root_weight : named->weights.items[at->stack];
        at->position++;
        if (at->weight != 0)
            return true;
    }
    return false;
}

void named_stacks_free(struct named_stacks *named)
{
    intern_free(&named->names);
    ARRAY_FREE(named->frames);
    stacks_free(&named->stacks);
    ARRAY_FREE(named->weights);
    free(named->stack_of_node);
}

void write_out(struct buffer *text, FILE *file)
{
    fwrite(buffer_text(text), 1, text->size, file);
    buffer_truncate(text, 0);
}
