#include "query/calls/select.h"

#include "query/calls/call_query.h"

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
    const struct frames *frames = &selection->filter.trace->frames;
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
    struct frame_filter *filter = &selection->filter.frames;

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
    uint32_t frame_count = frames_count(&selection->filter.trace->frames);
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
    if (selection->filter.query->shape.unique == UNIQUE_FIRST)
        target_first_matches(selection);
    else
        mark_where(selection, MARK_TARGET, MARK_MATCH);
    for (uint32_t call = 0; selection->filter.sequences.count > 0 && call < calls->count; call++)
        if (selection->marks[call] & MARK_MATCH &&
            !call_filter_has_sequence(&selection->filter, calls->sequence[call]))
            selection->marks[call] &= (uint8_t) ~(MARK_MATCH | MARK_TARGET);
}

static uint32_t count_chosen(struct call_selection *selection)
{
    const struct calls *calls = selection->calls;
    const struct query *query = selection->filter.query;
    if (query->selection.processes.count + query->selection.threads.count == 0 &&
        !query->selection.start_ms.is_set && !query->selection.end_ms.is_set)
        return calls->count - (uint32_t)calls->threads.count;

    /* No frame has its mask yet, so none is dropped. */
    ARRAY_EXTEND(selection->filter.masks, frames_count(&selection->filter.trace->frames));
    call_filter_mark_scope(&selection->filter, calls, selection->marks);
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
    struct call_filter *filter = &selection->filter;
    *selection = (struct call_selection){ .calls = calls, .marks = allocate(calls->count, 1) };
    if (!call_options_apply(query, calls->span != NULL, error) ||
        !call_filter_init(filter, trace, query, error))
        return false;

    progress_begin(progress, "filtering", calls->count);
    selection->chosen_count = count_chosen(selection);
    call_filter_learn(filter, calls);
    call_filter_mark_scope(filter, calls, selection->marks);
    if (!narrow_scope(selection, progress, error) ||
        !call_filter_mark_matches(filter, calls, selection->marks, progress, error))
        return false;
    mark_targets(selection);
    return call_filter_finish(filter, warnings, error);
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
        bool is_caller = selection->filter.masks.items[calls->frame[call]] & MASK_CALLER;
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
    const struct query *query = selection->filter.query;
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
    if (selection->filter.query->filters.descendants)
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
    call_filter_free(&selection->filter);
    free(selection->marks);
}
