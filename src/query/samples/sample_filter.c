#include "query/samples/sample_filter.h"

#include "query/calls/value_filter.h"

struct sieve {
    struct weighed *weighed;
    const struct catalog *catalog;
    struct warnings *warnings;
    struct error *error;
    bool *hits; /* by frame */
    bool *holds; /* by slot: the stack has a frame that was hit */
};

bool sieve_accepts(const struct query *query, struct error *error)
{
    const char *option = value_option_given(query);
    const char *lacking = "arguments or results";

    if (!option && query->all_values)
        option = "--all-values";
    if (!option && query->unmanaged) {
        option = "--unmanaged";
        lacking = "transitions to unmanaged code (try --include '*!`?')";
    }
    if (!option && query->sequences.count > 0) {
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
    return query->include.count || query->called_from.count || has_patterns(&query->method) ||
           has_patterns(&query->parent);
}

bool sieve_is_needed(const struct query *query)
{
    return picks_frames(query) || query->exclude.count || query->drop.count ||
           query->through.count || query->focus.count || query->inc_pats.count ||
           query->exc_pats.count;
}

static void clear_hits(struct sieve *sieve)
{
    memset(sieve->hits, 0, sieve->catalog->count * sizeof *sieve->hits);
}

static bool add_hits(struct sieve *sieve, const char *option, struct texts patterns,
                     enum frame_part part)
{
    return catalog_match_option(sieve->catalog, option, patterns, part, sieve->hits,
                                sieve->warnings, sieve->error);
}

static bool find_hits(struct sieve *sieve, const char *option, struct texts patterns,
                      enum frame_part part)
{
    clear_hits(sieve);
    return add_hits(sieve, option, patterns, part);
}

/* Fills `holds`. Frames with any of the marks `ignored` do not count. */
static void spread_hits(struct sieve *sieve, unsigned ignored)
{
    const struct weighed *weighed = sieve->weighed;

    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        sieve->holds[slot] =
            sieve->holds[caller_slot(weighed, slot)] ||
            (sieve->hits[slot_frame(weighed, slot)] && !has_mark(weighed, slot, ignored));
}

static void keep_where(struct sieve *sieve, bool holds)
{
    for (uint32_t slot = 0; slot < sieve->weighed->slots; slot++)
        if (sieve->holds[slot] != holds)
            clear_mark(sieve->weighed, slot, MARK_SAMPLED);
}

static bool apply_exclusions(struct sieve *sieve, const struct query *query)
{
    struct patterns patterns = { 0 };
    bool ok = find_hits(sieve, "--exclude", query->exclude, PART_ANY_NAME) &&
              add_hits(sieve, "--drop", query->drop, PART_ANY_NAME) &&
              perfview_add_all(&patterns, query->exc_pats, sieve->error) &&
              catalog_match_perfview(sieve->catalog, &patterns, sieve->hits, sieve->error);

    patterns_free(&patterns);
    if (ok && (query->exclude.count || query->drop.count || query->exc_pats.count)) {
        spread_hits(sieve, 0);
        keep_where(sieve, false);
    }
    return ok;
}

enum relation { OF_FRAME, OF_PARENT, OF_ANCESTOR };

/* Leaves MARK_MATCH only where the patterns, if there are any, hold. */
static bool narrow_matches(struct sieve *sieve, const char *option, struct texts patterns,
                           enum frame_part part, enum relation relation)
{
    struct weighed *weighed = sieve->weighed;

    if (patterns.count == 0)
        return true;
    if (!find_hits(sieve, option, patterns, part))
        return false;
    if (relation == OF_ANCESTOR)
        spread_hits(sieve, 0);
    for (uint32_t slot = 1; slot < weighed->slots; slot++) {
        uint32_t subject = relation == OF_FRAME ? slot : caller_slot(weighed, slot);
        bool holds = relation == OF_ANCESTOR
                         ? sieve->holds[subject]
                         : subject != 0 && sieve->hits[slot_frame(weighed, subject)];
        if (!holds)
            clear_mark(weighed, slot, MARK_MATCH);
    }
    return true;
}

static bool apply_inclusions(struct sieve *sieve, const struct query *query)
{
    struct weighed *weighed = sieve->weighed;
    const struct {
        const char *option;
        struct texts patterns;
        enum frame_part part;
        enum relation relation;
    } conditions[] = {
        { "--include", query->include, PART_ANY_NAME, OF_FRAME },
        { "--called-from", query->called_from, PART_ANY_NAME, OF_ANCESTOR },
        { "--method-module-name", query->method.module, PART_MODULE, OF_FRAME },
        { "--method-type-name", query->method.type, PART_TYPE, OF_FRAME },
        { "--method-name", query->method.name, PART_METHOD, OF_FRAME },
        { "--parent-method-module-name", query->parent.module, PART_MODULE, OF_PARENT },
        { "--parent-method-type-name", query->parent.type, PART_TYPE, OF_PARENT },
        { "--parent-method-name", query->parent.name, PART_METHOD, OF_PARENT },
    };

    /* CPU_TIME is no callee, so only a pattern on its own name picks such a frame. */
    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        if (query->include.count || catalog_is_code(sieve->catalog, slot_frame(weighed, slot)))
            set_mark(weighed, slot, MARK_MATCH);
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (!narrow_matches(sieve, conditions[i].option, conditions[i].patterns, conditions[i].part,
                            conditions[i].relation))
            return false;
    for (uint32_t slot = 1; slot < weighed->slots; slot++)
        sieve->holds[slot] =
            sieve->holds[caller_slot(weighed, slot)] || has_mark(weighed, slot, MARK_MATCH);
    keep_where(sieve, true);
    return true;
}

/* Each pattern narrows what the one before it left. */
static bool require_each(struct sieve *sieve, const char *option, struct texts patterns,
                         bool is_focus)
{
    for (size_t i = 0; i < patterns.count; i++) {
        if (!find_hits(sieve, option, (struct texts){ patterns.items + i, 1 }, PART_ANY_NAME))
            return false;
        spread_hits(sieve, MARK_ABOVE_FOCUS);
        keep_where(sieve, true);
        for (uint32_t slot = 0; is_focus && slot < sieve->weighed->slots; slot++)
            if (!sieve->holds[slot])
                set_mark(sieve->weighed, slot, MARK_ABOVE_FOCUS);
    }
    return true;
}

static struct sieve sieve_new(struct weighed *weighed, const struct catalog *catalog,
                              struct warnings *warnings, struct error *error)
{
    return (struct sieve){
        .weighed = weighed,
        .catalog = catalog,
        .warnings = warnings,
        .error = error,
        .hits = allocate(catalog->count, sizeof(bool)),
        .holds = allocate(weighed->slots, sizeof(bool)),
    };
}

static void sieve_free(struct sieve *sieve)
{
    free(sieve->hits);
    free(sieve->holds);
}

bool sieve_stacks(struct weighed *weighed, const struct catalog *catalog, const struct query *query,
                  struct warnings *warnings, struct error *error)
{
    struct sieve sieve = sieve_new(weighed, catalog, warnings, error);
    bool ok = apply_exclusions(&sieve, query) &&
              (!picks_frames(query) || apply_inclusions(&sieve, query)) &&
              require_each(&sieve, "--through", query->through, false) &&
              require_each(&sieve, "--focus", query->focus, true);

    sieve_free(&sieve);
    return ok;
}

static bool require_kept(struct sieve *sieve, struct regex *item)
{
    struct patterns alone = { .list = { .items = &item, .count = 1 } };

    clear_hits(sieve);
    if (!catalog_match_perfview(sieve->catalog, &alone, sieve->hits, sieve->error))
        return false;
    if (sieve->warnings && !memchr(sieve->hits, true, sieve->catalog->count))
        warn(sieve->warnings, WARNING_PLAIN,
             "--inc-pats '%s" MATCHES_NO_FRAME "; `top` lists those there are",
             regex_pattern(item));
    spread_hits(sieve, MARK_ABSORBED);
    keep_where(sieve, true);
    return true;
}

bool sieve_by_kept_frames(struct weighed *weighed, const struct catalog *catalog,
                          const struct query *query, struct warnings *warnings, struct error *error)
{
    struct sieve sieve = sieve_new(weighed, catalog, warnings, error);
    struct patterns items = { 0 };
    bool ok = perfview_add_all(&items, query->inc_pats, error);

    for (size_t i = 0; ok && i < items.list.count; i++)
        ok = require_kept(&sieve, items.list.items[i]);
    patterns_free(&items);
    sieve_free(&sieve);
    return ok;
}
