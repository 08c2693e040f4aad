#include "query/exceptions/stacks.h"

#include "query/exceptions/exceptions.h"
#include "query/filter/frame_filter.h"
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

/* What one step of the filter, or all of its other rules together, found so far. */
struct findings {
    struct map by_frame; /* masks, by the id of a named frame */
    struct map
        by_place; /* by the place of a walk: the masks of its frame and its callers, joined */
};

struct stack_rules {
    const struct trace *trace;
    struct frame_filter filter;
    ARRAY(struct findings) findings; /* for each step, and last for the other rules */
    struct naming *naming;
    struct frames named;
    struct map named_ids; /* from the trace's frames */
    ARRAY(struct walk) climbed;
};

struct stack_rules *stack_rules_new(struct document *document, const struct query *query,
                                    struct warnings *warnings, struct progress *progress,
                                    struct error *error)
{
    struct stack_rules *rules = allocate(1, sizeof *rules);
    const struct trace *trace = rules->trace = &document->trace;
    struct query on_stacks = { .filters = { .include = query->filters.include,
                                            .exclude = query->filters.exclude,
                                            .through = query->filters.through,
                                            .drop = query->filters.drop } };
    bool ok = frame_filter_init(&rules->filter, &on_stacks, DIALECT_STACKS, error);
    ARRAY_EXTEND(rules->findings, rules->filter.steps.count + 1);
    if (ok && (rules->filter.given || rules->filter.steps.count > 0)) {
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

/* A step's mask is 1 where it matches. */
static uint32_t mask_of_frame(struct stack_rules *rules, size_t step, uint32_t id)
{
    struct frame_filter *filter = &rules->filter;
    struct map *known = &rules->findings.items[step].by_frame;
    uint32_t mask = map_get(known, id);

    if (mask == NONE) {
        struct frame frame = frames_get(&rules->named, id);
        mask = step < filter->steps.count
                   ? frame_rule_matches(&filter->steps.items[step], &frame, NULL)
                   : frame_filter_mask(filter, filter->given, &frame, NULL);
        map_put(known, id, mask);
    }
    return mask;
}

static uint64_t place_of(struct walk walk)
{
    return key_of_pair(walk.source != NULL, walk.at);
}

/* Every frame is tried, even after a match, so that the filter knows which patterns never fit. */
static uint32_t mask_of_stack(struct stack_rules *rules, size_t step, struct walk walk)
{
    struct map *known = &rules->findings.items[step].by_place;

    for (; walk.at != NONE && map_get(known, place_of(walk)) == NONE; walk_next(&walk))
        ARRAY_PUSH(rules->climbed, walk);

    uint32_t mask = walk.at == NONE ? 0 : map_get(known, place_of(walk));
    while (rules->climbed.count > 0) {
        walk = rules->climbed.items[--rules->climbed.count];
        uint64_t place = place_of(walk);
        mask |= mask_of_frame(rules, step, named_frame(rules, walk_next(&walk)));
        map_put(known, place, mask);
    }
    return mask;
}

bool stack_rules_pass(struct stack_rules *rules, const struct exception *exception)
{
    if (!rules->naming)
        return true;
    struct walk walk = walk_of(rules->trace, exception);
    size_t steps = rules->filter.steps.count;
    unsigned given = rules->filter.given;
    bool passes = !given || mask_of_stack(rules, steps, walk) == (given & MASK_INCLUDED);

    for (size_t i = 0; i < steps; i++)
        passes &= mask_of_stack(rules, i, walk) != 0;
    return passes;
}

bool stack_rules_finish(const struct stack_rules *rules, struct warnings *warnings,
                        struct error *error)
{
    return frame_filter_finish(&rules->filter, &rules->named, warnings, error);
}

void stack_rules_free(struct stack_rules *rules)
{
    if (!rules)
        return;
    for (size_t i = 0; i < rules->findings.count; i++) {
        map_free(&rules->findings.items[i].by_frame);
        map_free(&rules->findings.items[i].by_place);
    }
    ARRAY_FREE(rules->findings);
    frame_filter_free(&rules->filter);
    naming_free(rules->naming);
    frames_free(&rules->named);
    map_free(&rules->named_ids);
    ARRAY_FREE(rules->climbed);
    free(rules);
}
