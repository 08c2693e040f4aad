#include "query/exceptions/exceptions.h"

#include "document/lookup.h"
#include "query/filter/frame_filter.h"
#include "query/filter/picker.h"
#include "query/filter/region_filter.h"
#include "query/own_code.h"

#include <math.h>

/* Walks a throwing stack from its innermost frame, in either kind of trace. */
struct walk {
    const struct trace *trace;
    const struct source *source; /* NULL for calls */
    uint32_t at;
};

/* What one step of the filter, or all of its other rules together, found so far. */
struct findings {
    struct map by_frame; /* masks, by the id of a named frame */
    struct map by_place; /* by a walk's place: the masks of its frame and its callers, joined */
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

struct selection {
    struct document *document;
    const struct query *query;
    struct patterns types, messages;
    struct owner_picker owners;
    struct intern seen; /* for --unique: types with their throwers */
    struct buffer key;
    struct stack_rules stack_rules;
    struct region_filter *regions; /* NULL without --region */
    struct own_code *own;
    struct naming *lines; /* NULL unless the query asks for lines */
    struct stacks call_stacks; /* those of the calls that threw */
    struct map stack_of_call, user_name_of_frame;
};

/* The next functions choose an exception by its own fields. */

static bool has_wanted_type(struct selection *selection, const char *type)
{
    if (!patterns_given(&selection->types) || patterns_match(&selection->types, type))
        return true;
    const char *dot = type ? strrchr(type, '.') : NULL;
    return dot && patterns_match(&selection->types, dot + 1);
}

/* Numbers the kinds of exception in order of appearance, by type and perhaps by thrower. */
static uint32_t kind_of(struct intern *kinds, struct buffer *key, const struct exception *exception,
                        bool by_thrower)
{
    buffer_truncate(key, 0);
    buffer_format(key, "%s\n%s", exception->type ? exception->type : "",
                  by_thrower && exception->thrown_frame ? exception->thrown_frame : "");
    return intern_add(kinds, buffer_bytes(key));
}

static bool fields_pass(struct selection *selection, const struct exception *exception)
{
    const struct query *query = selection->query;
    if (!query_holds_time(&query->selection, exception->time_ms))
        return false;
    if (!has_wanted_type(selection, exception->type))
        return false;
    if (patterns_given(&selection->messages) &&
        !patterns_match(&selection->messages, exception->message))
        return false;
    uint32_t known = intern_count(&selection->seen);
    return query->shape.unique == UNIQUE_OFF ||
           kind_of(&selection->seen, &selection->key, exception, true) == known;
}

/* The next functions choose an exception by the stack that threw it. */

static struct walk walk_of(const struct trace *trace, const struct exception *exception)
{
    if (exception->thrown_call != NONE && trace->calls)
        return (struct walk){ trace, NULL, exception->thrown_call };
    const struct source *source = trace_find_source(trace, "exceptions");
    return (struct walk){ trace, source, source ? exception->stack : NONE };
}

/* Returns the next frame outward, and NONE after the outermost. */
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

/* Looks up names for the frames of these exceptions, and for no others. */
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

static void stack_rules_free(struct stack_rules *rules)
{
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
}

/* Compiles the query's --include, --exclude, --through and --drop. Free the rules either way. */
static bool stack_rules_init(struct stack_rules *rules, struct document *document,
                             const struct query *query, struct warnings *warnings,
                             struct progress *progress, struct error *error)
{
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
    return ok;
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

/* Returns whether the exception's stack passes. Stacks that share callers share the work. */
static bool stack_rules_pass(struct stack_rules *rules, const struct exception *exception)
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

/* The names are NULL when unknown. */
struct thrower {
    const char *process_name, *thread_name;
};

static struct thrower thrower_of(const struct document *document, const struct exception *exception)
{
    const struct trace *trace = &document->trace;
    struct owner owner = lookup_owner(document, exception->pid, exception->tid, exception->time_ms);
    struct thrower thrower = { 0 };
    if (owner.process != NONE)
        thrower.process_name = trace->processes.items[owner.process].name;
    if (exception->thrown_call != NONE && trace->calls) {
        uint32_t root = calls_thread_of(trace->calls, exception->thrown_call)->call;
        thrower.thread_name = frames_get(&trace->frames, trace->calls->frame[root]).method;
    } else if (owner.thread != NONE) {
        thrower.thread_name = trace->threads.items[owner.thread].name;
    }
    return thrower;
}

static bool selects(struct selection *selection, const struct exception *exception)
{
    struct thrower thrower = thrower_of(selection->document, exception);

    /*
     * The picker and the stack rules see every exception. Otherwise they would warn that a pattern
     * matches nothing when another option had only left its matches out.
     */
    bool is_picked = owner_picker_picks(&selection->owners, exception->pid, thrower.process_name,
                                        exception->tid, thrower.thread_name);
    bool passes = stack_rules_pass(&selection->stack_rules, exception);
    return is_picked && passes &&
           (!selection->regions ||
            region_filter_holds(selection->regions, exception->tid, exception->time_ms)) &&
           fields_pass(selection, exception);
}

/* Calls are no stacks, so those that threw are copied to some. */
static uint32_t stack_of_call(struct selection *selection, uint32_t call)
{
    const struct calls *calls = selection->document->trace.calls;
    ARRAY(uint32_t) climbed = { 0 };

    for (; call != NONE && map_get(&selection->stack_of_call, call) == NONE;
         call = calls->parent[call])
        ARRAY_PUSH(climbed, call);

    uint32_t stack = call == NONE ? NONE : map_get(&selection->stack_of_call, call);
    while (climbed.count > 0) {
        call = climbed.items[--climbed.count];
        stack = stacks_push(&selection->call_stacks, stack, calls->frame[call]);
        map_put(&selection->stack_of_call, call, stack);
    }
    ARRAY_FREE(climbed);
    return stack;
}

static void add_user_frame(struct selection *selection, struct exception *exception)
{
    struct trace *trace = &selection->document->trace;
    struct walk walk = walk_of(trace, exception);
    uint32_t id = walk.source ? own_code_frame(selection->own, &walk.source->stacks, walk.at)
                              : own_code_frame(selection->own, &selection->call_stacks,
                                               stack_of_call(selection, walk.at));
    if (id == NONE)
        return;

    if (selection->lines) {
        struct frame frame = naming_frame(selection->lines, id);
        exception->file = frame.line ? frame.file : NULL;
        exception->line = frame.line;
    }
    uint32_t name = map_get(&selection->user_name_of_frame, id);
    if (name == NONE) {
        struct frame frame = frames_get(&trace->frames, id);
        buffer_truncate(&selection->key, 0);
        buffer_format(&selection->key, "%s%s%s", frame.type, *frame.type ? "." : "", frame.method);
        name = intern_add(&trace->strings, buffer_bytes(&selection->key));
        map_put(&selection->user_name_of_frame, id, name);
    }
    exception->user_frame = intern_text(&trace->strings, name);
}

static bool prepare(struct selection *selection, const struct query *query,
                    struct warnings *warnings, struct progress *progress, struct error *error)
{
    struct document *document = selection->document;
    if (!patterns_add_all(&selection->types, query->filters.types, error) ||
        !patterns_add_all(&selection->messages, query->filters.messages, error) ||
        !owner_picker_init(&selection->owners, query->selection.processes, query->selection.threads,
                           error) ||
        !(selection->own = own_code_new(&document->trace.frames, NULL, query, error)) ||
        !document_exceptions(document, progress, error))
        return false;
    owner_picker_offer_all(&selection->owners, &document->trace);
    if (!stack_rules_init(&selection->stack_rules, document, query, warnings, progress, error))
        return false;
    if ((query->selection.start_ms.is_set || query->selection.end_ms.is_set) &&
        document->trace.exceptions.count && isnan(document->trace.exceptions.items[0].time_ms))
        return FAIL(error, ERROR_USAGE,
                    "--start and --end need times, and the exceptions of this file have none");

    const struct source *source = trace_find_source(&document->trace, "exceptions");
    if (source && (source->samples.count > 0 || document->trace.exceptions.count == 0))
        warnings_add_all(warnings, &source->warnings);
    if (!document->events && !document->trace.exceptions.count &&
        !(document->trace.calls && document->trace.calls->count))
        warn_file(
            warnings, WARNING_INCOMPLETE, input_name(document->input),
            " holds no calls and no events of a .NET runtime, and so no exceptions; record a nettrace or an ETL file");
    return !query_has_spans(&query->selection) ||
           (selection->regions = region_filter_new(document, query, warnings, progress, error));
}

/* Only the PDBs of the user's frames are read, and native ones not at all. */
static bool prepare_lines(struct selection *selection, struct warnings *warnings,
                          struct progress *progress, struct error *error)
{
    struct document *document = selection->document;
    const struct trace *trace = &document->trace;

    if (!selection->query->selection.source.with_lines)
        return true;
    double *weights = allocate(frames_count(&trace->frames), sizeof *weights);
    for (size_t i = 0; i < trace->exceptions.count; i++) {
        struct walk walk = walk_of(trace, &trace->exceptions.items[i]);
        uint32_t id =
            walk.source ? own_code_frame(selection->own, &walk.source->stacks, walk.at) : NONE;
        if (id != NONE)
            weights[id]++;
    }
    selection->lines = naming_new(document, selection->query, weights, warnings, progress, error);
    free(weights);
    return selection->lines != NULL;
}

/* Where nothing was thrown, it is no news that a pattern matches no frame. */
static bool finish(struct selection *selection, struct exception_list *list, struct error *error)
{
    struct warnings unused = { 0 };
    bool ok = frame_filter_finish(&selection->stack_rules.filter, &selection->stack_rules.named,
                                  list->unfiltered_count ? &list->warnings : &unused, error) &&
              patterns_ok(&selection->types, error) && patterns_ok(&selection->messages, error) &&
              owner_picker_finish(&selection->owners, &list->warnings, error);
    warnings_free(&unused);
    return ok;
}

bool exceptions_select(struct document *document, const struct query *query,
                       struct exception_list *list, struct progress *progress, struct error *error)
{
    struct selection selection = { .document = document, .query = query };
    bool done = prepare(&selection, query, &list->warnings, progress, error) &&
                prepare_lines(&selection, &list->warnings, progress, error);

    list->unfiltered_count = document->trace.exceptions.count;
    for (size_t i = 0; done && i < list->unfiltered_count; i++) {
        struct exception exception = document->trace.exceptions.items[i];
        if (selects(&selection, &exception)) {
            add_user_frame(&selection, &exception);
            ARRAY_PUSH(list->rows, exception);
        }
        done = progress_update(progress, i, error);
    }
    done = done && finish(&selection, list, error);

    own_code_free(selection.own);
    naming_free(selection.lines);
    stacks_free(&selection.call_stacks);
    map_free(&selection.stack_of_call);
    map_free(&selection.user_name_of_frame);
    stack_rules_free(&selection.stack_rules);
    region_filter_free(selection.regions);
    patterns_free(&selection.types);
    patterns_free(&selection.messages);
    owner_picker_free(&selection.owners);
    intern_free(&selection.seen);
    buffer_free(&selection.key);
    return done;
}

void exception_list_free(struct exception_list *list)
{
    ARRAY_FREE(list->rows);
    warnings_free(&list->warnings);
}

/* The next functions count exceptions by type and thrower. */

static bool same_text(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static void keep_what_is_common(struct exception *common, const struct exception *member)
{
    if (common->pid != member->pid)
        common->pid = -1;
    if (common->tid != member->tid)
        common->tid = -1;
    if (common->status != member->status)
        common->status = EXCEPTION_STATUS_UNKNOWN;
    if (!same_text(common->message, member->message))
        common->message = NULL;
    if (!same_text(common->thrown_frame, member->thrown_frame))
        common->thrown_frame = NULL;
    if (common->user_frame != member->user_frame)
        common->user_frame = NULL;
    if (common->file != member->file)
        common->file = NULL;
    if (!common->file || common->line != member->line)
        common->line = 0;
    if (!same_text(common->handled_frame, member->handled_frame))
        common->handled_frame = NULL;
}

static void describe(struct exception_group *group)
{
    group->common = *group->members[0];
    group->first_ms = group->last_ms = group->common.time_ms;
    for (size_t i = 0; i < group->count; i++) {
        const struct exception *member = group->members[i];
        keep_what_is_common(&group->common, member);
        group->unhandled += member->status == EXCEPTION_INCOMPLETE;
        group->first_ms = fmin(group->first_ms, member->time_ms);
        group->last_ms = fmax(group->last_ms, member->time_ms);
    }
}

static int by_urgency(const void *left, const void *right)
{
    const struct exception_group *a = left, *b = right;
    if ((a->unhandled > 0) != (b->unhandled > 0))
        return a->unhandled ? -1 : 1;
    return a->count != b->count ? COMPARE(b->count, a->count)
                                : COMPARE(a->members[0], b->members[0]);
}

/* Numbers the groups in order of appearance, and returns how many there are. */
static size_t assign_groups(const struct exception_list *list, bool by_thrower, uint32_t *group_of)
{
    struct intern keys = { 0 };
    struct buffer key = { 0 };
    for (size_t i = 0; i < list->rows.count; i++)
        group_of[i] = kind_of(&keys, &key, &list->rows.items[i], by_thrower);
    size_t count = intern_count(&keys);
    buffer_free(&key);
    intern_free(&keys);
    return count;
}

size_t exceptions_group(const struct exception_list *list, bool by_thrower, struct arena *arena,
                        struct exception_group **groups)
{
    uint32_t *group_of = allocate(list->rows.count, sizeof *group_of);
    size_t count = assign_groups(list, by_thrower, group_of);
    struct exception_group *all = *groups = arena_allocate(arena, count, sizeof *all);
    for (size_t i = 0; i < list->rows.count; i++)
        all[group_of[i]].count++;

    /* Each group's members are a run of one array. */
    const struct exception **members = arena_allocate(arena, list->rows.count, sizeof *members);
    size_t *next = allocate(count, sizeof *next);
    for (size_t i = 0; i < count; i++) {
        next[i] = i ? next[i - 1] + all[i - 1].count : 0;
        all[i].members = members + next[i];
    }
    for (size_t i = 0; i < list->rows.count; i++)
        members[next[group_of[i]]++] = &list->rows.items[i];
    for (size_t i = 0; i < count; i++)
        describe(&all[i]);

    sort_items(all, count, sizeof *all, by_urgency);
    free(next);
    free(group_of);
    return count;
}

const char *without_namespace(const char *frame)
{
    /* Dots in brackets belong to generic arguments, and the second of ".." to ".ctor". */
    const char *type = frame, *method = frame;
    size_t depth = 0;
    for (const char *at = frame; at && *at; at++) {
        depth += *at == '[' || *at == '<';
        depth -= depth > 0 && (*at == ']' || *at == '>');
        if (*at == '.' && depth == 0 && at > method) {
            type = method;
            method = at + 1;
        }
    }
    return type;
}
