#include "query/samples/arrange.h"

#include "model/preorder.h"

enum { SAMPLES_PER_UPDATE = 1 << 15 };

/* Returns each stack's new id. */
static uint32_t *places_of(const struct stacks *stacks)
{
    uint32_t *callers = allocate(stacks_count(stacks), sizeof *callers);

    for (uint32_t id = 0; id < stacks_count(stacks); id++)
        callers[id] = stacks_get(stacks, id).caller;
    uint32_t *place = preorder_places(callers, stacks_count(stacks), NULL);
    free(callers);
    return place;
}

static uint32_t new_id(uint32_t stack, const uint32_t *place)
{
    return stack == NONE ? NONE : place[stack];
}

/*
 * Returns where each stack's samples will start once they are sorted, by its old id, with NONE
 * last.
 */
static size_t *starts_of(const struct source *source, const uint32_t *place)
{
    uint32_t last = stacks_count(&source->stacks);
    size_t *start = allocate((size_t)last + 1, sizeof *start);
    size_t *before = allocate((size_t)last + 1, sizeof *before);

    for (size_t i = 0; i < source->samples.count; i++)
        start[MIN(source->samples.items[i].stack, last)]++;
    for (uint32_t id = 0; id < last; id++)
        before[place[id] + 1] = start[id];
    for (uint32_t id = 0; id < last; id++)
        before[id + 1] += before[id];
    for (uint32_t id = 0; id <= last; id++)
        start[id] = before[id < last ? place[id] : last];
    free(before);
    return start;
}

/* The sort is stable, so the weights of a stack still add up in the same order. */
static bool sort_samples(struct source *source, const uint32_t *place, struct progress *progress,
                         struct error *error)
{
    size_t count = source->samples.count, *next = starts_of(source, place);
    struct sample *sorted = reallocate(NULL, count, sizeof *sorted);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        struct sample sample = source->samples.items[i];
        size_t at = next[MIN(sample.stack, stacks_count(&source->stacks))]++;

        sample.stack = new_id(sample.stack, place);
        sorted[at] = sample;
        ok = i % SAMPLES_PER_UPDATE != 0 || progress_update(progress, i, error);
    }
    free(next);
    free(ok ? source->samples.items : sorted);
    if (ok) {
        source->samples.items = sorted;
        source->samples.capacity = count;
    }
    return ok;
}

static void move_stacks(struct stacks *stacks, const uint32_t *place)
{
    uint32_t count = stacks_count(stacks);

    stacks_seal(stacks);
    for (uint32_t id = 0; id < count; id++)
        stacks->list.items[id].caller = new_id(stacks->list.items[id].caller, place);
    stacks->list.items = preorder_move(stacks->list.items, sizeof(struct stack), place, count);
    stacks->list.capacity = count;
}

bool source_arrange(struct source *source, struct progress *progress, struct error *error)
{
    if (source->is_arranged)
        return true;
    progress_begin(progress, "building the timeline", source->samples.count);
    uint32_t *place = places_of(&source->stacks);

    source->is_arranged =
        progress_update(progress, 0, error) && sort_samples(source, place, progress, error);
    if (source->is_arranged)
        move_stacks(&source->stacks, place);
    free(place);
    return source->is_arranged;
}
