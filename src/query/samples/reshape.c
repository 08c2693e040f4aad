#include "query/samples/reshape.h"

#include "query/samples/invert.h"
#include "query/samples/leaves.h"
#include "query/samples/sample_filter.h"

struct reshaping {
    struct weighed *weighed;
    struct catalog *catalog;
    const struct query *query;
    unsigned layout; /* enum layout_flag */
    struct warnings *unmatched; /* NULL when there are no stacks for a pattern to match */
    struct error *error;
    struct frame_filter filter;
    uint8_t *masks, *fates; /* by frame */
    struct groups groups;
};

static bool wants_own_code(const struct query *query)
{
    return query->shape.my_code || query->shape.mine.count > 0;
}

/* Sets MASK_MINE. It comes before grouping, which depends on whether any code is the user's. */
static bool find_own_code(struct reshaping *work)
{
    struct catalog *catalog = work->catalog;

    if (work->filter.given & MASK_MINE)
        return catalog_mask(catalog, &work->filter, MASK_MINE, work->masks, work->error);
    for (uint32_t frame = 0; frame < catalog->count; frame++)
        if (catalog_is_used(catalog, frame) && !(catalog_traits(catalog, frame) & TRAIT_FRAMEWORK))
            work->masks[frame] |= MASK_MINE;
    return true;
}

static bool group_by_module_instead(struct reshaping *work)
{
    static const char *const by_module[] = { "{%}!->module $1" };

    if (work->unmatched && work->query->shape.mine.count > 0)
        warn(work->unmatched, WARNING_PLAIN,
             "--mine matches no frame, so frames are grouped by module instead");
    else if (work->unmatched)
        warn(work->unmatched, WARNING_NOTE,
             "all of this code is framework or has no name, so frames are grouped by module "
             "instead; --mine PATTERN says which is yours");
    return groups_add_all(&work->groups, (struct texts){ by_module, 1 }, work->error);
}

static bool keep_own_code(struct reshaping *work)
{
    const struct catalog *catalog = work->catalog;
    bool ok = find_own_code(work), has_mine = false;
    /* The frame that the user zoomed to stays, whoever wrote it. */
    enum fate fate = work->query->shape.focus.count > 0 ? FATE_FOLDED : FATE_ALWAYS_FOLDED;

    for (uint32_t frame = 0; frame < catalog->count; frame++)
        has_mine |= work->masks[frame] & MASK_MINE && catalog_is_code(catalog, frame);
    for (uint32_t frame = 0; has_mine && frame < catalog->count; frame++)
        if (!(work->masks[frame] & MASK_MINE) && catalog_is_code(catalog, frame))
            work->fates[frame] = (uint8_t)fate;
    return ok && (has_mine || group_by_module_instead(work));
}

static bool choose_folds(struct reshaping *work)
{
    struct catalog *catalog = work->catalog;
    const struct query *query = work->query;
    struct patterns patterns = { 0 };
    bool ok = perfview_add_all(&patterns, query->shape.fold, work->error) &&
              catalog_mask_perfview(catalog, &patterns, MASK_FOLDED, work->masks, work->error);

    for (uint32_t frame = 0; ok && frame < catalog->count; frame++) {
        if (!catalog_is_used(catalog, frame) || work->fates[frame] != FATE_SHOWN)
            continue;
        if ((query->shape.merge_threads && frames_kind(catalog->frames, frame) == FRAME_THREAD) ||
            (!query->shape.verbatim && (catalog_traits(catalog, frame) & TRAIT_NOISE)))
            work->fates[frame] = FATE_SKIPPED;
        else if (work->masks[frame] & MASK_FOLDED)
            work->fates[frame] = FATE_FOLDED;
    }
    patterns_free(&patterns);
    return ok;
}

static bool label_frames(struct reshaping *work)
{
    struct catalog *catalog = work->catalog;
    bool has_group = false;

    if (!catalog_label(catalog, &work->groups, !work->query->shape.verbatim, work->error))
        return false;
    for (uint32_t frame = 0; frame < catalog->count; frame++)
        has_group |= catalog->entries[frame].group != NONE;
    if (work->unmatched && work->groups.rules.count > 0 && !has_group)
        warn(work->unmatched, WARNING_NOTE, "no frame matches a group, so none is grouped");
    return true;
}

static bool prepare_frames(struct reshaping *work)
{
    const struct query *query = work->query;

    return frame_filter_init(&work->filter, query, DIALECT_STACKS, work->error) &&
           groups_add_all(&work->groups, query->shape.group, work->error) &&
           (!wants_own_code(query) || keep_own_code(work)) && label_frames(work) &&
           catalog_mask(work->catalog, &work->filter, MASK_ALL & ~MASK_MINE, work->masks,
                        work->error) &&
           choose_folds(work);
}

static void move_leaves(struct reshaping *work, struct shape *shape, struct tree *tree)
{
    const struct query *query = work->query;
    const char *folded_name = query->shape.mine.count > 0 ? "(other code)"
                              : query->shape.my_code      ? "(framework)"
                                                          : NULL;

    if (work->layout & LAYOUT_WITHOUT_UNNAMED_LEAVES)
        charge_unnamed_leaves(shape, work->weighed, work->catalog);
    if (folded_name || (work->layout & LAYOUT_WITH_BARE_SAMPLES_NAMED))
        name_bare_samples(shape, &tree->frames, work->weighed, work->catalog, folded_name);
    tree->ranks_only_code = wants_own_code(query);
}

static bool build_paths(struct reshaping *work, struct shape *shape, struct result *result)
{
    const struct query *query = work->query;
    struct frames *frames = &result->tree.frames;

    if (!sample_filter_apply(work->weighed, work->catalog, query, &work->filter, work->masks,
                             work->error) ||
        !frame_filter_finish(&work->filter, work->catalog->frames, work->unmatched, work->error))
        return false;
    weighed_mark_live(work->weighed);
    if (!shape_build(shape, frames, work->weighed, work->catalog, work->fates,
                     query->shape.recursion != RECURSION_KEEP, work->error) ||
        !sample_filter_by_kept_frames(work->weighed, work->catalog, query, work->unmatched,
                                      work->error))
        return false;
    move_leaves(work, shape, &result->tree);
    if (query->shape.fold_percent.is_set && query->shape.fold_percent.value > 0)
        shape_fold_percent(shape, frames, work->weighed, query->shape.fold_percent.value);
    return !query->shape.invert || shape_invert(shape, work->weighed, &result->warnings,
                                                work->catalog->progress, work->error);
}

uint32_t *reshape(struct weighed *weighed, struct catalog *catalog, const struct query *query,
                  unsigned layout, struct result *result, struct error *error)
{
    struct reshaping work = {
        .weighed = weighed,
        .catalog = catalog,
        .query = query,
        .layout = layout,
        .unmatched = has_mark(weighed, 0, MARK_LIVE) ? &result->warnings : NULL,
        .error = error,
        .masks = allocate(catalog->count, sizeof *work.masks),
        .fates = allocate(catalog->count, sizeof *work.fates),
    };
    struct shape shape = { 0 };
    bool ok = prepare_frames(&work) && build_paths(&work, &shape, result);

    frame_filter_free(&work.filter);
    free(work.masks);
    free(work.fates);
    groups_free(&work.groups);
    if (ok && shape_lay_out(&shape, weighed, layout, &result->tree, catalog->progress, error))
        return shape.place;
    shape_free(&shape);
    return NULL;
}
