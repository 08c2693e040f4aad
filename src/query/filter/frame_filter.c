#include "query/filter/frame_filter.h"

/* A frame has these bits unless a rule fails, and the others only if a rule matches. */
enum { ALL_MUST_MATCH = MASK_INCLUDED | MASK_PARENT };

#define IN_QUERY(field) offsetof(struct query, field)

static const struct {
    const char *name;
    size_t offset; /* of its patterns */
    unsigned mask;
    enum frame_part part; /* PART_METHOD_NAMES stands for any name outside a call trace */
} options[] = {
    { "--include", IN_QUERY(filters.include), MASK_INCLUDED, PART_METHOD_NAMES },
    { "--exclude", IN_QUERY(filters.exclude), MASK_EXCLUDED, PART_METHOD_NAMES },
    { "--called-from", IN_QUERY(filters.called_from), MASK_CALLER, PART_METHOD_NAMES },
    { "--method-module-name", IN_QUERY(filters.method.module), MASK_INCLUDED, PART_MODULE },
    { "--method-type-name", IN_QUERY(filters.method.type), MASK_INCLUDED, PART_TYPE },
    { "--method-name", IN_QUERY(filters.method.name), MASK_INCLUDED, PART_METHOD },
    { "--parent-method-module-name", IN_QUERY(filters.parent.module), MASK_PARENT, PART_MODULE },
    { "--parent-method-type-name", IN_QUERY(filters.parent.type), MASK_PARENT, PART_TYPE },
    { "--parent-method-name", IN_QUERY(filters.parent.name), MASK_PARENT, PART_METHOD },
    { "--drop", IN_QUERY(filters.drop), MASK_DROPPED, PART_ANY_NAME },
    { "--fold-frame", IN_QUERY(shape.fold_frames), MASK_FOLDED, PART_ANY_NAME },
    { "--mine", IN_QUERY(shape.mine), MASK_MINE, PART_MODULE },
    { "--mine", IN_QUERY(shape.mine), MASK_MINE, PART_ANY_NAME },
};

static struct texts patterns_of(const struct query *query, size_t option)
{
    return *(const struct texts *)(const void *)((const char *)query + options[option].offset);
}

bool query_picks_frames(const struct query *query)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].mask & MASK_PICKS && patterns_of(query, i).count > 0)
            return true;
    return false;
}

static bool compile(struct frame_rule *rule, struct texts patterns, enum frame_part part,
                    enum frame_dialect dialect, struct error *error)
{
    rule->patterns = patterns;
    if (part == PART_METHOD_NAMES && dialect != DIALECT_CALLS)
        part = PART_ANY_NAME;
    if (!matcher_init(&rule->matcher, patterns, part, error)) {
        error_prefix(error, rule->option);
        return false;
    }
    /* Otherwise a pattern for the method Main would also take a thread of that name. */
    rule->matcher.needs_exact_threads = dialect == DIALECT_CALLS;
    return true;
}

static bool add_steps(struct frame_filter *filter, const char *option, struct texts patterns,
                      enum frame_dialect dialect, struct error *error)
{
    for (size_t i = 0; i < patterns.count; i++) {
        ARRAY_PUSH(filter->steps, (struct frame_rule){ .option = option });
        if (!compile(&ARRAY_LAST(filter->steps), (struct texts){ &patterns.items[i], 1 },
                     PART_ANY_NAME, dialect, error))
            return false;
    }
    return true;
}

bool frame_filter_init(struct frame_filter *filter, const struct query *query,
                       enum frame_dialect dialect, struct error *error)
{
    *filter = (struct frame_filter){ .first_focus = query->filters.through.count };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct texts patterns = patterns_of(query, i);
        if (patterns.count == 0)
            continue;
        filter->given |= options[i].mask;
        ARRAY_PUSH(filter->rules,
                   (struct frame_rule){ .option = options[i].name, .mask = options[i].mask });
        if (!compile(&ARRAY_LAST(filter->rules), patterns, options[i].part, dialect, error))
            return false;
    }
    return add_steps(filter, "--through", query->filters.through, dialect, error) &&
           add_steps(filter, "--focus", query->shape.focus, dialect, error);
}

bool frame_rule_matches(struct frame_rule *rule, const struct frame *frame,
                        const struct frame *alias)
{
    return matcher_matches_frame(&rule->matcher, frame) ||
           (alias && matcher_matches_frame(&rule->matcher, alias));
}

/* Every rule is tried, even when its bit is settled, so that each knows whether it ever matched. */
unsigned frame_filter_mask(struct frame_filter *filter, unsigned wanted, const struct frame *frame,
                           const struct frame *alias)
{
    unsigned matched = 0, failed = 0;

    for (size_t i = 0; i < filter->rules.count; i++) {
        struct frame_rule *rule = &filter->rules.items[i];
        if (rule->mask & wanted)
            *(frame_rule_matches(rule, frame, alias) ? &matched : &failed) |= rule->mask;
    }
    return wanted & ((ALL_MUST_MATCH & ~failed) | (matched & ~(unsigned)ALL_MUST_MATCH));
}

bool frame_filter_finish(const struct frame_filter *filter, const struct frames *frames,
                         struct warnings *warnings, struct error *error)
{
    size_t count = filter->rules.count;

    for (size_t i = 0; i < count + filter->steps.count; i++) {
        const struct frame_rule *rule =
            i < count ? &filter->rules.items[i] : &filter->steps.items[i - count];
        if (!matcher_ok(&rule->matcher, error)) {
            error_prefix(error, rule->option);
            return false;
        }
        /* --mine need match in only one of its two ways. */
        if (warnings && rule->mask != MASK_MINE)
            matcher_warn_unmatched(&rule->matcher, rule->option, frames, warnings);
    }
    return true;
}

void frame_filter_free(struct frame_filter *filter)
{
    for (size_t i = 0; i < filter->rules.count; i++)
        matcher_free(&filter->rules.items[i].matcher);
    for (size_t i = 0; i < filter->steps.count; i++)
        matcher_free(&filter->steps.items[i].matcher);
    ARRAY_FREE(filter->rules);
    ARRAY_FREE(filter->steps);
}
