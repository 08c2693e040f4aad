#include "query/threads/tracks.h"

#include "analysis/sources/table.h"
#include "query/samples/idle.h"
#include "query/samples/reshape.h"
#include "query/samples/selection.h"

#include <math.h>

enum { SAMPLES_PER_UPDATE = 1 << 16 };

static bool has_data(const struct document *document, const struct analysis *analysis)
{
    return analysis->has_data(&document->recording->stats);
}

const char *tracks_source_name(const struct document *document, enum track_use use)
{
    if (use == TRACKS_FOR_WAKERS && has_data(document, &ready_thread_analysis))
        return ready_thread_analysis.name;
    if (has_data(document, &thread_time_analysis))
        return thread_time_analysis.name;
    if (use == TRACKS_FOR_RUNNING && has_data(document, &cpu_analysis))
        return cpu_analysis.name;
    /* An empty source of thread time says how to record one. */
    return wait_events_has_waits(&document->recording->stats) ? NULL : thread_time_analysis.name;
}

static bool has_time_kinds(const struct frames *frames)
{
    for (uint32_t id = 0; id < frames_count(frames); id++)
        if (frames_kind(frames, id) == FRAME_TIME_KIND)
            return true;
    return false;
}

bool tracks_exist(const struct document *document, enum track_use use)
{
    if (!document->recording)
        return use == TRACKS_FOR_RUNNING ? document->trace.sources.count > 0
                                         : has_time_kinds(&document->trace.frames);

    const char *name = tracks_source_name(document, use);
    return !name || has_data(document, analysis_named(name));
}

static bool choose_source(struct tracks *tracks, struct document *document,
                          const struct query *query, enum track_use use, struct progress *progress,
                          struct error *error)
{
    struct source_choice choice = query->selection.source;
    const struct collected *collected = NULL;

    if (document->recording && use != TRACKS_OF_QUERY) {
        choice = (struct source_choice){ .name = tracks_source_name(document, use) };
        if (!document_gather(document,
                             &(struct needs){ { choice.name }, { &wait_events_collector } },
                             progress, error) ||
            !document_collect(document, &wait_events_collector, &collected, progress, error))
            return false;
        tracks->events = collected->state;
        tracks->recording = document->recording;
        tracks->cores = document->events->cpu_count;
        tracks->bursts = document->recording->stats.bursts;
        tracks->scale = bursts_scale(&tracks->bursts, document->trace.duration_ms);
    }
    tracks->has_running = !collected || choice.name;
    tracks->source = tracks->has_running ? document_source(document, &choice, progress, error)
                                         : collected->source;
    return tracks->source != NULL;
}

/* The work of putting the samples in order. */
struct layout {
    struct tracks *tracks;
    struct selection wide, narrow;
    bool is_narrowed; /* else `narrow` is not in use */
    /* These hold 1 + a track, or 0. A sample without a thread goes by the frames of its stack. */
    uint32_t *by_thread, *by_slot;
};

static struct track track_of(const struct tracks *tracks, const struct sample *sample)
{
    const struct trace *trace = tracks->trace;
    struct track track = { sample->thread, NO_ID, NO_ID, "", .name = "" };

    if (sample->thread != NONE) {
        const struct thread *thread = &trace->threads.items[sample->thread];
        track.tid = thread->tid;
        track.name = thread->name;
        track.pid = pid_of_thread(trace, sample->thread);
        track.process = thread->process == NONE ? "" : trace->processes.items[thread->process].name;
        return track;
    }
    for (uint32_t slot = tracks->sites.stacks[slot_of(sample->stack)].owner_slot; slot;
         slot = caller_slot(&tracks->weighed, slot)) {
        struct frame frame = frames_get(&trace->frames, slot_frame(&tracks->weighed, slot));
        if (frame_kind_is_owner(frame.kind)) {
            *(frame.kind == FRAME_THREAD ? &track.tid : &track.pid) = frame.id;
            *(frame.kind == FRAME_THREAD ? &track.name : &track.process) = frame.method;
        }
    }
    return track;
}

static struct track *find_track(struct layout *layout, const struct sample *sample)
{
    struct tracks *tracks = layout->tracks;
    uint32_t *known =
        sample->thread != NONE
            ? &layout->by_thread[sample->thread]
            : &layout->by_slot[tracks->sites.stacks[slot_of(sample->stack)].owner_slot];

    if (!*known) {
        struct track track = track_of(tracks, sample);
        ARRAY_PUSH(tracks->list, track);
        *known = (uint32_t)tracks->list.count;
    }
    return &tracks->list.items[*known - 1];
}

static void add_stretch(struct layout *layout, const struct sample *sample, struct timed_weight all)
{
    struct tracks *tracks = layout->tracks;
    struct track *track = find_track(layout, sample);
    struct stretch stretch = { all.time_ms, all.weight, slot_of(sample->stack), 1 };
    struct timed_weight part = all;

    if (!has_mark(&tracks->weighed, stretch.slot, MARK_SAMPLED) ||
        (layout->is_narrowed && !selection_part(&layout->narrow, sample, &part)))
        stretch.share = 0;
    else if (part.weight != all.weight)
        stretch.share = (float)(part.weight / all.weight);
    track->is_in_pool |= stretch_facts(tracks, &stretch)->facts & (FACT_IN_POOL | FACT_IN_REQUEST);
    tracks->first_ms = MIN(tracks->first_ms, all.time_ms);
    tracks->last_ms = MAX(tracks->last_ms, tracks->is_in_ms ? stretch_end(&stretch) : all.time_ms);
    tracks->stretches.items[track->end++] = stretch;
}

static int earliest_first(const void *first, const void *second)
{
    const struct stretch *a = first, *b = second;

    return a->start_ms != b->start_ms ? COMPARE(a->start_ms, b->start_ms)
                                      : COMPARE(a->length, b->length);
}

/* Most sources are in time order already. */
static void sort_track(struct tracks *tracks, const struct track *track)
{
    struct stretch *stretches = tracks->stretches.items;

    for (size_t i = track->first + 1; i < track->end; i++) {
        if (stretches[i].start_ms < stretches[i - 1].start_ms) {
            sort_items(stretches + track->first, track->end - track->first, sizeof *stretches,
                       earliest_first);
            return;
        }
    }
}

/* The first round counts the stretches of each track, and the second puts them in their places. */
static bool lay_out(struct layout *layout, struct progress *progress, struct error *error)
{
    struct tracks *tracks = layout->tracks;
    const struct sample *samples = tracks->source->samples.items;
    size_t count = tracks->source->samples.count;
    struct timed_weight all;

    progress_begin(progress, "following the threads", count);
    for (size_t i = 0; i < count; i++)
        if (selection_part(&layout->wide, &samples[i], &all))
            find_track(layout, &samples[i])->end++;
    size_t total = 0;
    for (size_t i = 0; i < tracks->list.count; i++) {
        struct track *track = &tracks->list.items[i];
        track->first = total;
        total += track->end;
        track->end = track->first;
    }
    ARRAY_EXTEND(tracks->stretches, total);
    for (size_t i = 0; i < count; i++) {
        if (i % SAMPLES_PER_UPDATE == 0 && !progress_update(progress, i, error))
            return false;
        if (selection_part(&layout->wide, &samples[i], &all))
            add_stretch(layout, &samples[i], all);
    }
    for (size_t i = 0; i < tracks->list.count; i++)
        sort_track(tracks, &tracks->list.items[i]);
    return true;
}

static bool select_samples(struct layout *layout, struct document *document,
                           const struct query *query, struct progress *progress,
                           struct error *error)
{
    struct tracks *tracks = layout->tracks;
    struct query wide = *query;
    struct result span = { 0 };

    wide.selection.threads = wide.selection.regions = wide.selection.operations =
        (struct texts){ 0 };
    layout->is_narrowed = query->selection.threads.count > 0 || query_has_spans(&query->selection);
    tracks->weighed = weighed_new(&tracks->source->stacks);
    if (!selection_init(&layout->wide, document, tracks->source, &wide, &tracks->warnings, progress,
                        error) ||
        (layout->is_narrowed && !selection_init(&layout->narrow, document, tracks->source, query,
                                                &tracks->warnings, progress, error)) ||
        !selection_weigh(&layout->wide, false, &tracks->weighed, &span, progress, error))
        return false;
    weighed_sum_frames(&tracks->weighed, frames_count(&document->trace.frames));
    return true;
}

static bool judge_stacks(struct tracks *tracks, struct document *document,
                         const struct query *query, struct progress *progress, struct error *error)
{
    const struct frames *frames = &document->trace.frames;

    if (!catalog_init_named(&tracks->catalog, &tracks->naming, document, query, &tracks->weighed,
                            &tracks->warnings, progress, error) ||
        !(tracks->own = own_code_new(frames, tracks->naming, query, error)))
        return false;

    unsigned kinds = time_kinds_in(&tracks->catalog);
    tracks->has_waits = kinds != 0;
    tracks->is_sampled = kinds && !(kinds & TRAIT_BLOCKED);
    tracks->sites =
        sites_find(&tracks->weighed, &tracks->catalog, tracks->own, document, tracks->source);
    for (uint32_t slot = 0; query->filters.no_waits && slot < tracks->weighed.slots; slot++)
        if (has_mark(&tracks->weighed, slot, MARK_WAIT))
            clear_mark(&tracks->weighed, slot, MARK_SAMPLED);
    return reshape_filter(&tracks->weighed, &tracks->catalog, query, &tracks->warnings, error);
}

bool tracks_init(struct tracks *tracks, struct document *document, const struct query *query,
                 enum track_use use, struct progress *progress, struct error *error)
{
    *tracks =
        (struct tracks){ &document->trace, .first_ms = INFINITY, .last_ms = -INFINITY, .scale = 1 };
    if (!choose_source(tracks, document, query, use, progress, error))
        return false;
    tracks->is_in_ms = strcmp(tracks->source->unit, "ms") == 0;
    warnings_add_all(&tracks->warnings, &tracks->source->warnings);

    struct layout layout = {
        tracks,
        .by_thread = allocate(document->trace.threads.count, sizeof(uint32_t)),
        .by_slot = allocate((size_t)stacks_count(&tracks->source->stacks) + 1, sizeof(uint32_t)),
    };
    bool ok = select_samples(&layout, document, query, progress, error) &&
              judge_stacks(tracks, document, query, progress, error) &&
              lay_out(&layout, progress, error);
    if (tracks->stretches.count == 0)
        tracks->first_ms = tracks->last_ms = 0;
    selection_free(&layout.wide);
    selection_free(&layout.narrow);
    free(layout.by_thread);
    free(layout.by_slot);
    return ok;
}

void tracks_free(struct tracks *tracks)
{
    ARRAY_FREE(tracks->list);
    ARRAY_FREE(tracks->stretches);
    sites_free(&tracks->sites);
    own_code_free(tracks->own);
    catalog_free(&tracks->catalog);
    naming_free(tracks->naming);
    weighed_free(&tracks->weighed);
    warnings_free(&tracks->warnings);
}

struct frame tracks_frame(const struct tracks *tracks, uint32_t frame)
{
    return frame == NONE ? (struct frame){ 0 } : catalog_named(&tracks->catalog, frame);
}

uint32_t tracks_own_caller(const struct tracks *tracks, const struct site *site)
{
    uint32_t slot = tracks->sites.stacks[site->slot].site_slot;

    if (slot == 0)
        return NONE;
    return own_code_frame(tracks->own, &tracks->source->stacks,
                          stacks_get(&tracks->source->stacks, slot - 1).caller);
}
