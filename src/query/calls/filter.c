#include "query/calls/filter.h"

#include "query/calls/value_parse.h"
#include "query/tidy.h"

enum { CALLS_PER_UPDATE = 16 * 1024 };

static const struct {
    const char *option;
    size_t offset; /* of its patterns in the query */
    enum frame_part part;
} matcher_options[CALL_MATCHER_COUNT] = {
    { "--include", offsetof(struct query, filters.include), PART_METHOD_NAMES },
    { "--exclude", offsetof(struct query, filters.exclude), PART_METHOD_NAMES },
    { "--called-from", offsetof(struct query, filters.called_from), PART_METHOD_NAMES },
    { "--method-module-name", offsetof(struct query, filters.method.module), PART_MODULE },
    { "--method-type-name", offsetof(struct query, filters.method.type), PART_TYPE },
    { "--method-name", offsetof(struct query, filters.method.name), PART_METHOD },
    { "--parent-method-module-name", offsetof(struct query, filters.parent.module), PART_MODULE },
    { "--parent-method-type-name", offsetof(struct query, filters.parent.type), PART_TYPE },
    { "--parent-method-name", offsetof(struct query, filters.parent.name), PART_METHOD },
    { "--drop", offsetof(struct query, filters.drop), PART_ANY_NAME },
    { "--fold-frame", offsetof(struct query, shape.fold_frames), PART_ANY_NAME },
    { "--mine", offsetof(struct query, shape.mine), PART_MODULE },
    { "--mine", offsetof(struct query, shape.mine), PART_ANY_NAME },
};

bool query_folds_calls(const struct query *query)
{
    return query->shape.fold_frames.count + query->shape.mine.count > 0 || query->shape.my_code ||
           query->shape.recursion == RECURSION_COLLAPSE;
}

bool call_options_apply(const struct query *query, bool is_from_events, struct error *error)
{
    const char *no_times = "this call trace has no times; choose calls with --sequence or "
                           "--called-from";
    const char *no_waits = "a call trace counts calls, and does not know when a thread waits";
    const struct {
        bool is_given;
        const char *option, *reason;
    } refusals[] = {
        { query->selection.start_ms.is_set && !is_from_events, "--start", no_times },
        { query->selection.end_ms.is_set && !is_from_events, "--end", no_times },
        { query->selection.processes.count > 0 && !is_from_events, "--process",
          "a DebugTools export is of one process, which it does not name; try --thread" },
        { query->selection.regions.count > 0, "--region",
          "regions choose samples, and a call trace has none; try --called-from" },
        { query->shape.by_tags, "--by-tags",
          "tags sort samples, and a call trace has none; try --group" },
        { query->filters.idle, "--idle", no_waits },
        { query->filters.no_waits, "--no-waits", no_waits },
        { query->shape.addresses, "--addresses", "a call trace has methods, not addresses" },
    };
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (refusals[i].is_given)
            return FAIL(error, ERROR_USAGE, "%s does not apply here: %s", refusals[i].option,
                        refusals[i].reason);
    return true;
}

static int compare_sequences(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static bool read_sequences(struct call_filter *filter, struct texts texts, struct error *error)
{
    for (size_t i = 0; i < texts.count; i++) {
        struct value sequence = { .kind = VALUE_INT64 };
        if (!value_parse(texts.items[i], &sequence, error)) {
            error_prefix(error, "--sequence");
            return false;
        }
        ARRAY_PUSH(filter->sequences, (int64_t)sequence.bits);
    }
    ARRAY_SORT(filter->sequences, compare_sequences);
    return true;
}

bool call_filter_init(struct call_filter *filter, const struct trace *trace,
                      const struct query *query, struct error *error)
{
    *filter = (struct call_filter){
        .trace = trace,
        .query = query,
        .tidy = query->shape.my_code && query->shape.mine.count == 0 ? tidy_rules_new() : NULL,
        .tests_values = value_option_given(query) != NULL,
        .tests_parent = query->filters.parent.module.count + query->filters.parent.type.count +
                            query->filters.parent.name.count >
                        0,
    };
    for (size_t i = 0; i < CALL_MATCHER_COUNT; i++) {
        const struct texts *patterns =
            (const void *)((const char *)query + matcher_options[i].offset);
        if (!matcher_init(&filter->matchers[i], *patterns, matcher_options[i].part, error)) {
            error_prefix(error, matcher_options[i].option);
            return false;
        }
    }
    for (size_t i = 0; i < query->filters.called_from.count; i++) {
        const char *pattern = query->filters.called_from.items[i];
        filter->has_any_caller |= *pattern && pattern[strspn(pattern, "*")] == '\0';
    }
    for (uint32_t i = 0; i < trace->processes.count; i++)
        map_put(&filter->process_of_pid, (uint64_t)trace->processes.items[i].pid, i);
    filter->values = value_filters_new(query, error);
    return filter->values && read_sequences(filter, query->filters.sequences, error) &&
           owner_picker_init(&filter->owners, query->selection.processes, query->selection.threads,
                             error);
}

/* Tries every matcher in the range, so that each knows whether it ever matched. */
static bool passes(struct call_filter *filter, enum call_matcher first, enum call_matcher last,
                   const struct frame *method)
{
    bool holds = true;
    for (struct matcher *it = &filter->matchers[first]; it <= &filter->matchers[last]; it++)
        holds &= !matcher_given(it) || matcher_matches_frame(it, method);
    return holds;
}

bool call_filter_names(struct call_filter *filter, const struct frame *method)
{
    bool is_included = passes(filter, MATCH_INCLUDE, MATCH_INCLUDE, method);
    bool is_excluded = matcher_matches_frame(&filter->matchers[MATCH_EXCLUDE], method);
    return passes(filter, MATCH_MODULE, MATCH_METHOD, method) && is_included && !is_excluded;
}

bool call_frame_matches(struct matcher *matcher, struct texts patterns, const struct frame *frame)
{
    if (frame->kind == FRAME_THREAD && patterns.count > 0) {
        /* Else a pattern for the method Main would also take a thread of that name. */
        struct arena arena = { 0 };
        bool is_named = texts_contain(patterns, pattern_of_frame(&arena, frame));
        arena_free(&arena);
        if (!is_named)
            return false;
    }
    return matcher_matches_frame(matcher, frame);
}

/* True of all code unless --my-code or --mine is given. */
static bool is_mine(struct call_filter *filter, const struct frame *method)
{
    if (filter->tidy)
        return !(tidy_traits(filter->tidy, method) & TRAIT_FRAMEWORK);
    return passes(filter, MATCH_MY_MODULE, MATCH_MY_MODULE, method) ||
           passes(filter, MATCH_MY_NAME, MATCH_MY_NAME, method);
}

static uint8_t traits_of(struct call_filter *filter, uint32_t id)
{
    struct matcher *matchers = filter->matchers;
    struct frame frame = frames_get(&filter->trace->frames, id);
    uint8_t traits = 0;
    if (call_frame_matches(&matchers[MATCH_DROP], filter->query->filters.drop, &frame))
        traits |= TRAIT_DROPPED;
    if (frame.kind == FRAME_THREAD)
        return traits;
    if (call_filter_names(filter, &frame))
        traits |= TRAIT_NAMED;
    if (passes(filter, MATCH_PARENT_MODULE, MATCH_PARENT_METHOD, &frame))
        traits |= TRAIT_PARENT;
    if (matcher_matches_frame(&matchers[MATCH_CALLED_FROM], &frame))
        traits |= TRAIT_CALLER;
    if (matcher_matches_frame(&matchers[MATCH_FOLD], &frame) || !is_mine(filter, &frame))
        traits |= TRAIT_FOLDED;
    return traits;
}

void call_filter_learn(struct call_filter *filter, const struct calls *calls)
{
    ARRAY_EXTEND(filter->traits, frames_count(&filter->trace->frames));
    for (; filter->methods_learnt < calls->methods.count; filter->methods_learnt++) {
        uint32_t frame = calls->methods.items[filter->methods_learnt].frame;
        filter->traits.items[frame] = traits_of(filter, frame);
    }
    for (; filter->threads_learnt < calls->threads.count; filter->threads_learnt++) {
        uint32_t frame = calls->frame[calls->threads.items[filter->threads_learnt].call];
        filter->traits.items[frame] = traits_of(filter, frame);
    }
}

static bool is_thread_picked(struct call_filter *filter, const struct calls *calls, uint32_t call)
{
    const struct trace *trace = filter->trace;
    struct frame thread = frames_get(&trace->frames, calls->frame[call]);
    int64_t pid = calls_thread_of(calls, call)->pid;
    uint32_t process = map_get(&filter->process_of_pid, (uint64_t)pid);
    const char *process_name = process == NONE ? NULL : trace->processes.items[process].name;
    return owner_picker_picks(&filter->owners, pid, process_name, thread.id, thread.method);
}

/* A call that was not seen to end has NAN there, so it is never too early. */
static bool is_out_of_time(const struct query *query, struct call_span span)
{
    return (query->selection.start_ms.is_set && span.end_ms < query->selection.start_ms.value) ||
           (query->selection.end_ms.is_set && span.start_ms > query->selection.end_ms.value);
}

void call_filter_mark_scope(struct call_filter *filter, const struct calls *calls, uint8_t *marks,
                            uint32_t first)
{
    const struct query *query = filter->query;
    const uint8_t *traits = filter->traits.items;
    const uint32_t *parents = calls->parent, *frames = calls->frame;
    bool has_times =
        calls->span && (query->selection.start_ms.is_set || query->selection.end_ms.is_set);
    bool has_callers = query->filters.called_from.count > 0;
    uint8_t at_top = !has_callers || filter->has_any_caller ? MARK_UNDER_CALLER : 0;
    if (!has_times && !has_callers && calls->count > first &&
        query->selection.processes.count + query->selection.threads.count +
                query->filters.drop.count ==
            0) {
        memset(marks + first, MARK_IN_SCOPE | MARK_UNDER_CALLER, calls->count - first);
        return;
    }

    for (uint32_t call = first, count = calls->count; call < count; call++) {
        uint32_t parent = parents[call];
        uint8_t mark;
        if (parent == NONE)
            mark = at_top | (is_thread_picked(filter, calls, call) ? MARK_IN_SCOPE : 0);
        else
            mark = marks[parent] & (MARK_IN_SCOPE | MARK_UNDER_CALLER);
        if (has_callers && parent != NONE && traits[frames[parent]] & TRAIT_CALLER)
            mark |= MARK_UNDER_CALLER;
        if (traits[frames[call]] & TRAIT_DROPPED ||
            (has_times && is_out_of_time(query, calls->span[call])))
            mark &= (uint8_t)~MARK_IN_SCOPE;
        marks[call] = mark;
    }
}

bool call_filter_accepts(struct call_filter *filter, const struct calls *calls,
                         const uint8_t *marks, uint32_t call)
{
    const uint8_t *traits = filter->traits.items;
    return traits[calls->frame[call]] & TRAIT_NAMED && marks[call] & MARK_IN_SCOPE &&
           marks[call] & MARK_UNDER_CALLER &&
           (!filter->query->filters.unmanaged || call_is_transition(calls->kind[call])) &&
           (!filter->tests_parent || traits[calls->frame[calls->parent[call]]] & TRAIT_PARENT) &&
           (!filter->tests_values || value_filters_match(filter->values, calls, call));
}

bool call_filter_mark_matches(struct call_filter *filter, const struct calls *calls, uint8_t *marks,
                              uint32_t first, struct progress *progress, struct error *error)
{
    const uint8_t *traits = filter->traits.items;
    const uint32_t *frames = calls->frame;
    bool has_more_tests =
        filter->query->filters.unmanaged || filter->tests_parent || filter->tests_values;
    const uint8_t wanted = MARK_IN_SCOPE | MARK_UNDER_CALLER;

    for (uint32_t call = first, count = calls->count; call < count; call++) {
        if (call % CALLS_PER_UPDATE == 0 && !progress_update(progress, call, error))
            return false;
        if (traits[frames[call]] & TRAIT_NAMED && (marks[call] & wanted) == wanted &&
            (!has_more_tests || call_filter_accepts(filter, calls, marks, call)))
            marks[call] |= MARK_MATCH;
    }
    return true;
}

bool call_filter_has_sequence(const struct call_filter *filter, int64_t sequence)
{
    return filter->sequences.count == 0 ||
           bsearch(&sequence, filter->sequences.items, filter->sequences.count, sizeof sequence,
                   compare_sequences);
}

bool call_filter_finish(struct call_filter *filter, struct warnings *warnings, struct error *error)
{
    const struct calls *calls = filter->trace->calls;
    for (size_t i = 0; i < CALL_MATCHER_COUNT; i++) {
        if (!matcher_ok(&filter->matchers[i], error))
            return false;
        if (i < MATCH_MY_MODULE) /* --mine need only match in one of its two ways */
            matcher_warn_unmatched(&filter->matchers[i], matcher_options[i].option,
                                   &filter->trace->frames, warnings);
    }
    if (filter->tests_values && calls && !calls->values)
        warn(warnings, WARNING_INCOMPLETE,
             "%s matches nothing, because this trace has no values; record it with DebugTools' "
             "-Detailed",
             value_option_given(filter->query));
    return value_filters_ok(filter->values, error) &&
           owner_picker_finish(&filter->owners, warnings, error);
}

void call_filter_free(struct call_filter *filter)
{
    for (size_t i = 0; i < CALL_MATCHER_COUNT; i++)
        matcher_free(&filter->matchers[i]);
    owner_picker_free(&filter->owners);
    map_free(&filter->process_of_pid);
    if (filter->tidy)
        tidy_rules_free(filter->tidy);
    value_filters_free(filter->values);
    ARRAY_FREE(filter->sequences);
    ARRAY_FREE(filter->traits);
}
