#include "formats/chrome/spans.h"

#include "formats/stacks/open_frames.h"
#include "formats/stacks/stoppable_sort.h"

static int compare_edges(const void *left, const void *right)
{
    const struct trace_span *a = left, *b = right;
    if (a->track != b->track)
        return COMPARE(a->track, b->track);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->order, b->order);
}

/* The file's order settles ties, unless time shows that it means nothing. Then ends go first. */
static void sort_edges(struct trace_spans *spans)
{
    struct trace_span *edges = spans->edges.items;
    size_t count = spans->edges.count;
    stoppable_sort(edges, count, sizeof *edges, compare_edges, spans->progress);
    for (size_t first = 0, end; first < count; first = end) {
        bool is_shuffled = false;
        for (end = first + 1; end < count && edges[end].track == edges[first].track; end++)
            is_shuffled |= edges[end].order < edges[end - 1].order;
        if (!is_shuffled)
            continue;
        for (size_t i = first; i < end; i++) {
            if (edges[i].end == EDGE_ENDS && edges[i].frame == NONE)
                edges[i].order = 0;
        }
        stoppable_sort(edges + first, end - first, sizeof *edges, compare_edges, spans->progress);
    }
}

static int64_t latest_time(const struct trace_spans *spans)
{
    int64_t latest = INT64_MIN;
    for (size_t i = 0; i < spans->list.count; i++)
        latest = MAX(latest, spans->list.items[i].end);
    for (size_t i = 0; i < spans->edges.count; i++)
        latest = MAX(latest, spans->edges.items[i].start);
    return latest;
}

static void add_joined(struct trace_spans *spans, size_t start_edge, int64_t end)
{
    struct trace_span span = spans->edges.items[start_edge];
    span.end = end;
    ARRAY_PUSH(spans->list, span);
}

size_t spans_join_edges(struct trace_spans *spans)
{
    struct open_frames open = { 0 };
    size_t unmatched = 0, start;
    int64_t latest = latest_time(spans);
    sort_edges(spans);
    for (size_t i = 0; i < spans->edges.count && !progress_cancelled(spans->progress); i++) {
        struct trace_span edge = spans->edges.items[i];
        if (edge.end == EDGE_STARTS)
            open_frames_enter(&open, edge.frame, i);
        else if (open_frames_leave(&open, edge.frame, &start) ||
                 open_frames_leave(&open, NONE, &start))
            add_joined(spans, start, edge.start);
        else
            unmatched++;

        bool ends_track =
            i + 1 == spans->edges.count || spans->edges.items[i + 1].track != edge.track;
        for (; ends_track && open_frames_leave(&open, NONE, &start); unmatched++)
            add_joined(spans, start, latest);
    }
    open_frames_free(&open);
    ARRAY_FREE(spans->edges);
    return unmatched;
}

static int compare_spans(const void *left, const void *right)
{
    const struct trace_span *a = left, *b = right;
    if (a->track != b->track)
        return COMPARE(a->track, b->track);
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->order, b->order);
}

void spans_sort(struct trace_spans *spans)
{
    stoppable_sort(spans->list.items, spans->list.count, sizeof *spans->list.items, compare_spans,
                   spans->progress);
}

int64_t spans_earliest(const struct trace_spans *spans, int64_t limit)
{
    for (size_t i = 0; i < spans->list.count; i++)
        limit = MIN(limit, spans->list.items[i].start);
    return limit;
}

void spans_free(struct trace_spans *spans)
{
    ARRAY_FREE(spans->list);
    ARRAY_FREE(spans->edges);
    ARRAY_FREE(spans->threads);
}

/* The rest turns sorted spans into stacks, in one sweep through the time of each track. */

enum {
    /* Writers round a start and a duration apart, so nested spans can be off by this much. */
    SLACK_NS = 1001,
    /* For each span and sample. V8 records at most 255 frames, and most stacks recur. */
    MOST_STEPS = 1024,
    MOST_STACKS = 16,
    ALLOWANCE = 1000000,
};

/* A running span. The first level stands for the thread itself, and has no frame. */
struct level {
    int64_t own_end;
    int64_t end; /* no later than its caller's, so a span that crosses that is resumed there */
    uint32_t frame;
    enum span_role role;
    uint32_t script_caller; /* the innermost level up to this one that runs script, or 0 */
    uint32_t script_depth; /* how many frames of the script lie above the next level */
    uint32_t stack; /* with those frames */
    bool is_in_collection;
};

struct frame_list {
    ARRAY(uint32_t) list;
};

struct sweep {
    struct span_stacks_request request;
    struct packer packer;
    struct stacks *stacks;
    int64_t now;
    uint32_t thread;
    ARRAY(struct level) levels, resumed;
    struct frame_list script, sampled; /* outermost first: the running script's, and the next */
    size_t overlaps;
    uint64_t steps;
};

/* Charges the time up to `time` to the innermost frame. */
static void advance(struct sweep *sweep, int64_t time)
{
    uint32_t stack = ARRAY_LAST(sweep->levels).stack;
    if (time > sweep->now && stack != NONE)
        packer_add(&sweep->packer, sweep->now, time, stack, sweep->thread);
    sweep->now = MAX(sweep->now, time);
}

static void enter(struct sweep *sweep, uint32_t frame, enum span_role role, int64_t end)
{
    struct level caller = ARRAY_LAST(sweep->levels);
    struct level level = {
        .own_end = end,
        .end = MIN(end, caller.end),
        .frame = frame,
        .role = role,
        .script_caller =
            role == SPAN_RUNS_SCRIPT ? (uint32_t)sweep->levels.count : caller.script_caller,
        .script_depth = caller.script_depth,
        .stack = stacks_push(sweep->stacks, caller.stack, frame),
        .is_in_collection = role == SPAN_COLLECTS || caller.is_in_collection,
    };
    ARRAY_PUSH(sweep->levels, level);
    sweep->steps++;
}

static bool is_too_tangled(const struct sweep *sweep)
{
    const struct script_samples *scripts = sweep->request.scripts;
    uint64_t records = sweep->request.spans->list.count + (scripts ? scripts->list.count : 0);
    return sweep->steps > MOST_STEPS * records + ALLOWANCE ||
           stacks_count(sweep->stacks) > MOST_STACKS * records + ALLOWANCE;
}

/* Ends the spans that are over by `time`. Those that outlast their callers go on without them. */
static void end_spans(struct sweep *sweep, int64_t time)
{
    while (sweep->levels.count > 1 && ARRAY_LAST(sweep->levels).end <= time &&
           !is_too_tangled(sweep)) {
        int64_t end = ARRAY_LAST(sweep->levels).end;
        advance(sweep, end);
        for (; ARRAY_LAST(sweep->levels).end == end; sweep->levels.count--)
            if (ARRAY_LAST(sweep->levels).own_end > end)
                ARRAY_PUSH(sweep->resumed, ARRAY_LAST(sweep->levels));
        while (sweep->resumed.count > 0) {
            struct level level = sweep->resumed.items[--sweep->resumed.count];
            enter(sweep, level.frame, level.role, level.own_end);
        }
    }
}

static void start_span(struct sweep *sweep, const struct trace_span *span)
{
    int64_t end = span->end;
    end_spans(sweep, span->start);
    advance(sweep, span->start);
    for (; sweep->levels.count > 1; sweep->levels.count--) {
        const struct level *caller = &ARRAY_LAST(sweep->levels);
        int64_t inside = caller->own_end - span->start, outside = end - caller->own_end;
        if (span->role == SPAN_CROSSES || caller->role == SPAN_CROSSES)
            break;
        if (outside <= SLACK_NS && inside > MAX(outside, 0)) {
            end = MIN(end, caller->own_end);
            break;
        }
        sweep->overlaps += inside > SLACK_NS;
    }
    enter(sweep, sweep->request.detailed ? span->detailed_frame : span->frame, span->role, end);
}

/* Fills `sampled`, and returns how many of its first frames the running script has too. */
static uint32_t list_sampled_frames(struct sweep *sweep, const struct script_sample *sample)
{
    const struct stacks *stacks = sweep->request.scripts->stacks;
    const uint32_t *running = sweep->script.list.items;
    uint32_t running_count = ARRAY_LAST(sweep->levels).script_depth, count = 0, common = 0;
    uint32_t stack =
        sample->state == SCRIPT_RUNS || sample->state == SCRIPT_COLLECTS ? sample->stack : NONE;
    if (sample->state == SCRIPT_COLLECTS && running_count > 0)
        common = running_count - (running[running_count - 1] == stacks_get(stacks, stack).frame);
    for (uint32_t id = stack; id != NONE; id = stacks_get(stacks, id).caller)
        count++;

    sweep->sampled.list.count = 0;
    ARRAY_EXTEND(sweep->sampled.list, (size_t)common + count);
    uint32_t *sampled = sweep->sampled.list.items;
    for (uint32_t i = 0; i < common; i++)
        sampled[i] = running[i];
    for (uint32_t id = stack, at = common + count; id != NONE; id = stacks_get(stacks, id).caller)
        sampled[--at] = stacks_get(stacks, id).frame;
    while (common < MIN(running_count, sweep->sampled.list.count) &&
           sampled[common] == running[common])
        common++;
    return common;
}

/* Where no span is known to run script, the frames join those they share, or else the innermost. */
static size_t level_for_script(const struct sweep *sweep, uint32_t common)
{
    size_t index = ARRAY_LAST(sweep->levels).script_caller;
    if (index > 0)
        return index;
    while (index + 1 < sweep->levels.count &&
           (common == 0 || sweep->levels.items[index].script_depth == 0))
        index++;
    return index;
}

/* Outer levels keep those of their frames that the sample still has, and one gets the rest. */
static void place_script(struct sweep *sweep, uint32_t common)
{
    size_t caller = level_for_script(sweep, common);
    uint32_t stack = NONE, depth = 0;
    bool is_changed = false;
    for (size_t i = 0; i < sweep->levels.count; i++) {
        struct level *level = &sweep->levels.items[i];
        uint32_t wanted =
            i < caller ? MIN(level->script_depth, common) : (uint32_t)sweep->script.list.count;
        is_changed |= wanted != level->script_depth || wanted > common;
        if (is_changed) {
            if (i > 0)
                stack = stacks_push(sweep->stacks, stack, level->frame);
            for (; depth < wanted; depth++)
                stack = stacks_push(sweep->stacks, stack, sweep->script.list.items[depth]);
            level->stack = stack;
            level->script_depth = wanted;
        }
        stack = level->stack;
        depth = wanted;
    }
}

static void take_sample(struct sweep *sweep, const struct script_sample *sample)
{
    end_spans(sweep, sample->time);
    advance(sweep, sample->time);
    /* The spans of a collection already say all that the sample does. */
    if (sample->state == SCRIPT_COLLECTS && ARRAY_LAST(sweep->levels).is_in_collection)
        return;
    uint32_t common = list_sampled_frames(sweep, sample);
    struct frame_list before = sweep->script;
    sweep->script = sweep->sampled;
    sweep->sampled = before;
    place_script(sweep, common);
    sweep->steps += sweep->levels.count + sweep->script.list.count;
}

static void start_track(struct sweep *sweep, uint32_t track)
{
    const struct trace_spans *spans = sweep->request.spans;
    sweep->levels.count = 0;
    ARRAY_PUSH(sweep->levels, (struct level){ INT64_MAX, INT64_MAX, .frame = NONE, .stack = NONE });
    sweep->thread = spans->threads.count > 0 ? spans->threads.items[track] : track;
    sweep->now = -TRACE_TIME_LIMIT;
}

static bool comes_first(const struct trace_span *span, const struct script_sample *sample)
{
    return span->track != sample->thread ? span->track < sample->thread
                                         : span->start <= sample->time;
}

static void sweep_tracks(struct sweep *sweep)
{
    const struct trace_spans *spans = sweep->request.spans;
    const struct script_samples *scripts = sweep->request.scripts;
    size_t next_span = 0, next_sample = 0, sample_count = scripts ? scripts->list.count : 0;
    uint32_t track = NONE;
    while ((next_span < spans->list.count || next_sample < sample_count) &&
           !progress_cancelled(spans->progress) && !is_too_tangled(sweep)) {
        bool is_span =
            next_sample == sample_count ||
            (next_span < spans->list.count &&
             comes_first(&spans->list.items[next_span], &scripts->list.items[next_sample]));
        uint32_t next_track =
            is_span ? spans->list.items[next_span].track : scripts->list.items[next_sample].thread;
        if (next_track != track) {
            end_spans(sweep, TRACE_TIME_LIMIT);
            start_track(sweep, track = next_track);
        }
        if (is_span)
            start_span(sweep, &spans->list.items[next_span++]);
        else
            take_sample(sweep, &scripts->list.items[next_sample++]);
    }
    end_spans(sweep, TRACE_TIME_LIMIT);
}

struct span_stacks_outcome span_stacks_add(struct span_stacks_request request, struct packer packer)
{
    struct source *source = packer.source;
    struct sweep sweep = { .request = request, .packer = packer, .stacks = &source->stacks };
    sweep_tracks(&sweep);
    ARRAY_FREE(sweep.levels);
    ARRAY_FREE(sweep.resumed);
    ARRAY_FREE(sweep.script.list);
    ARRAY_FREE(sweep.sampled.list);
    stacks_seal(&source->stacks);
    source->has_times = source->is_time_metric = true;
    return (struct span_stacks_outcome){ sweep.overlaps, is_too_tangled(&sweep) };
}
