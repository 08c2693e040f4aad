#include "query/samples/named_copy.h"

enum { STEPS_PER_UPDATE = 1 << 12 };

/* Each original frame becomes a run of the copy's frames, outermost first. */
struct runs {
    ARRAY(uint32_t) frames;
    size_t *starts; /* by original frame, and one more for the end */
    struct map by_text;
};

/* Many addresses lie in one function. Its text is stored once, so a pointer can stand for it. */
static void add_to_run(struct runs *runs, struct frames *frames, struct frame frame, bool is_symbol)
{
    uint64_t key = (uintptr_t)frame.name;
    bool may_share = is_symbol && frame.kind == FRAME_CODE && frame.line == 0;
    uint32_t id = may_share ? map_get(&runs->by_text, key) : NONE;

    if (id == NONE) {
        id = frames_add(frames, &frame);
        if (may_share)
            map_put(&runs->by_text, key, id);
    }
    ARRAY_PUSH(runs->frames, id);
}

static bool name_runs(struct runs *runs, struct frames *frames, const struct catalog *catalog,
                      struct error *error)
{
    for (uint32_t id = 0; id < catalog->count; id++) {
        if (catalog_is_used(catalog, id)) {
            add_to_run(runs, frames, catalog_named(catalog, id),
                       frames_kind(catalog->frames, id) == FRAME_NATIVE);
            for (size_t link = naming_find_inlined(catalog->naming, id); link-- > 0;)
                add_to_run(runs, frames, naming_inlined(catalog->naming, link), true);
        }
        runs->starts[id + 1] = runs->frames.count;
        if (id % STEPS_PER_UPDATE == 0 && !progress_update(catalog->progress, 0, error))
            return false;
    }
    return true;
}

bool named_copy_make(struct named_copy *copy, const struct weighed *weighed,
                     const struct catalog *catalog, struct error *error)
{
    struct runs runs = { .starts = allocate((size_t)catalog->count + 1, sizeof *runs.starts) };
    uint32_t *slots = copy->slots = allocate(weighed->slots, sizeof *slots);

    ARRAY_RESERVE(runs.frames, 1);
    progress_begin(catalog->progress, "naming", weighed->slots);
    bool ok = name_runs(&runs, &copy->frames, catalog, error);
    for (uint32_t slot = 1; ok && slot < weighed->slots; slot++) {
        if (!has_mark(weighed, slot, MARK_LIVE))
            continue;
        uint32_t frame = slot_frame(weighed, slot), stack = slots[caller_slot(weighed, slot)] - 1;
        for (size_t i = runs.starts[frame]; i < runs.starts[frame + 1]; i++)
            stack = stacks_push(&copy->stacks, stack, runs.frames.items[i]);
        slots[slot] = slot_of(stack);
        ok = slot % STEPS_PER_UPDATE != 0 || progress_update(catalog->progress, slot, error);
    }
    for (uint32_t slot = 0; slot < weighed->slots; slot++)
        if (!has_mark(weighed, slot, MARK_SAMPLED))
            slots[slot] = NONE;
    ARRAY_FREE(runs.frames);
    free(runs.starts);
    map_free(&runs.by_text);
    return ok;
}

void named_copy_take_weights(struct named_copy *copy, struct weighed *weighed)
{
    stacks_seal(&copy->stacks);
    struct weighed moved = weighed_new(&copy->stacks);

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        if (copy->slots[slot] != NONE) {
            moved.weight[copy->slots[slot]] += weighed->weight[slot];
            set_mark(&moved, copy->slots[slot], weighed->marks[slot]);
        }
    }
    weighed_free(weighed);
    *weighed = moved;
    weighed_mark_live(weighed);
}

void named_copy_free(struct named_copy *copy)
{
    frames_free(&copy->frames);
    stacks_free(&copy->stacks);
    free(copy->slots);
}
