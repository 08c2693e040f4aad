#include "query/samples/reshape.h"

#include "base/number.h"
#include "query/samples/shape.h"

/* The first functions keep or drop whole samples. Each is one pass over the stacks. */

/* Applies --exclude and --drop, and --include with the other options that pick frames out. */
static void apply_masks(struct weighed *weighed, const struct catalog *catalog,
                        const struct query *query, unsigned given, const uint8_t *masks)
{
    enum { LEFT_OUT = MASK_EXCLUDED | MASK_DROPPED, HAS_MATCH = MASK_INCLUDED };
    bool picks = query_picks_frames(query);
    /* By slot: the bits that any frame of the stack has. */
    uint8_t *passed = allocate(weighed->slots, sizeof *passed);

    if (picks)
        clear_mark(weighed, 0, MARK_SAMPLED);
    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        uint32_t caller = caller_slot(weighed, slot), frame = slot_frame(weighed, slot);
        /* CPU_TIME is no callee, so only a pattern on its own name picks such a frame. */
        bool is_match = picks && masks[frame] & MASK_INCLUDED &&
                        (!(given & MASK_CALLER) || passed[caller] & MASK_CALLER) &&
                        (!(given & MASK_PARENT) ||
                         (caller && masks[slot_frame(weighed, caller)] & MASK_PARENT)) &&
                        (query->filters.include.count || catalog_is_code(catalog, frame));

        passed[slot] = (uint8_t)(passed[caller] | (masks[frame] & (LEFT_OUT | MASK_CALLER)) |
                                 (is_match ? HAS_MATCH : 0));
        if (is_match)
            set_mark(weighed, slot, MARK_PICKED);
        if (passed[slot] & LEFT_OUT || (picks && !(passed[slot] & HAS_MATCH)))
            clear_mark(weighed, slot, MARK_SAMPLED);
    }
    free(passed);
}

/*
 * Drops the stacks that have no frame with a hit, and gives them the marks `missed`. A frame with
 * any of the marks `ignored` does not count.
 */
static void require_hit(struct weighed *weighed, const uint8_t *hits, unsigned ignored,
                        unsigned missed)
{
    bool *has_hit = allocate(weighed->slots, sizeof *has_hit);

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        has_hit[slot] =
            slot > 0 && (has_hit[caller_slot(weighed, slot)] ||
                         (hits[slot_frame(weighed, slot)] && !has_mark(weighed, slot, ignored)));
        if (!has_hit[slot]) {
            clear_mark(weighed, slot, MARK_SAMPLED);
            set_mark(weighed, slot, missed);
        }
    }
    free(has_hit);
}

/*
 * Takes MARK_SAMPLED from the stacks that the query drops, and sets MARK_PICKED and
 * MARK_ABOVE_FOCUS. `masks` holds what the filter makes of each frame.
 */
static bool sample_filter_apply(struct weighed *weighed, const struct catalog *catalog,
                                const struct query *query, struct frame_filter *filter,
                                uint8_t *masks, struct error *error)
{
    struct patterns excluded = { 0 };
    bool ok = perfview_add_all(&excluded, query->filters.exc_pats, error) &&
              catalog_mask_perfview(catalog, &excluded, MASK_EXCLUDED, masks, error);

    patterns_free(&excluded);
    if (ok &&
        (filter->given & ~(unsigned)(MASK_FOLDED | MASK_MINE) || query->filters.exc_pats.count))
        apply_masks(weighed, catalog, query, filter->given, masks);
    for (size_t i = 0; ok && i < filter->steps.count; i++) {
        uint8_t *hits = allocate(catalog->count, sizeof *hits);
        ok = catalog_mask_step(catalog, &filter->steps.items[i], hits, error);
        require_hit(weighed, hits, MARK_ABOVE_FOCUS,
                    i < filter->first_focus ? 0 : MARK_ABOVE_FOCUS);
        free(hits);
    }
    return ok;
}

/* Applies --inc-pats. They come later because a frame with MARK_ABSORBED does not satisfy them. */
static bool sample_filter_by_kept_frames(struct weighed *weighed, const struct catalog *catalog,
                                         const struct query *query, struct warnings *warnings,
                                         struct error *error)
{
    struct patterns items = { 0 };
    bool ok = perfview_add_all(&items, query->filters.inc_pats, error);

    for (size_t i = 0; ok && i < items.list.count; i++) {
        struct patterns alone = { .list = { .items = &items.list.items[i], .count = 1 } };
        uint8_t *hits = allocate(catalog->count, sizeof *hits);
        ok = catalog_mask_perfview(catalog, &alone, MASK_INCLUDED, hits, error);
        if (ok && warnings && !memchr(hits, MASK_INCLUDED, catalog->count))
            warn_unmatched(warnings, "--inc-pats", regex_pattern(items.list.items[i]), "");
        require_hit(weighed, hits, MARK_ABSORBED, 0);
        free(hits);
    }
    patterns_free(&items);
    return ok;
}

bool reshape_filter(struct weighed *weighed, const struct catalog *catalog,
                    const struct query *query, struct warnings *warnings, struct error *error)
{
    struct warnings *unmatched = has_mark(weighed, 0, MARK_LIVE) ? warnings : NULL;
    uint8_t *masks = allocate(catalog->count, sizeof *masks);
    struct frame_filter filter;
    bool ok = frame_filter_init(&filter, query, DIALECT_STACKS, error) &&
              catalog_mask(catalog, &filter, MASK_ALL & ~MASK_MINE, masks, error) &&
              sample_filter_apply(weighed, catalog, query, &filter, masks, error) &&
              frame_filter_finish(&filter, catalog->frames, unmatched, error) &&
              sample_filter_by_kept_frames(weighed, catalog, query, unmatched, error);

    frame_filter_free(&filter);
    free(masks);
    return ok;
}

/* The next functions move samples whose last frame in the tree would say nothing. */

static bool is_homeless(const struct catalog *catalog, uint32_t frame)
{
    return frames_kind(catalog->frames, frame) == FRAME_NATIVE &&
           catalog->entries[frame].group == NONE && !frames_has_module(catalog->frames, frame);
}

/*
 * Charges the frames without a name or a module at the end of a stack to their nearest named
 * caller. In a nettrace they are the stubs through which managed code calls native code.
 */
static void charge_unnamed_leaves(struct shape *shape, struct weighed *weighed,
                                  const struct catalog *catalog)
{
    /*
     * This holds, by slot, the nearest named code if only homeless frames and a kind of time follow
     * it.
     */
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

/*
 * Gives a frame to each sample that would count as the self weight of a process or a thread:
 * `folded_name` if its code was folded away, and NO_STACK if it had none. With a NULL
 * `folded_name`, the former stay where they are.
 */
static void name_bare_samples(struct shape *shape, struct frames *frames,
                              const struct weighed *weighed, const struct catalog *catalog,
                              const char *folded_name)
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

/* The next functions invert the tree, so that it leads from each leaf to its callers. */

enum {
    NODE_BUDGET = 2000000,
    STEP_BUDGET = 40000000,
    STEPS_PER_UPDATE = 1 << 15,
};

/* One stack on its way from leaf to root. */
struct climber {
    uint32_t leaf, at; /* among the upright paths */
    uint32_t reached; /* among the inverted ones */
};

struct inversion {
    const struct paths *upright;
    struct paths inverted;
    ARRAY(struct climber) climbers;
    uint32_t *reached; /* by upright path */
    uint64_t steps;
};

static void start_climbers(struct inversion *inversion, const struct shape *shape,
                           const struct weighed *weighed)
{
    bool *has_climber = allocate(paths_count(inversion->upright), sizeof *has_climber);

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        uint32_t leaf = shape->place[slot];
        if (has_mark(weighed, slot, MARK_SAMPLED) && leaf != 0 && !has_climber[leaf]) {
            has_climber[leaf] = true;
            ARRAY_PUSH(inversion->climbers, (struct climber){ .leaf = leaf, .at = leaf });
        }
    }
    free(has_climber);
}

/*
 * Moves every stack up by one frame, so that the weights shown are complete wherever the climb
 * stops.
 */
static bool climb_one_level(struct inversion *inversion, struct progress *progress,
                            struct error *error)
{
    size_t left = 0;

    for (size_t i = 0; i < inversion->climbers.count; i++) {
        struct climber climber = inversion->climbers.items[i];
        struct path path = inversion->upright->list.items[climber.at];

        if (++inversion->steps % STEPS_PER_UPDATE == 0 &&
            !progress_update(progress, inversion->steps, error))
            return false;
        climber.reached = paths_child(&inversion->inverted, climber.reached, path.frame);
        climber.at = path.parent;
        inversion->reached[climber.leaf] = climber.reached;
        if (climber.at != 0)
            inversion->climbers.items[left++] = climber;
    }
    inversion->climbers.count = left;
    return true;
}

/*
 * Reverses every stack. The result can be quadratic in the depth, so past a budget the outermost
 * callers are left off, with a warning. False when cancelled.
 */
static bool shape_invert(struct shape *shape, struct weighed *weighed, struct warnings *warnings,
                         struct progress *progress, struct error *error)
{
    struct inversion inversion = {
        .upright = &shape->paths,
        .inverted = paths_new(shape->paths.list.items[0].frame),
        .reached = allocate(paths_count(&shape->paths), sizeof(uint32_t)),
    };
    size_t node_budget = MAX(NODE_BUDGET, 2 * shape->paths.list.count);
    uint32_t levels = 0;
    bool ok = true;

    start_climbers(&inversion, shape, weighed);
    progress_begin(progress, "inverting", 0);
    for (; ok && inversion.climbers.count > 0 && inversion.steps < STEP_BUDGET &&
           inversion.inverted.list.count < node_budget;
         levels++)
        ok = climb_one_level(&inversion, progress, error);
    if (ok && inversion.climbers.count > 0)
        warn(warnings, WARNING_INCOMPLETE,
             "the inverted tree is too large, so it stops at depth %s; a filter or --focus makes "
             "room for more",
             number_grouped(levels, 0).text);

    for (uint32_t slot = 0; slot < weighed->slots; slot++) {
        shape->place[slot] = inversion.reached[shape->place[slot]];
        clear_mark(weighed, slot, MARK_PICKED);
    }
    paths_free(&shape->paths);
    shape->paths = inversion.inverted;
    ARRAY_FREE(inversion.climbers);
    free(inversion.reached);
    return ok;
}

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
