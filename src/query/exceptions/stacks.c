#include "query/exceptions/stacks.h"

#include "query/exceptions/exceptions.h"
#include "query/filter/matcher.h"
#include "query/naming/naming.h"

/* Walks a throwing stack from its innermost frame, in either kind of trace. */
struct walk {
    const struct trace *trace;
    const struct source *source; /* NULL for calls */
    uint32_t at;
};

static struct walk walk_of(const struct trace *trace, const struct exception *exception)
{
    if (exception->thrown_call != NONE && trace->calls)
        return (struct walk){ trace, NULL, exception->thrown_call };
    const struct source *source = trace_find_source(trace, "exceptions");
    return (struct walk){ trace, source, source ? exception->stack : NONE };
}

/* NONE after the outermost. */
static uint32_t walk_next(struct walk *walk)
{
    if (walk->at == NONE)
        return NONE;
    const struct calls *calls = walk->trace->calls;
    struct stack stack = walk->source
                             ? stacks_get(&walk->source->stacks, walk->at)
                             : (struct stack){ calls->parent[walk->at], calls->frame[walk->at] };
    walk->at = stack.caller;
    return stack.frame;
}

/* Names for the frames of these exceptions, and no others. */
static struct naming *name_frames(struct document *document, const struct query *query,
                                  const struct exception *exceptions, size_t count,
                                  struct warnings *warnings, struct progress *progress,
                                  struct error *error)
{
    double *weights = allocate(frames_count(&document->trace.frames), sizeof *weights);
    struct map walked = { 0 };
    for (size_t i = 0; i < count; i++) {
        struct walk walk = walk_of(&document->trace, &exceptions[i]);
        while (walk.source && walk.at != NONE && map_get(&walked, walk.at) == NONE) {
            map_put(&walked, walk.at, 1);
            weights[walk_next(&walk)]++;
        }
    }
    struct naming *naming = naming_new(document, query, weights, warnings, progress, error);
    map_free(&walked);
    free(weights);
    return naming;
}

bool exception_stack(struct document *document, const struct query *query,
                     const struct exception *exception, struct arena *arena, struct frame **frames,
                     size_t *count, struct progress *progress, struct error *error)
{
    struct warnings unused = { 0 };
    struct naming *naming = name_frames(document, query, exception, 1, &unused, progress, error);
    warnings_free(&unused);
    if (!naming)
        return false;

    *count = 0;
    for (struct walk walk = walk_of(&document->trace, exception); walk_next(&walk) != NONE;)
        ++*count;
    *frames = arena_allocate(arena, *count, sizeof **frames);
    struct walk walk = walk_of(&document->trace, exception);
    for (size_t i = *count; i-- > 0;)
        (*frames)[i] = naming_frame(naming, walk_next(&walk));
    naming_free(naming);
    return true;
}

/* A list of patterns that some frame of the stack must match, or that none may. */
struct rule {
    struct matcher matcher;
    const char *option;
    bool wants_match;
    struct map has_match; /* by the place of a walk: in its frame or in any caller */
};

struct stack_rules {
    const struct trace *trace;
    ARRAY(struct rule) list;
    struct naming *naming;
    struct frames named;
    struct map named_ids; /* from the trace's frames */
    ARRAY(struct walk) climbed;
};

static bool add_rule(struct stack_rules *rules, const char *option, struct texts patterns,
                     bool wants_match, struct error *error)
{
    if (patterns.count == 0)
        return true;
    ARRAY_PUSH(rules->list, (struct rule){ .option = option, .wants_match = wants_match });
    return matcher_init(&ARRAY_LAST(rules->list).matcher, patterns, PART_ANY_NAME, error);
}

static bool add_rules(struct stack_rules *rules, const struct query *query, struct error *error)
{
    for (size_t i = 0; i < query->filters.through.count; i++) {
        if (!add_rule(rules, "--through", (struct texts){ &query->filters.through.items[i], 1 },
                      true, error))
            return false;
    }
    return add_rule(rules, "--include", query->filters.include, true, error) &&
           add_rule(rules, "--exclude", query->filters.exclude, false, error) &&
           add_rule(rules, "--drop", query->filters.drop, false, error);
}

struct stack_rules *stack_rules_new(struct document *document, const struct query *query,
                                    struct warnings *warnings, struct progress *progress,
                                    struct error *error)
{
    struct stack_rules *rules = allocate(1, sizeof *rules);
    const struct trace *trace = rules->trace = &document->trace;
    bool ok = add_rules(rules, query, error);
    if (ok && rules->list.count > 0) {
        rules->naming = name_frames(document, query, trace->exceptions.items,
                                    trace->exceptions.count, warnings, progress, error);
        ok = rules->naming;
    }
    if (ok)
        return rules;
    stack_rules_free(rules);
    return NULL;
}

static uint32_t named_frame(struct stack_rules *rules, uint32_t frame)
{
    uint32_t id = map_get(&rules->named_ids, frame);
    if (id == NONE) {
        struct frame named = naming_frame(rules->naming, frame);
        id = frames_add(&rules->named, &named);
        map_put(&rules->named_ids, frame, id);
    }
    return id;
}

static uint64_t place_of(struct walk walk)
{
    return key_of_pair(walk.source != NULL, walk.at);
}

/* Every frame is tried, even after a match, so that the matcher knows which patterns never fit. */
static bool has_match(struct stack_rules *rules, struct rule *rule, struct walk walk)
{
    for (; walk.at != NONE && map_get(&rule->has_match, place_of(walk)) == NONE; walk_next(&walk))
        ARRAY_PUSH(rules->climbed, walk);

    bool found = walk.at != NONE && map_get(&rule->has_match, place_of(walk));
    while (rules->climbed.count > 0) {
        walk = rules->climbed.items[--rules->climbed.count];
        uint64_t place = place_of(walk);
        uint32_t frame = named_frame(rules, walk_next(&walk));
        found |= matcher_matches(&rule->matcher, &rules->named, frame);
        map_put(&rule->has_match, place, found);
    }
    return found;
}

bool stack_rules_pass(struct stack_rules *rules, const struct exception *exception)
{
    bool passes = true;
    for (size_t i = 0; i < rules->list.count; i++) {
        struct rule *rule = &rules->list.items[i];
        passes &= has_match(rules, rule, walk_of(rules->trace, exception)) == rule->wants_match;
    }
    return passes;
}

bool stack_rules_finish(const struct stack_rules *rules, struct warnings *warnings,
                        struct error *error)
{
    for (size_t i = 0; i < rules->list.count; i++) {
        const struct rule *rule = &rules->list.items[i];
        if (!matcher_ok(&rule->matcher, error))
            return false;
        matcher_warn_unmatched(&rule->matcher, rule->option, &rules->named, warnings);
    }
    return true;
}

void stack_rules_free(struct stack_rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->list.count; i++) {
        matcher_free(&rules->list.items[i].matcher);
        map_free(&rules->list.items[i].has_match);
    }
    ARRAY_FREE(rules->list);
    naming_free(rules->naming);
    frames_free(&rules->named);
    map_free(&rules->named_ids);
    ARRAY_FREE(rules->climbed);
    free(rules);
}
