#include "symbols/functions.h"

#include "base/bisect.h"

static struct function make_function(struct functions *functions, uint64_t start, uint64_t end,
                                     struct bytes name, enum decoration decoration)
{
    return (struct function){
        .name = name.size ? arena_copy(&functions->names, name) : NULL,
        .start = (uint32_t)start,
        .end = (uint32_t)end,
        .decoration = decoration,
    };
}

void functions_add_procedure(struct functions *functions, uint64_t start, uint64_t end,
                             struct bytes name, enum decoration decoration)
{
    if (start < end && end <= UINT32_MAX)
        ARRAY_PUSH(functions->procedures, make_function(functions, start, end, name, decoration));
}

void functions_add_label(struct functions *functions, uint64_t start, uint64_t section_end,
                         struct bytes name, enum decoration decoration)
{
    if (start < section_end && section_end <= UINT32_MAX)
        ARRAY_PUSH(functions->labels,
                   make_function(functions, start, section_end, name, decoration));
}

/* By address, and at one address the function to keep first. */
static int compare_functions(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->end != b->end)
        return COMPARE(b->end, a->end);
    if (!a->name || !b->name)
        return COMPARE(!a->name, !b->name);
    size_t a_length = strlen(a->name), b_length = strlen(b->name);
    return a_length != b_length ? COMPARE(a_length, b_length) : strcmp(a->name, b->name);
}

static int compare_moves(const void *left, const void *right)
{
    const struct moved_code *a = left, *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

/* Leaves one function at each address, in order, and returns how many there are. */
static size_t sort_functions(struct function *items, size_t count)
{
    sort_items(items, count, sizeof *items, compare_functions);
    uint32_t kept = 0, furthest = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && items[kept - 1].start == items[i].start) {
            struct function *stays = &items[kept - 1];
            if (items[i].stream == stays->stream && items[i].record < stays->record &&
                stays->twin < UINT8_MAX)
                stays->twin++;
            continue;
        }
        items[kept] = items[i];
        if (items[kept].end > items[furthest].end)
            furthest = kept;
        items[kept++].furthest = furthest;
    }
    return kept;
}

void functions_seal(struct functions *functions)
{
    functions->procedures.count =
        sort_functions(functions->procedures.items, functions->procedures.count);
    functions->labels.count = sort_functions(functions->labels.items, functions->labels.count);
    ARRAY_SORT(functions->moves, compare_moves);
}

static const struct function *last_starting_by(const struct function *items, size_t count,
                                               uint64_t address)
{
    size_t low = 0;
    BISECT(low, count, middle, items[middle].start <= address);
    return low ? &items[low - 1] : NULL;
}

/* Where the linker had put the code that is now at `address`; beyond every function if nowhere. */
static uint64_t address_as_linked(const struct functions *functions, uint32_t address)
{
    if (functions->moves.count == 0)
        return address;
    size_t low = 0;
    BISECT(low, functions->moves.count, middle, functions->moves.items[middle].from <= address);
    if (low == 0 || functions->moves.items[low - 1].to == 0)
        return UINT64_MAX;
    struct moved_code move = functions->moves.items[low - 1];
    return (uint64_t)move.to + (address - move.from);
}

const struct function *functions_find(const struct functions *functions, uint32_t address)
{
    uint64_t linked = address_as_linked(functions, address);
    const struct function *procedure =
        last_starting_by(functions->procedures.items, functions->procedures.count, linked);
    if (procedure && linked >= procedure->end)
        procedure = &functions->procedures.items[procedure->furthest];
    bool is_inside = procedure && linked < procedure->end;
    if (is_inside && procedure->name)
        return procedure;

    const struct function *label =
        last_starting_by(functions->labels.items, functions->labels.count, linked);
    if (!label || !label->name || linked >= label->end)
        return NULL;
    /* A label does not reach across the start or the end of a procedure. */
    if (procedure && label->start < (is_inside ? procedure->start : procedure->end))
        return NULL;
    return label;
}

uint32_t functions_offset(const struct functions *functions, const struct function *function,
                          uint32_t address)
{
    return (uint32_t)address_as_linked(functions, address) - function->start;
}

void functions_free(struct functions *functions)
{
    arena_free(&functions->names);
    ARRAY_FREE(functions->procedures);
    ARRAY_FREE(functions->labels);
    ARRAY_FREE(functions->moves);
}
