#include "query/samples/sample_filter.h"

#include "query/calls/value_filter.h"

struct sample_filter {
    struct weighed *weighed;
    const struct catalog *catalog;
    struct warnings *warnings;
    struct error *error;
    bool *hits; /* by frame */
    bool *holds; /* by slot: the stack has a frame that was hit */
};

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

static bool has_patterns(const struct method_patterns *patterns)
{
    return patterns->module.count || patterns->type.count || patterns->name.count;
}

static bool picks_frames(const struct query *query)
{
    return query->filters.include.count || query->filters.called_from.count ||
           has_patterns(&query->filters.method) || has_patterns(&query->filters.parent);
}

bool sample_filter_is_needed(const struct query *query)
{
    return picks_frames(query) || query->filters.exclude.count || query->filters.drop.count ||
           query->filters.through.count || query->shape.focus.count ||
           query->filters.inc_pats.count || query->filters.exc_pats.count;
}

static void clear_hits(struct sample_filter *filter)
{
    memset(filter->hits, 0, filter->catalog->count * sizeof *filter->hits);
}

static bool add_hits(struct sample_filter *filter, const char *option, struct texts patterns,
                     enum frame_part part)
{
    return catalog_match_option(filter->catalog, option, patterns, part, filter->hits,
                                filter->warnings, filter->error);
}

static bool find_hits(struct sample_filter *filter, const char *option, struct texts patterns,
                      enum frame_part part)
{
    clear_hits(filter);
    return add_hits(filter, option, patterns, part);
}

/* Fills `holds`. Frames with any of the marks `ignored` do not count. */
static void spread_hits(struct sample_filter *filter, unsigned ignored)
{
    const struct weighed *weighed = filter->weighed;

    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        filter->holds[slot] =
            filter->holds[caller_slot(weighed, slot)] ||
            (filter->hits[slot_frame(weighed, slot)] && !has_mark(weighed, slot, ignored));
}

static void keep_where(struct sample_filter *filter, bool holds)
{
    for (uint32_t slot = 0; slot < filter->weighed->slots; slot++)
        if (filter->holds[slot] != holds)
            clear_mark(filter->weighed, slot, MARK_SAMPLED);
}

static bool apply_exclusions(struct sample_filter *filter, const struct query *query)
{
    struct patterns patterns = { 0 };
    bool ok = find_hits(filter, "--exclude", query->filters.exclude, PART_ANY_NAME) &&
              add_hits(filter, "--drop", query->filters.drop, PART_ANY_NAME) &&
              perfview_add_all(&patterns, query->filters.exc_pats, filter->error) &&
              catalog_match_perfview(filter->catalog, &patterns, filter->hits, filter->error);

    patterns_free(&patterns);
    if (ok && (query->filters.exclude.count || query->filters.drop.count ||
               query->filters.exc_pats.count)) {
        spread_hits(filter, 0);
        keep_where(filter, false);
    }
    return ok;
}

enum relation { OF_FRAME, OF_PARENT, OF_ANCESTOR };

/* Leaves MARK_MATCH only where the patterns, if there are any, hold. */
static bool narrow_matches(struct sample_filter *filter, const char *option, struct texts patterns,
                           enum frame_part part, enum relation relation)
{
    struct weighed *weighed = filter->weighed;

    if (patterns.count == 0)
        return true;
    if (!find_hits(filter, option, patterns, part))
        return false;
    if (relation == OF_ANCESTOR)
        spread_hits(filter, 0);
    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        uint32_t subject = relation == OF_FRAME ? slot : caller_slot(weighed, slot);
        bool holds = relation == OF_ANCESTOR
                         ? filter->holds[subject]
                         : subject != 0 && filter->hits[slot_frame(weighed, subject)];
        if (!holds)
            clear_mark(weighed, slot, MARK_MATCH);
    }
    return true;
}

static bool apply_inclusions(struct sample_filter *filter, const struct query *query)
{
    struct weighed *weighed = filter->weighed;
    const struct {
        const char *option;
        struct texts patterns;
        enum frame_part part;
        enum relation relation;
    } conditions[] = {
        { "--include", query->filters.include, PART_ANY_NAME, OF_FRAME },
        { "--called-from", query->filters.called_from, PART_ANY_NAME, OF_ANCESTOR },
        { "--method-module-name", query->filters.method.module, PART_MODULE, OF_FRAME },
        { "--method-type-name", query->filters.method.type, PART_TYPE, OF_FRAME },
        { "--method-name", query->filters.method.name, PART_METHOD, OF_FRAME },
        { "--parent-method-module-name", query->filters.parent.module, PART_MODULE, OF_PARENT },
        { "--parent-method-type-name", query->filters.parent.type, PART_TYPE, OF_PARENT },
        { "--parent-method-name", query->filters.parent.name, PART_METHOD, OF_PARENT },
    };

    /* CPU_TIME is no callee, so only a pattern on its own name picks such a frame. */
    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        if (query->filters.include.count ||
            catalog_is_code(filter->catalog, slot_frame(weighed, slot)))
            set_mark(weighed, slot, MARK_MATCH);
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (!narrow_matches(filter, conditions[i].option, conditions[i].patterns,
                            conditions[i].part, conditions[i].relation))
            return false;
    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        filter->holds[slot] =
            filter->holds[caller_slot(weighed, slot)] || has_mark(weighed, slot, MARK_MATCH);
    keep_where(filter, true);
    return true;
}

/* Each pattern narrows what the one before it left. */
static bool require_each(struct sample_filter *filter, const char *option, struct texts patterns,
                         bool is_focus)
{
    for (size_t i = 0; i < patterns.count; i++) {
        if (!find_hits(filter, option, (struct texts){ patterns.items + i, 1 }, PART_ANY_NAME))
            return false;
        spread_hits(filter, MARK_ABOVE_FOCUS);
        keep_where(filter, true);
        for (uint32_t slot = 0; is_focus && slot < filter->weighed->slots; slot++)
            if (!filter->holds[slot])
                set_mark(filter->weighed, slot, MARK_ABOVE_FOCUS);
    }
    return true;
}

static struct sample_filter sample_filter_new(struct weighed *weighed,
                                              const struct catalog *catalog,
                                              struct warnings *warnings, struct error *error)
{
    return (struct sample_filter){
        .weighed = weighed,
        .catalog = catalog,
        .warnings = warnings,
        .error = error,
        .hits = allocate(catalog->count, sizeof(bool)),
        .holds = allocate(weighed->slots, sizeof(bool)),
    };
}

static void sample_filter_free(struct sample_filter *filter)
{
    free(filter->hits);
    free(filter->holds);
}

bool sample_filter_apply(struct weighed *weighed, const struct catalog *catalog,
                         const struct query *query, struct warnings *warnings, struct error *error)
{
    struct sample_filter filter = sample_filter_new(weighed, catalog, warnings, error);
    bool ok = apply_exclusions(&filter, query) &&
              (!picks_frames(query) || apply_inclusions(&filter, query)) &&
              require_each(&filter, "--through", query->filters.through, false) &&
              require_each(&filter, "--focus", query->shape.focus, true);

    sample_filter_free(&filter);
    return ok;
}

static bool require_kept(struct sample_filter *filter, struct regex *item)
{
    struct patterns alone = { .list = { .items = &item, .count = 1 } };

    clear_hits(filter);
    if (!catalog_match_perfview(filter->catalog, &alone, filter->hits, filter->error))
        return false;
    if (filter->warnings && !memchr(filter->hits, true, filter->catalog->count))
        warn_unmatched(filter->warnings, "--inc-pats", regex_pattern(item), "");
    spread_hits(filter, MARK_ABSORBED);
    keep_where(filter, true);
    return true;
}

bool sample_filter_by_kept_frames(struct weighed *weighed, const struct catalog *catalog,
                                  const struct query *query, struct warnings *warnings,
                                  struct error *error)
{
    struct sample_filter filter = sample_filter_new(weighed, catalog, warnings, error);
    struct patterns items = { 0 };
    bool ok = perfview_add_all(&items, query->filters.inc_pats, error);

    for (size_t i = 0; ok && i < items.list.count; i++)
        ok = require_kept(&filter, items.list.items[i]);
    patterns_free(&items);
    sample_filter_free(&filter);
    return ok;
}
