#include "query/calls/filter.h"

#include "query/calls/value_filter.h"
#include "query/tidy.h"

enum { CALLS_PER_UPDATE = 16 * 1024 };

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
    };
    if (!frame_filter_init(&filter->frames, query, DIALECT_CALLS, error))
        return false;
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

static uint8_t mask_of(struct call_filter *filter, uint32_t id)
{
    struct frame frame = frames_get(&filter->trace->frames, id);
    if (frame.kind == FRAME_THREAD)
        return (uint8_t)frame_filter_mask(&filter->frames, MASK_DROPPED, &frame, NULL);

    unsigned mask = frame_filter_mask(&filter->frames, MASK_ALL, &frame, NULL);
    if (filter->tidy ? tidy_traits(filter->tidy, &frame) & TRAIT_FRAMEWORK
                     : filter->frames.given & ~mask & MASK_MINE)
        mask |= MASK_FOLDED;
    /* --exclude leaves out a call, and not its callees as --drop does. */
    return (uint8_t)(mask & MASK_EXCLUDED ? mask & ~(unsigned)MASK_INCLUDED : mask);
}

void call_filter_learn(struct call_filter *filter, const struct calls *calls)
{
    ARRAY_EXTEND(filter->masks, frames_count(&filter->trace->frames));
    for (size_t i = 0; i < calls->methods.count; i++) {
        uint32_t frame = calls->methods.items[i].frame;
        filter->masks.items[frame] = mask_of(filter, frame);
    }
    for (size_t i = 0; i < calls->threads.count; i++) {
        uint32_t frame = calls->frame[calls->threads.items[i].call];
        filter->masks.items[frame] = mask_of(filter, frame);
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

/* A call that was not seen to end has NAN as its end, so it never ends before the range. */
static bool is_out_of_time(const struct query *query, struct call_span span)
{
    return (query->selection.start_ms.is_set && span.end_ms < query->selection.start_ms.value) ||
           (query->selection.end_ms.is_set && span.start_ms > query->selection.end_ms.value);
}

void call_filter_mark_scope(struct call_filter *filter, const struct calls *calls, uint8_t *marks)
{
    const struct query *query = filter->query;
    const uint8_t *masks = filter->masks.items;
    const uint32_t *parents = calls->parent, *frames = calls->frame;
    bool has_times =
        calls->span && (query->selection.start_ms.is_set || query->selection.end_ms.is_set);
    bool has_callers = query->filters.called_from.count > 0;
    uint8_t at_top = !has_callers || filter->has_any_caller ? MARK_UNDER_CALLER : 0;
    if (!has_times && !has_callers &&
        query->selection.processes.count + query->selection.threads.count +
                query->filters.drop.count ==
            0) {
        memset(marks, MARK_IN_SCOPE | MARK_UNDER_CALLER, calls->count);
        return;
    }

    for (uint32_t call = 0, count = calls->count; call < count; call++) {
        uint32_t parent = parents[call];
        uint8_t mark;
        if (parent == NONE)
            mark = at_top | (is_thread_picked(filter, calls, call) ? MARK_IN_SCOPE : 0);
        else
            mark = marks[parent] & (MARK_IN_SCOPE | MARK_UNDER_CALLER);
        if (has_callers && parent != NONE && masks[frames[parent]] & MASK_CALLER)
            mark |= MARK_UNDER_CALLER;
        if (masks[frames[call]] & MASK_DROPPED ||
            (has_times && is_out_of_time(query, calls->span[call])))
            mark &= (uint8_t)~MARK_IN_SCOPE;
        marks[call] = mark;
    }
}

/* Makes the tests that go beyond the marks and the mask of the call itself. */
static bool passes_more_tests(struct call_filter *filter, const struct calls *calls, uint32_t call)
{
    const uint8_t *masks = filter->masks.items;
    return (!filter->query->filters.unmanaged || call_is_transition(calls->kind[call])) &&
           (!(filter->frames.given & MASK_PARENT) ||
            masks[calls->frame[calls->parent[call]]] & MASK_PARENT) &&
           (!filter->tests_values || value_filters_match(filter->values, calls, call));
}

bool call_filter_mark_matches(struct call_filter *filter, const struct calls *calls, uint8_t *marks,
                              struct progress *progress, struct error *error)
{
    const uint8_t *masks = filter->masks.items;
    const uint32_t *frames = calls->frame;
    bool has_more_tests = filter->query->filters.unmanaged || filter->frames.given & MASK_PARENT ||
                          filter->tests_values;
    const uint8_t wanted = MARK_IN_SCOPE | MARK_UNDER_CALLER;

    for (uint32_t call = 0, count = calls->count; call < count; call++) {
        if (call % CALLS_PER_UPDATE == 0 && !progress_update(progress, call, error))
            return false;
        if (masks[frames[call]] & MASK_INCLUDED && (marks[call] & wanted) == wanted &&
            (!has_more_tests || passes_more_tests(filter, calls, call)))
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
    if (!frame_filter_finish(&filter->frames, &filter->trace->frames, warnings, error))
        return false;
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
    frame_filter_free(&filter->frames);
    owner_picker_free(&filter->owners);
    map_free(&filter->process_of_pid);
    tidy_rules_free(filter->tidy);
    value_filters_free(filter->values);
    ARRAY_FREE(filter->sequences);
    ARRAY_FREE(filter->masks);
}
