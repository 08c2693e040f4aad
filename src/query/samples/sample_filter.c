#include "query/samples/sample_filter.h"

#include "query/calls/value_filter.h"

bool sample_filter_accepts(const struct query *query, struct error *error)
{
    const char *option = value_option_given(query);
    const char *lacking = "arguments or results";

    if (!option && query->filters.all_values)
        option = "--all-values";
    if (!option && query->filters.unmanaged) {
        option = "--unmanaged";
        lacking = "transitions to unmanaged code (try --include '*!`?')";
    }
    if (!option && query->filters.sequences.count > 0) {
        option = "--sequence";
        lacking = "numbered calls";
    }
    return !option || FAIL(error, ERROR_USAGE, "%s needs a call trace: sampled stacks hold no %s",
                           option, lacking);
}

bool sample_filter_is_needed(const struct query *query)
{
    return query_picks_frames(query) || query->filters.exclude.count || query->filters.drop.count ||
           query->filters.through.count || query->shape.focus.count ||
           query->filters.inc_pats.count || query->filters.exc_pats.count;
}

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
            set_mark(weighed, slot, MARK_MATCH);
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

bool sample_filter_apply(struct weighed *weighed, const struct catalog *catalog,
                         const struct query *query, struct frame_filter *filter, uint8_t *masks,
                         struct error *error)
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

bool sample_filter_by_kept_frames(struct weighed *weighed, const struct catalog *catalog,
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
