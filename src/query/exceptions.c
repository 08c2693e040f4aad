#include "query/exceptions.h"

#include "analysis/lookup.h"
#include "query/matcher.h"
#include "query/naming.h"
#include "query/region_filter.h"

#include <math.h>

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
                                  struct warnings *warnings, struct error *error)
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
    struct naming *naming = naming_new(document, query, weights, warnings, NULL, error);
    map_free(&walked);
    free(weights);
    return naming;
}

bool exception_stack(struct document *document, const struct query *query,
                     const struct exception *exception, struct arena *arena, struct frame **frames,
                     size_t *count, struct error *error)
{
    struct warnings unused = { 0 };
    struct naming *naming = name_frames(document, query, exception, 1, &unused, error);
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
struct stack_rule {
    struct matcher matcher;
    const char *option;
    bool wants_match;
};

struct selection {
    struct document *document;
    struct exception_filter filter;
    struct region_filter *regions;
    ARRAY(struct stack_rule) rules;
    struct naming *naming;
    struct frames named;
    struct map named_ids; /* from the trace's frames */
    struct map verdicts; /* by stack */
};

static bool add_rule(struct selection *selection, const char *option, struct texts patterns,
                     bool wants_match, struct error *error)
{
    if (patterns.count == 0)
        return true;
    ARRAY_PUSH(selection->rules,
               (struct stack_rule){ .option = option, .wants_match = wants_match });
    return matcher_init(&ARRAY_LAST(selection->rules).matcher, patterns, PART_ANY_NAME, error);
}

static bool add_rules(struct selection *selection, const struct query *query,
                      struct warnings *warnings, struct error *error)
{
    for (size_t i = 0; i < query->through.count; i++) {
        if (!add_rule(selection, "--through", (struct texts){ &query->through.items[i], 1 }, true,
                      error))
            return false;
    }
    if (!add_rule(selection, "--include", query->include, true, error) ||
        !add_rule(selection, "--exclude", query->exclude, false, error) ||
        !add_rule(selection, "--drop", query->drop, false, error))
        return false;

    const struct trace *trace = &selection->document->trace;
    return selection->rules.count == 0 ||
           (selection->naming = name_frames(selection->document, query, trace->exceptions.items,
                                            trace->exceptions.count, warnings, error));
}

static bool any_frame_matches(struct selection *selection, struct matcher *matcher,
                              struct walk walk)
{
    for (uint32_t frame; (frame = walk_next(&walk)) != NONE;) {
        uint32_t id = map_get(&selection->named_ids, frame);
        if (id == NONE) {
            struct frame named = naming_frame(selection->naming, frame);
            id = frames_add(&selection->named, &named);
            map_put(&selection->named_ids, frame, id);
        }
        if (matcher_matches(matcher, &selection->named, id))
            return true;
    }
    return false;
}

static bool stack_passes(struct selection *selection, const struct exception *exception)
{
    struct walk walk = walk_of(&selection->document->trace, exception);
    uint64_t key = key_of_pair(walk.source != NULL, walk.at);
    uint32_t passes = selection->rules.count ? map_get(&selection->verdicts, key) : true;
    if (passes == NONE) {
        passes = true;
        for (size_t i = 0; i < selection->rules.count; i++) {
            struct stack_rule *rule = &selection->rules.items[i];
            passes &= any_frame_matches(selection, &rule->matcher, walk) == rule->wants_match;
        }
        map_put(&selection->verdicts, key, passes);
    }
    return passes;
}

static bool selects(struct selection *selection, const struct exception *exception)
{
    const struct trace *trace = &selection->document->trace;
    struct owner owner = { NONE, NONE };
    if (selection->document->events)
        owner =
            lookup_owner(selection->document, exception->pid, exception->tid, exception->time_ms);
    double first_ms;
    if (selection->regions && region_filter_share(selection->regions, owner.thread,
                                                  exception->time_ms, 0, &first_ms) == 0)
        return false;

    const char *thread = owner.thread == NONE ? NULL : trace->threads.items[owner.thread].name;
    if (exception->thrown_call != NONE && trace->calls) {
        uint32_t root = calls_thread_of(trace->calls, exception->thrown_call)->call;
        thread = frames_get(&trace->frames, trace->calls->frame[root]).method;
    }
    return stack_passes(selection, exception) &&
           exception_filter_keeps(
               &selection->filter, exception,
               owner.process == NONE ? NULL : trace->processes.items[owner.process].name, thread);
}

static bool prepare(struct selection *selection, const struct query *query,
                    struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct document *document = selection->document;
    if (!exception_filter_init(&selection->filter, query, error) ||
        !document_exceptions(document, progress, error) ||
        !add_rules(selection, query, warnings, error))
        return false;
    if ((query->start_ms.is_set || query->end_ms.is_set) && document->trace.exceptions.count &&
        isnan(document->trace.exceptions.items[0].time_ms))
        return FAIL(error, ERROR_USAGE,
                    "--start and --end need times, and the exceptions of this file have none");

    const struct source *source = trace_find_source(&document->trace, "exceptions");
    if (source && (source->samples.count > 0 || document->trace.exceptions.count == 0))
        warnings_add_all(warnings, &source->warnings);
    return query->regions.count == 0 ||
           (selection->regions = region_filter_new(document, query, warnings, progress, error));
}

static bool finish(struct selection *selection, struct exception_list *list, struct error *error)
{
    for (size_t i = 0; i < selection->rules.count; i++) {
        const struct stack_rule *rule = &selection->rules.items[i];
        if (!matcher_ok(&rule->matcher, error))
            return false;
        if (list->unfiltered_count)
            matcher_warn_unmatched(&rule->matcher, rule->option, &selection->named,
                                   &list->warnings);
    }
    struct warnings unused = { 0 };
    bool finished = exception_filter_finish(
        &selection->filter, list->unfiltered_count ? &list->warnings : &unused, error);
    warnings_free(&unused);
    return finished;
}

bool exceptions_select(struct document *document, const struct query *query,
                       struct exception_list *list, struct progress *progress, struct error *error)
{
    struct selection selection = { .document = document };
    bool done = prepare(&selection, query, &list->warnings, progress, error);
    list->unfiltered_count = document->trace.exceptions.count;
    for (size_t i = 0; done && i < list->unfiltered_count; i++) {
        if (selects(&selection, &document->trace.exceptions.items[i]))
            ARRAY_PUSH(list->rows, document->trace.exceptions.items[i]);
        done = progress_update(progress, i, error);
    }
    done = done && finish(&selection, list, error);

    for (size_t i = 0; i < selection.rules.count; i++)
        matcher_free(&selection.rules.items[i].matcher);
    ARRAY_FREE(selection.rules);
    if (selection.regions)
        region_filter_free(selection.regions);
    if (selection.naming)
        naming_free(selection.naming);
    frames_free(&selection.named);
    map_free(&selection.named_ids);
    map_free(&selection.verdicts);
    exception_filter_free(&selection.filter);
    return done;
}

bool exceptions_are_possible(const struct document *document)
{
    const struct trace *trace = &document->trace;
    const struct event_type *type;
    for (uint32_t i = 0; document->events && (type = event_type_at(document->events, i)); i++) {
        if (type->provider == PROVIDER_CLR || type->provider == PROVIDER_CLR_RUNDOWN)
            return true;
    }
    return trace->exceptions.count > 0 || (trace->calls && trace->calls->count > 0);
}

void exception_list_free(struct exception_list *list)
{
    ARRAY_FREE(list->rows);
    warnings_free(&list->warnings);
}
