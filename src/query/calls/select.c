#include "query/calls/select.h"

#include "query/calls/call_query.h"
#include "query/tidy.h"

/* The first functions find what can be told of a call from itself and its callers. */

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
        { query->selection.operations.count > 0, "--operation",
          "operations choose samples, and a call trace has none; try --called-from" },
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

static bool read_sequences(struct call_selection *selection, struct texts texts,
                           struct error *error)
{
    for (size_t i = 0; i < texts.count; i++) {
        struct value sequence = { .kind = VALUE_INT64 };
        if (!value_parse(texts.items[i], &sequence, error)) {
            error_prefix(error, "--sequence");
            return false;
        }
        ARRAY_PUSH(selection->sequences, (int64_t)sequence.bits);
    }
    ARRAY_SORT(selection->sequences, compare_sequences);
    return true;
}

static bool compile_filters(struct call_selection *selection, struct error *error)
{
    const struct trace *trace = selection->trace;
    const struct query *query = selection->query;

    if (query->shape.my_code && query->shape.mine.count == 0)
        selection->tidy = tidy_rules_new();
    selection->tests_values = value_option_given(query) != NULL;
    if (!frame_filter_init(&selection->frames, query, DIALECT_CALLS, error))
        return false;
    for (size_t i = 0; i < query->filters.called_from.count; i++) {
        const char *pattern = query->filters.called_from.items[i];
        selection->has_any_caller |= *pattern && pattern[strspn(pattern, "*")] == '\0';
    }
    for (uint32_t i = 0; i < trace->processes.count; i++)
        map_put(&selection->process_of_pid, (uint64_t)trace->processes.items[i].pid, i);
    selection->values = value_filters_new(query, error);
    return selection->values && read_sequences(selection, query->filters.sequences, error) &&
           owner_picker_init(&selection->owners, query->selection.processes,
                             query->selection.threads, error);
}

static uint8_t mask_of(struct call_selection *selection, uint32_t id)
{
    struct frame frame = frames_get(&selection->trace->frames, id);
    if (frame.kind == FRAME_THREAD)
        return (uint8_t)frame_filter_mask(&selection->frames, MASK_DROPPED, &frame, NULL);

    unsigned mask = frame_filter_mask(&selection->frames, MASK_ALL, &frame, NULL);
    if (selection->tidy ? tidy_traits(selection->tidy, &frame) & TRAIT_FRAMEWORK
                        : selection->frames.given & ~mask & MASK_MINE)
        mask |= MASK_FOLDED;
    /* --exclude leaves out a call, and not its callees as --drop does. */
    return (uint8_t)(mask & MASK_EXCLUDED ? mask & ~(unsigned)MASK_INCLUDED : mask);
}

/* Fills in the masks of the methods and threads. */
static void learn_masks(struct call_selection *selection)
{
    const struct calls *calls = selection->calls;
    ARRAY_EXTEND(selection->masks, frames_count(&selection->trace->frames));
    bool are_alike = selection->frames.rules.count == 0 && !selection->tidy;
    for (size_t i = 0; i < calls->methods.count; i++) {
        uint32_t frame = calls->methods.items[i].frame;
        selection->masks.items[frame] = are_alike && i > 0
                                            ? selection->masks.items[calls->methods.items[0].frame]
                                            : mask_of(selection, frame);
    }
    for (size_t i = 0; i < calls->threads.count; i++) {
        uint32_t frame = calls->frame[calls->threads.items[i].call];
        selection->masks.items[frame] = mask_of(selection, frame);
    }
}

static bool is_thread_picked(struct call_selection *selection, const struct calls *calls,
                             uint32_t call)
{
    const struct trace *trace = selection->trace;
    struct frame thread = frames_get(&trace->frames, calls->frame[call]);
    int64_t pid = calls_thread_of(calls, call)->pid;
    uint32_t process = map_get(&selection->process_of_pid, (uint64_t)pid);
    const char *process_name = process == NONE ? NULL : trace->processes.items[process].name;
    return owner_picker_picks(&selection->owners, pid, process_name, thread.id, thread.method);
}

/* A call that was not seen to end has NAN as its end, so it never ends before the range. */
static bool is_out_of_time(const struct query *query, struct call_span span)
{
    return (query->selection.start_ms.is_set && span.end_ms < query->selection.start_ms.value) ||
           (query->selection.end_ms.is_set && span.start_ms > query->selection.end_ms.value);
}

static void mark_scope(struct call_selection *selection)
{
    const struct calls *calls = selection->calls;
    uint8_t *marks = selection->marks;
    const struct query *query = selection->query;
    const uint8_t *masks = selection->masks.items;
    const uint32_t *parents = calls->parent, *frames = calls->frame;
    bool has_times =
        calls->span && (query->selection.start_ms.is_set || query->selection.end_ms.is_set);
    bool has_callers = query->filters.called_from.count > 0;
    uint8_t at_top = !has_callers || selection->has_any_caller ? MARK_UNDER_CALLER : 0;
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
            mark = at_top | (is_thread_picked(selection, calls, call) ? MARK_IN_SCOPE : 0);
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
static bool passes_more_tests(struct call_selection *selection, const struct calls *calls,
                              uint32_t call)
{
    const uint8_t *masks = selection->masks.items;
    return (!selection->query->filters.unmanaged || call_is_transition(calls->kind[call])) &&
           (!(selection->frames.given & MASK_PARENT) ||
            masks[calls->frame[calls->parent[call]]] & MASK_PARENT) &&
           (!selection->tests_values || value_filters_match(selection->values, calls, call));
}

static bool mark_matches(struct call_selection *selection, struct progress *progress,
                         struct error *error)
{
    const struct calls *calls = selection->calls;
    uint8_t *marks = selection->marks;
    const uint8_t *masks = selection->masks.items;
    const uint32_t *frames = calls->frame;
    bool has_more_tests = selection->query->filters.unmanaged ||
                          selection->frames.given & MASK_PARENT || selection->tests_values;
    const uint8_t wanted = MARK_IN_SCOPE | MARK_UNDER_CALLER;

    for (uint32_t call = 0, count = calls->count; call < count; call++) {
        if (call % CALLS_PER_UPDATE == 0 && !progress_update(progress, call, error))
            return false;
        if (masks[frames[call]] & MASK_INCLUDED && (marks[call] & wanted) == wanted &&
            (!has_more_tests || passes_more_tests(selection, calls, call)))
            marks[call] |= MARK_MATCH;
    }
    return true;
}

/* Returns whether --sequence names this number. */
static bool has_sequence(const struct call_selection *selection, int64_t sequence)
{
    return bsearch(&sequence, selection->sequences.items, selection->sequences.count,
                   sizeof sequence, compare_sequences);
}

/* Fails if a pattern hit a limit, and warns of what matched nothing. */
static bool finish_filters(struct call_selection *selection, struct warnings *warnings,
                           struct error *error)
{
    if (!frame_filter_finish(&selection->frames, &selection->trace->frames, warnings, error))
        return false;
    if (selection->tests_values && !selection->calls->values)
        warn(warnings, WARNING_INCOMPLETE,
             "%s matches nothing, because this trace has no values; record it with DebugTools' "
             "-Detailed",
             value_option_given(selection->query));
    return value_filters_ok(selection->values, error) &&
           owner_picker_finish(&selection->owners, warnings, error);
}

/* The next functions pass marks along the tree. */

static void clear_marks(struct call_selection *selection, uint8_t bits)
{
    uint8_t *marks = selection->marks;
    for (uint32_t call = 0, count = selection->calls->count; call < count; call++)
        marks[call] &= (uint8_t)~bits;
}

static void spread_to_callers(struct call_selection *selection, uint8_t bit)
{
    uint8_t *marks = selection->marks;
    const uint32_t *parent = selection->calls->parent;
    for (uint32_t call = selection->calls->count; call-- > 0;)
        if (marks[call] & bit && parent[call] != NONE)
            marks[parent[call]] |= bit;
}

static void spread_to_callees(struct call_selection *selection, uint8_t bit)
{
    uint8_t *marks = selection->marks;
    const uint32_t *parent = selection->calls->parent;
    for (uint32_t call = 0, count = selection->calls->count; call < count; call++)
        if (parent[call] != NONE)
            marks[call] |= marks[parent[call]] & bit;
}

/* Gives `bit` to the calls that have all of `wanted`, and takes it from the others. */
static void mark_where(struct call_selection *selection, uint8_t bit, uint8_t wanted)
{
    uint8_t *marks = selection->marks;
    for (uint32_t call = 0, count = selection->calls->count; call < count; call++)
        marks[call] =
            (uint8_t)((marks[call] & ~bit) | ((marks[call] & wanted) == wanted ? bit : 0));
}

/* Narrows the scope to the calls of a method that matches, with everything below them. */
static void narrow_to(struct call_selection *selection, struct frame_rule *step)
{
    enum { UNKNOWN, NO, YES };
    const struct calls *calls = selection->calls;
    const struct frames *frames = &selection->trace->frames;
    uint8_t *answers = allocate(frames_count(frames), 1);

    for (uint32_t call = 0; call < calls->count; call++) {
        uint8_t *answer = &answers[calls->frame[call]];
        if (*answer == UNKNOWN) {
            struct frame frame = frames_get(frames, calls->frame[call]);
            *answer = frame_rule_matches(step, &frame, NULL) ? YES : NO;
        }
        if (*answer == YES && selection->marks[call] & MARK_SPARE_TOO)
            selection->marks[call] |= MARK_SPARE;
    }
    free(answers);
    spread_to_callees(selection, MARK_SPARE);
    mark_where(selection, MARK_IN_SCOPE, MARK_IN_SCOPE | MARK_SPARE);
    clear_marks(selection, MARK_SPARE);
}

/*
 * MARK_SPARE_TOO tells narrow_to() where it may look for its method: a --through anywhere in the
 * scope that the first one found, and a --focus only within the one before it.
 */
static bool narrow_scope(struct call_selection *selection, struct progress *progress,
                         struct error *error)
{
    struct frame_filter *filter = &selection->frames;

    for (size_t i = 0; i < filter->steps.count; i++) {
        if (!progress_update(progress, 0, error))
            return false;
        if (i == 0 || i >= filter->first_focus)
            mark_where(selection, MARK_SPARE_TOO, MARK_IN_SCOPE);
        narrow_to(selection, &filter->steps.items[i]);
        if (i + 1 == filter->first_focus)
            spread_to_callers(selection, MARK_IN_SCOPE);
    }
    if (filter->steps.count > 0)
        clear_marks(selection, MARK_SPARE_TOO);
    return true;
}

/* The first match of a method has the lowest sequence, whatever its thread. */
static void target_first_matches(struct call_selection *selection)
{
    const struct calls *calls = selection->calls;
    uint32_t frame_count = frames_count(&selection->trace->frames);
    struct {
        int64_t sequence;
        uint32_t call; /* 0, which is a thread, until there is one */
    } *first = allocate(frame_count, sizeof *first);
    for (uint32_t call = 0; call < calls->count; call++) {
        uint32_t frame = calls->frame[call];
        if (selection->marks[call] & MARK_MATCH &&
            (first[frame].call == 0 || calls->sequence[call] < first[frame].sequence)) {
            first[frame].call = call;
            first[frame].sequence = calls->sequence[call];
        }
    }
    for (uint32_t frame = 0; frame < frame_count; frame++)
        if (first[frame].call != 0)
            selection->marks[first[frame].call] |= MARK_TARGET;
    free(first);
}

static void mark_targets(struct call_selection *selection)
{
    const struct calls *calls = selection->calls;
    if (selection->query->shape.unique == UNIQUE_FIRST)
        target_first_matches(selection);
    else
        mark_where(selection, MARK_TARGET, MARK_MATCH);
    for (uint32_t call = 0; selection->sequences.count > 0 && call < calls->count; call++)
        if (selection->marks[call] & MARK_MATCH && !has_sequence(selection, calls->sequence[call]))
            selection->marks[call] &= (uint8_t) ~(MARK_MATCH | MARK_TARGET);
}

static uint32_t count_chosen(struct call_selection *selection)
{
    const struct calls *calls = selection->calls;
    const struct query *query = selection->query;
    if (query->selection.processes.count + query->selection.threads.count == 0 &&
        !query->selection.start_ms.is_set && !query->selection.end_ms.is_set)
        return calls->count - (uint32_t)calls->threads.count;

    /* No frame has its mask yet, so none is dropped. */
    ARRAY_EXTEND(selection->masks, frames_count(&selection->trace->frames));
    mark_scope(selection);
    uint32_t chosen = 0;
    for (uint32_t call = 0; call < calls->count; call++)
        chosen += selection->marks[call] & MARK_IN_SCOPE && calls->kind[call] != CALL_THREAD;
    return chosen;
}

bool call_select(struct call_selection *selection, const struct trace *trace,
                 const struct query *query, struct warnings *warnings, struct progress *progress,
                 struct error *error)
{
    const struct calls *calls = trace->calls;
    *selection = (struct call_selection){
        .trace = trace, .calls = calls, .query = query, .marks = allocate(calls->count, 1)
    };
    if (!call_options_apply(query, calls->span != NULL, error) ||
        !compile_filters(selection, error))
        return false;

    progress_begin(progress, "filtering", calls->count);
    selection->chosen_count = count_chosen(selection);
    learn_masks(selection);
    mark_scope(selection);
    if (!narrow_scope(selection, progress, error) || !mark_matches(selection, progress, error))
        return false;
    mark_targets(selection);
    return finish_filters(selection, warnings, error);
}

/*
 * Each target nominates the nearest caller that --called-from names, and nothing is drawn but the
 * nominees and what is below them.
 */
static void cut_above_callers(struct call_selection *selection)
{
    enum { SEEKS_CALLER = MARK_SPARE, NOMINATED = MARK_SPARE_TOO };
    const struct calls *calls = selection->calls;
    uint8_t *marks = selection->marks;
    for (uint32_t call = calls->count; call-- > 0;) {
        uint32_t parent = calls->parent[call];
        if (!(marks[call] & (SEEKS_CALLER | MARK_TARGET)) || parent == NONE)
            continue;
        bool is_caller = selection->masks.items[calls->frame[call]] & MASK_CALLER;
        /* A top call can only be a target under a pattern of stars, and then stands for itself. */
        if (calls->kind[parent] == CALL_THREAD || (is_caller && marks[call] & SEEKS_CALLER))
            marks[call] |= NOMINATED;
        if (!is_caller || marks[call] & MARK_TARGET)
            marks[parent] |= SEEKS_CALLER;
    }
    spread_to_callees(selection, NOMINATED);
    mark_where(selection, MARK_DRAWN, MARK_DRAWN | NOMINATED);
    clear_marks(selection, SEEKS_CALLER | NOMINATED);
}

/* Draws all that is below the calls that have all of `wanted`. */
static void draw_descendants(struct call_selection *selection, uint8_t wanted)
{
    mark_where(selection, MARK_SPARE, wanted);
    spread_to_callees(selection, MARK_SPARE);
    for (uint32_t call = 0; call < selection->calls->count; call++)
        if (selection->marks[call] & MARK_SPARE && selection->marks[call] & MARK_IN_SCOPE)
            selection->marks[call] |= MARK_DRAWN;
    clear_marks(selection, MARK_SPARE);
}

static void draw_threads(struct call_selection *selection)
{
    const struct calls *calls = selection->calls;
    for (size_t i = 0; i < calls->threads.count; i++) {
        uint32_t thread = calls->threads.items[i].call;
        uint32_t end =
            i + 1 < calls->threads.count ? calls->threads.items[i + 1].call : calls->count;
        uint32_t call = thread + 1;
        while (call < end && !(selection->marks[call] & MARK_DRAWN))
            call++;
        selection->marks[thread] &= (uint8_t)~MARK_DRAWN;
        selection->marks[thread] |= call < end ? MARK_DRAWN : 0;
    }
}

void call_select_tree(struct call_selection *selection)
{
    const struct query *query = selection->query;
    mark_where(selection, MARK_DRAWN, MARK_MATCH);
    if (call_query_picks(query))
        spread_to_callers(selection, MARK_DRAWN);
    if (query->filters.called_from.count > 0)
        cut_above_callers(selection);
    if (query->shape.focus.count > 0)
        mark_where(selection, MARK_DRAWN, MARK_DRAWN | MARK_IN_SCOPE);
    if (query->filters.descendants)
        draw_descendants(selection, MARK_MATCH | MARK_DRAWN);
    draw_threads(selection);
}

void call_select_list(struct call_selection *selection)
{
    mark_where(selection, MARK_DRAWN, MARK_TARGET);
    if (selection->query->filters.descendants)
        draw_descendants(selection, MARK_TARGET);
}

uint32_t *call_selection_totals(const struct call_selection *selection)
{
    const uint32_t *parent = selection->calls->parent;
    uint32_t *totals = allocate(selection->calls->count, sizeof *totals);
    for (uint32_t call = selection->calls->count; call-- > 0;) {
        if (parent[call] == NONE)
            continue;
        totals[call] += selection->marks[call] & MARK_IN_SCOPE;
        totals[parent[call]] += totals[call];
    }
    return totals;
}

void call_selection_free(struct call_selection *selection)
{
    frame_filter_free(&selection->frames);
    owner_picker_free(&selection->owners);
    map_free(&selection->process_of_pid);
    tidy_rules_free(selection->tidy);
    value_filters_free(selection->values);
    ARRAY_FREE(selection->sequences);
    ARRAY_FREE(selection->masks);
    free(selection->marks);
}
