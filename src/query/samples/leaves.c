#include "query/samples/leaves.h"

static bool is_homeless(const struct catalog *catalog, uint32_t frame)
{
    return frames_kind(catalog->frames, frame) == FRAME_NATIVE &&
           catalog->entries[frame].group == NONE && !frames_has_module(catalog->frames, frame);
}

void charge_unnamed_leaves(struct shape *shape, struct weighed *weighed,
                           const struct catalog *catalog)
{
    /* By slot: the named code that only such frames and a kind of time follow, or 0. */
    uint32_t *named = allocate(weighed->slots, sizeof *named);

    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        if (!has_mark(weighed, slot, MARK_LIVE) || has_mark(weighed, slot, MARK_ABOVE_FOCUS))
            continue;
        uint32_t frame = slot_frame(weighed, slot);
        if (is_homeless(catalog, frame) || frames_kind(catalog->frames, frame) == FRAME_TIME_KIND)
            named[slot] = named[caller_slot(weighed, slot)];
        else if (catalog_is_code(catalog, frame))
            named[slot] = slot;

        if (named[slot] && has_mark(weighed, slot, MARK_SAMPLED) &&
            shape->place[slot] != shape->place[named[slot]]) {
            shape->place[slot] = shape->place[named[slot]];
            set_mark(weighed, slot, MARK_ABSORBED);
        }
    }
    free(named);
}

static bool is_bare(const struct shape *shape, const struct frames *frames, uint32_t path)
{
    return path == 0 ||
           frame_kind_is_owner(frames_kind(frames, shape->paths.list.items[path].frame));
}

void name_bare_samples(struct shape *shape, struct frames *frames, const struct weighed *weighed,
                       const struct catalog *catalog, const char *folded_name)
{
    bool *has_code = allocate(weighed->slots, sizeof *has_code);

    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        if (!has_mark(weighed, slot, MARK_LIVE))
            continue;
        has_code[slot] = has_code[caller_slot(weighed, slot)] ||
                         catalog_is_code(catalog, slot_frame(weighed, slot));
        if (!has_mark(weighed, slot, MARK_SAMPLED) || !is_bare(shape, frames, shape->place[slot]) ||
            (has_code[slot] && !folded_name))
            continue;

        uint32_t frame = has_code[slot] ? frames_add_group(frames, folded_name)
                                        : frames_add_marker(frames, MARKER_NO_STACK);
        shape->place[slot] = paths_child(&shape->paths, shape->place[slot], frame);
    }
    free(has_code);
}
