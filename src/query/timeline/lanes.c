/* Makes the lanes of threads, from samples or from calls, under the query's filters. */
#include "analysis/recording.h"
#include "analysis/source_plan.h"
#include "os/pages.h"
#include "query/calls/call_query.h"
#include "query/calls/select.h"
#include "query/collections.h"
#include "query/diff/measure.h"
#include "query/filter/operation_filter.h"
#include "query/filter/region_filter.h"
#include "query/operations.h"
#include "query/samples/memo.h"
#include "query/samples/sample_query.h"
#include "query/threads/tracks.h"
#include "query/timeline/timeline.h"

#include <math.h>

enum { GAPS_MEASURED = 4096, STEPS_PER_UPDATE = 1 << 16 };

/* A sampler's clock wavers. A gap below this share of its interval is no missed sample. */
#define JITTER 0.75

struct making {
    struct timeline *timeline;
    struct document *document;
    struct query query;
    struct span bounds; /* slices are cut to these */
    struct progress *progress;
    struct error *error;
    bool is_view;
};

static void add_lane(struct timeline *timeline, int64_t pid, int64_t tid, const char *process,
                     const char *name)
{
    ARRAY_PUSH(timeline->lanes,
               (struct time_lane){ LANE_THREAD, pid, tid, arena_text(&timeline->arena, process),
                                   .name = arena_text(&timeline->arena, name) });
}

static void drop_empty_lane(struct timeline *timeline)
{
    timeline->lanes.count -= ARRAY_LAST(timeline->lanes).first == ARRAY_LAST(timeline->lanes).end;
}

static void add_bounded(struct making *making, struct span span, uint32_t node, unsigned reason)
{
    struct span part = { MAX(span.start_ms, making->bounds.start_ms),
                         MIN(span.stop_ms, making->bounds.stop_ms) };

    if (part.start_ms < part.stop_ms ||
        (part.start_ms == part.stop_ms && span.start_ms == span.stop_ms))
        timeline_add_slice(making->timeline, part, node, reason);
}

/* How long the samples of a source last. */
struct pace {
    bool has_lengths; /* their weights say */
    bool is_periodic;
    double interval_ms; /* for those without lengths; 0 if they are moments */
};

static int compare_gaps(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

/* A thread that seldom runs has long gaps, so the lower quartile is nearer than the median. */
static double usual_gap(const struct tracks *tracks)
{
    const struct stretch *all = tracks->stretches.items;
    ARRAY(double) gaps = { 0 };

    for (size_t t = 0; t < tracks->list.count; t++)
        for (size_t i = tracks->list.items[t].first + 1; i < tracks->list.items[t].end;
             i += tracks->stretches.count / GAPS_MEASURED + 1)
            if (all[i].start_ms > all[i - 1].start_ms)
                ARRAY_PUSH(gaps, all[i].start_ms - all[i - 1].start_ms);
    ARRAY_SORT(gaps, compare_gaps);
    double gap = gaps.count ? gaps.items[gaps.count / 4] : 0;
    ARRAY_FREE(gaps);
    return gap;
}

static struct pace pace_of(const struct tracks *tracks)
{
    struct measure measure = measure_of(tracks->trace, tracks->source->name);
    bool is_clock = measure.kind != MEASURE_EVENT || bytes_contain(measure.event, "cycles");

    if (tracks->is_in_ms || tracks->has_waits)
        return (struct pace){ true, .is_periodic = measure.kind == MEASURE_CPU_TIME };
    return (struct pace){ false, is_clock, is_clock ? usual_gap(tracks) : 0 };
}

/* A sample ends where the thread's next one begins, if not before. */
static struct span span_of(struct pace pace, const struct stretch *stretch, double next_ms)
{
    double length = pace.has_lengths ? MAX(stretch->length, 0) : pace.interval_ms;
    double end_ms = stretch->start_ms + length;
    bool reaches = next_ms - end_ms < (pace.is_periodic ? JITTER * length : 0);

    return (struct span){ stretch->start_ms, reaches ? next_ms : end_ms };
}

struct sampled {
    struct tracks tracks;
    struct pace pace;
    uint32_t *node_of; /* by slot; NONE for a stack that the query leaves out */
    struct region_filter *regions; /* or NULL */
};

static void add_track(struct making *making, const struct sampled *sampled,
                      const struct track *track)
{
    const struct tracks *tracks = &sampled->tracks;

    add_lane(making->timeline, track->pid, track->tid, track->process,
             *track->name || !track->is_in_pool ? track->name : "ThreadPool");
    for (size_t i = track->first; i < track->end; i++) {
        const struct stretch *stretch = &tracks->stretches.items[i];
        uint32_t node = sampled->node_of[stretch->slot];
        if (node == NONE || stretch->share == 0)
            continue;
        unsigned reason = stretch_site(tracks, stretch)->reason;
        struct span part, rest = span_of(sampled->pace, stretch,
                                         i + 1 < track->end ? stretch[1].start_ms : INFINITY);
        if (stretch->share == 1 || !sampled->regions) {
            add_bounded(making, rest, node, reason);
            continue;
        }
        for (; region_filter_first_part(sampled->regions, track->tid, rest, &part);
             rest.start_ms = part.stop_ms)
            add_bounded(making, part, node, reason);
    }
    drop_empty_lane(making->timeline);
}

/* The tree's own pipeline says what each stack looks like, and whether it stays. */
static bool shape_stacks(struct making *making, struct sampled *sampled)
{
    struct timeline *timeline = making->timeline;
    struct result *result = allocate(1, sizeof *result);
    bool ok = sampled_query_run(making->document, sampled->tracks.source, &making->query,
                                &(struct result_extras){ .node_of_slot = &sampled->node_of },
                                result, making->progress, making->error);

    warnings_add_all(&timeline->warnings, &result->warnings);
    if (ok) {
        timeline_take_tree(timeline, &result->tree);
        timeline->extent = (struct span){ result->first_ms, result->last_ms };
    }
    result_free(result);
    return ok && (!query_has_spans(&making->query.selection) ||
                  (sampled->regions =
                       region_filter_new(making->document, &making->query, &timeline->warnings,
                                         making->progress, making->error)));
}

static bool add_samples(struct making *making, enum track_use use)
{
    struct timeline *timeline = making->timeline;
    struct sampled sampled = { 0 };
    const struct tracks *tracks = &sampled.tracks;
    bool ok = tracks_init(&sampled.tracks, making->document, &making->query, use, making->progress,
                          making->error) &&
              shape_stacks(making, &sampled);

    if (ok) {
        sampled.pace = pace_of(tracks);
        timeline->source = arena_text(&timeline->arena, tracks->source->name);
        timeline->has_waits = tracks->has_waits;
        timeline->has_moments = !sampled.pace.has_lengths && sampled.pace.interval_ms == 0;
        if (making->is_view)
            pages_return_freed();
        ARRAY_RESERVE(timeline->slices, timeline->slices.count + tracks->stretches.count);
        progress_begin(making->progress, "laying out the lanes", tracks->list.count);
    }
    for (size_t i = 0; ok && i < tracks->list.count; i++) {
        const struct track *track = &tracks->list.items[i];
        add_track(making, &sampled, track);
        /* The slices take as much memory as the stretches that they replace. */
        if (track->end > track->first)
            pages_discard(&tracks->stretches.items[track->first],
                          (track->end - track->first) * sizeof(struct stretch));
        ok = progress_update(making->progress, i, making->error);
    }
    region_filter_free(sampled.regions);
    free(sampled.node_of);
    tracks_free(&sampled.tracks);
    return ok;
}

struct open_call {
    uint32_t node;
    double end_ms;
    bool has_slice;
};

/* A walk through one thread's calls. Each has the time that its callees leave. */
struct call_walk {
    ARRAY(struct open_call) open;
    double now_ms;
};

/* A call that took no time still gets a slice, so that it has a row. */
static void run_until(struct making *making, struct call_walk *walk, double time_ms, bool returns)
{
    struct open_call *call = &ARRAY_LAST(walk->open);

    if (walk->open.count > 1 && (time_ms > walk->now_ms || (returns && !call->has_slice)))
        add_bounded(making, (struct span){ walk->now_ms, time_ms }, call->node, WAIT_NONE);
    call->has_slice = true;
    walk->now_ms = time_ms;
    walk->open.count -= returns;
}

/* A call that was not seen to end lasts as long as its caller. */
static bool add_thread_of_calls(struct making *making, uint32_t root)
{
    const struct tree *tree = &making->timeline->tree;
    const struct calls *calls = making->document->trace.calls;
    struct call_walk walk = { 0 };
    bool ok = true;

    ARRAY_PUSH(walk.open, (struct open_call){ root, making->timeline->extent.stop_ms, true });
    for (uint32_t node = root + 1; ok && node < tree->end[root]; node++) {
        struct call_span span = calls->span[tree->call[node]];
        while (ARRAY_LAST(walk.open).node != tree->parent[node])
            run_until(making, &walk, ARRAY_LAST(walk.open).end_ms, true);
        double limit_ms = ARRAY_LAST(walk.open).end_ms;
        run_until(making, &walk, fmin(fmax(span.start_ms, walk.now_ms), limit_ms), false);
        ARRAY_PUSH(walk.open, (struct open_call){
                                  node, fmax(fmin(span.end_ms, limit_ms), walk.now_ms), false });
        ok = node % STEPS_PER_UPDATE != 0 || progress_update(making->progress, node, making->error);
    }
    while (walk.open.count > 1)
        run_until(making, &walk, ARRAY_LAST(walk.open).end_ms, true);
    ARRAY_FREE(walk.open);
    return ok;
}

static const char *name_of_process(const struct trace *trace, int64_t pid)
{
    for (size_t i = 0; i < trace->processes.count; i++)
        if (trace->processes.items[i].pid == pid)
            return trace->processes.items[i].name;
    return "";
}

/* Calls that are merged, or torn from their threads, would have no place in time. */
static struct query with_single_calls(struct query query, struct warnings *warnings)
{
    if (query_merges_calls(&query) || query_folds_calls(&query) || query.shape.focus.count)
        warn(
            warnings, WARNING_PLAIN,
            "the timeline shows single calls on their threads, so it does not group, fold or zoom");
    query.filters.inc_pats = query.filters.exc_pats = (struct texts){ 0 };
    query.filters.through = query.filters.through.count ? query.filters.through : query.shape.focus;
    query.shape = (struct query_shape){ .arguments = query.shape.arguments };
    return query;
}

static bool add_calls(struct making *making)
{
    struct timeline *timeline = making->timeline;
    const struct trace *trace = &making->document->trace;
    const struct tree *tree = &timeline->tree;
    struct query query = with_single_calls(making->query, &timeline->warnings);
    struct result *result =
        query_run(making->document, &query, NULL, making->progress, making->error);
    bool ok = true;

    if (!result)
        return false;
    warnings_add_all(&timeline->warnings, &result->warnings);
    timeline_take_tree(timeline, &result->tree);
    result_free(result);
    timeline->source = "calls";
    timeline->extent.stop_ms = trace->duration_ms;
    progress_begin(making->progress, "laying out the lanes", tree->count);
    for (uint32_t root = 1; ok && root < tree->count; root = tree->end[root]) {
        const struct call_thread *thread = calls_thread_of(trace->calls, tree->call[root]);
        add_lane(timeline, thread->pid, thread->tid, name_of_process(trace, thread->pid),
                 timeline_frame(timeline, root).method);
        ok = add_thread_of_calls(making, root);
        drop_empty_lane(timeline);
    }
    return ok;
}

/* Unless the user has chosen a source, thread time says most: it has the waits too. */
static enum track_use choose_source(struct making *making)
{
    struct source_choice *choice = &making->query.selection.source;
    const struct document *document = making->document;

    if (!document->recording || !tracks_exist(document, TRACKS_FOR_RUNNING) ||
        (source_choice_name(choice) && !query_wants_operation_time(document, &making->query)))
        return TRACKS_OF_QUERY;
    choice->name = tracks_source_name(document, TRACKS_FOR_RUNNING);
    return choice->name ? TRACKS_OF_QUERY : TRACKS_FOR_RUNNING;
}

static int busiest_first(const void *left, const void *right)
{
    const struct time_lane *a = left, *b = right;

    if (a->kind != b->kind || a->running_ms != b->running_ms)
        return a->kind != b->kind ? COMPARE(a->kind, b->kind)
                                  : COMPARE(b->running_ms, a->running_ms);
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->first, b->first);
}

static void conclude(struct timeline *timeline, const struct document *document,
                     const struct query_selection *selection)
{
    struct span *extent = &timeline->extent;

    timeline_index(timeline);
    extent->start_ms = document->events ? 0 : extent->start_ms;
    extent->stop_ms = fmax(extent->stop_ms, document->trace.duration_ms);
    for (size_t i = 0; i < timeline->slices.count; i++)
        extent->stop_ms = MAX(extent->stop_ms, timeline->slices.items[i].end_ms);
    timeline->range = *extent;
    if (selection->start_ms.is_set)
        timeline->range.start_ms = fmax(selection->start_ms.value, extent->start_ms);
    if (selection->end_ms.is_set)
        timeline->range.stop_ms = fmin(selection->end_ms.value, extent->stop_ms);
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        struct time_lane *lane = &timeline->lanes.items[i];
        struct cover cover = timeline_cover(timeline, lane, timeline->range);
        lane->running_ms = cover.running_ms;
        lane->weight = timeline->has_moments ? (double)(cover.end - cover.first) : cover.waiting_ms;
    }
    ARRAY_SORT(timeline->lanes, busiest_first);
}

static bool find_own_code(struct making *making)
{
    const struct frames *frames = &making->timeline->tree.frames;
    struct own_code *own = own_code_new(frames, NULL, &making->query, making->error);

    if (!own)
        return false;
    making->timeline->is_own = allocate(frames_count(frames), sizeof(bool));
    for (uint32_t id = 0; id < frames_count(frames); id++)
        making->timeline->is_own[id] = own_code_has(own, id);
    own_code_free(own);
    return true;
}

const char *timeline_missing_reason(const struct document *document, const struct query *query)
{
    if (call_query_applies(document, query))
        return document->trace.calls && document->trace.calls->span
                   ? NULL
                   : "An exported call trace has the order of its calls but not their times, which "
                     "only the profiler's own ETL has.";

    const struct source *source =
        document->events
            ? NULL
            : trace_find_source(&document->trace,
                                document_source_name(document, &query->selection.source));
    return source && !source->has_times
               ? "The file has the weights of these stacks, but not when each was taken."
               : NULL;
}

bool timeline_make(struct timeline *timeline, struct document *document, const struct query *query,
                   bool is_view, struct progress *progress, struct error *error)
{
    struct making making = { timeline, document, *query, { -INFINITY, INFINITY },
                             progress, error,    is_view };
    struct query_selection *selection = &making.query.selection;
    bool has_calls = call_query_applies(document, query);
    enum track_use use = has_calls ? TRACKS_OF_QUERY : choose_source(&making);

    if (timeline_missing_reason(document, query))
        return true;
    /* The lanes need the room more than the next query needs a memo. */
    memo_drop_others(document, NULL);
    making.query.shape.invert = false;
    making.query.shape.unique = UNIQUE_OFF;
    if (is_view)
        selection->start_ms.is_set = selection->end_ms.is_set = false;
    if (selection->start_ms.is_set)
        making.bounds.start_ms = selection->start_ms.value;
    if (selection->end_ms.is_set)
        making.bounds.stop_ms = selection->end_ms.value;

    bool has_bands = is_view && document->events;
    struct needs needs = { { has_calls || source_choice_name(&query->selection.source)
                                 ? NULL
                                 : selection->source.name },
                           { &regions_collector, &collections_collector, &operations_collector } };
    if ((has_bands && (!document_gather(document, &needs, progress, error) ||
                       !timeline_add_bands(timeline, document, &making.query, progress, error))) ||
        !(has_calls ? add_calls(&making) : add_samples(&making, use)) ||
        (is_view && !find_own_code(&making)))
        return false;
    conclude(timeline, document, &query->selection);
    return true;
}
