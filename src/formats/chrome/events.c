#include "formats/chrome/events.h"

#include "base/number.h"
#include "formats/stacks/stoppable_sort.h"

struct linked_sample {
    int64_t offset; /* from the profile's start */
    uint32_t link;
};

struct chrome_profile {
    bool has_start, has_end;
    uint32_t thread;
    int64_t start, end, elapsed;
    uint64_t chunks;
    struct links links;
    ARRAY(struct linked_sample) samples;
};

static struct chrome_profile *profile_of(struct chrome_profiles *profiles, struct bytes key)
{
    uint32_t index = intern_add(&profiles->keys, key);
    ARRAY_EXTEND(profiles->list, (size_t)index + 1);
    return &profiles->list.items[index];
}

void chrome_profiles_start(struct chrome_profiles *profiles, struct bytes key, uint32_t thread,
                           int64_t time)
{
    struct chrome_profile *profile = profile_of(profiles, key);
    /* A later profile may have the same id, and numbers its nodes afresh. */
    if (profile->has_start) {
        struct chrome_profile earlier = *profile;
        struct buffer unused_key = { 0 };
        *profile = (struct chrome_profile){ 0 };
        buffer_format(&unused_key, "%zu", profiles->list.count);
        *profile_of(profiles, buffer_bytes(&unused_key)) = earlier;
        buffer_free(&unused_key);
        profile = profile_of(profiles, key);
    }
    profile->has_start = true;
    profile->thread = thread;
    profile->start = time;
}

void chrome_profiles_add_chunk(struct chrome_profiles *profiles, struct bytes key,
                               struct skipped *skipped)
{
    struct chrome_profile *profile = profile_of(profiles, key);
    profile->chunks++;
    v8_nodes_link(&profiles->nodes, &profile->links);
    for (size_t i = 0; i < profiles->sampled_ids.count; i++) {
        int64_t delta = i < profiles->deltas.count ? profiles->deltas.items[i] : BAD_DELTA;
        uint32_t link = links_index(&profile->links, profiles->sampled_ids.items[i]);
        if (delta != BAD_DELTA && trace_time_add(&profile->elapsed, delta))
            ARRAY_PUSH(profile->samples, (struct linked_sample){ profile->elapsed, link });
        else
            skipped_add(skipped, "a sample of a JavaScript profile has no time");
    }
}

void chrome_profiles_end(struct chrome_profiles *profiles, struct bytes key, int64_t time)
{
    struct chrome_profile *profile = profile_of(profiles, key);
    profile->has_end = true;
    profile->end = time;
}

void chrome_profiles_clear_event(struct chrome_profiles *profiles)
{
    profiles->nodes.list.count = profiles->nodes.children.count = 0;
    profiles->sampled_ids.count = profiles->deltas.count = 0;
}

static enum script_state state_of(const struct frames *frames, const struct stacks *stacks,
                                  uint32_t stack)
{
    if (stack == NONE)
        return SCRIPT_RESTS;
    if (stacks_get(stacks, stack).caller != NONE)
        return SCRIPT_RUNS;
    const char *name = frames_name(frames, stacks_get(stacks, stack).frame);
    if (strcmp(name, "(garbage collector)") == 0)
        return SCRIPT_COLLECTS;
    return strcmp(name, "(idle)") == 0 || strcmp(name, "(program)") == 0 ? SCRIPT_RESTS
                                                                         : SCRIPT_RUNS;
}

static void add_sample(struct script_samples *samples, struct script_sample sample)
{
    sample.order = (uint32_t)samples->list.count;
    ARRAY_PUSH(samples->list, sample);
}

static void resolve_profile(struct chrome_profiles *profiles, struct chrome_profile *profile,
                            struct stacks *stacks, struct skipped *skipped)
{
    int64_t end = profile->has_end ? profile->end : profile->start;
    for (size_t i = 0; i < profile->samples.count; i++) {
        struct linked_sample given = profile->samples.items[i];
        struct script_sample sample = { profile->start, profile->thread, NONE, SCRIPT_UNKNOWN, 0 };
        if (trace_time_add(&sample.time, given.offset) &&
            links_resolve(&profile->links, given.link, stacks, &sample.stack))
            sample.state = state_of(&profiles->nodes.trace->frames, stacks, sample.stack);
        else
            skipped_add(skipped, "a sample is of a node that is missing, or its own parent");
        add_sample(&profiles->samples, sample);
        end = MAX(end, sample.time);
    }
    if (profile->samples.count > 0)
        add_sample(&profiles->samples,
                   (struct script_sample){ end, profile->thread, NONE, SCRIPT_UNKNOWN, 0 });
}

static int compare_samples(const void *left, const void *right)
{
    const struct script_sample *a = left, *b = right;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/*
 * Fills `samples`, with their stacks in `stacks`. They are sorted, because V8 writes some samples
 * late and two profiles may watch one thread.
 */
static void resolve_profiles(struct chrome_profiles *profiles, struct stacks *stacks,
                             struct skipped *skipped, const struct progress *progress)
{
    for (size_t i = 0; i < profiles->list.count && !progress_cancelled(progress); i++) {
        struct chrome_profile *profile = &profiles->list.items[i];
        if (profile->has_start)
            resolve_profile(profiles, profile, stacks, skipped);
        else
            profiles->unstarted += profile->chunks;
        ARRAY_FREE(profile->samples);
    }
    profiles->samples.stacks = stacks;
    stoppable_sort(profiles->samples.list.items, profiles->samples.list.count,
                   sizeof(struct script_sample), compare_samples, progress);
}

/* Adds the samples alone to the source that holds their stacks. */
static void fill_script_source(const struct chrome_profiles *profiles, struct packer packer)
{
    for (size_t i = 0; i + 1 < profiles->samples.list.count; i++) {
        const struct script_sample *sample = &profiles->samples.list.items[i], *next = sample + 1;
        if (sample->state != SCRIPT_UNKNOWN && next->time > sample->time)
            packer_add(&packer, sample->time, next->time, sample->stack, sample->thread);
    }
    packer.source->has_times = packer.source->is_time_metric = true;
}

enum { MOST_KINDS = 16 };

uint32_t chrome_samples_link(struct chrome_samples *samples, struct bytes id)
{
    return links_index(&samples->links, intern_add(&samples->ids, id));
}

void chrome_samples_define(struct chrome_samples *samples, struct bytes id, struct bytes parent,
                           uint32_t frame)
{
    uint32_t caller = parent.size > 0 ? chrome_samples_link(samples, parent) : NONE;
    uint32_t link = chrome_samples_link(samples, id);
    samples->links.list.items[link] =
        (struct link){ .is_defined = true, .caller = caller, .frame = frame };
}

static const char *unit_of_kind(const struct chrome_samples *samples, uint32_t kind)
{
    for (size_t i = 0; i < samples->list.count; i++)
        if (samples->list.items[i].kind == kind && samples->list.items[i].weight != 1)
            return "count";
    return "samples";
}

static void add_source(struct chrome_samples *samples, uint32_t kind,
                       const struct read_request *request, int64_t origin, struct skipped *skipped)
{
    const char *name = intern_text(&samples->kinds, kind);
    struct source *source = trace_add_named_source(request->trace, *name ? name : "samples",
                                                   unit_of_kind(samples, kind));
    source->has_times = true;
    links_forget_stacks(&samples->links);
    for (size_t i = 0; i < samples->list.count && !saved_is_cancelled(request); i++) {
        const struct chrome_sample *given = &samples->list.items[i];
        struct sample sample = { ms_of_ns(given->time - origin), given->weight, NONE,
                                 given->thread };
        if (given->kind != kind)
            continue;
        if (links_resolve(&samples->links, given->link, &source->stacks, &sample.stack))
            ARRAY_PUSH(source->samples, sample);
        else
            skipped_add(skipped, "sample %zu has a frame that \"stackFrames\" lacks", i + 1);
    }
}

/* Adds a source for each kind of sample. */
static void add_sampled_sources(struct chrome_samples *samples, const struct read_request *request,
                                int64_t origin, struct skipped *skipped)
{
    for (uint32_t kind = 0; kind < MIN(intern_count(&samples->kinds), MOST_KINDS); kind++)
        add_source(samples, kind, request, origin, skipped);
    for (size_t i = 0; i < samples->list.count; i++)
        if (samples->list.items[i].kind >= MOST_KINDS)
            skipped_add(skipped, "sample %zu is over the limit of %d kinds of samples", i + 1,
                        MOST_KINDS);
}

#define UNMATCHED "events that only begin (counted to the end of the trace) or only end (left out)"

static void warn_of(struct warnings *warnings, enum warning_kind kind,
                    const struct read_request *request, uint64_t count, const char *what)
{
    if (count > 0)
        warn_file(warnings, kind, request->label, "%s: %s", what,
                  number_grouped((double)count, 0).text);
}

static struct source *add_span_source(const struct read_request *request, const char *name,
                                      struct span_stacks_request stacks, int64_t origin)
{
    struct source *source = trace_add_source(request->trace, name, "ms");
    struct span_stacks_outcome outcome =
        span_stacks_add(stacks, (struct packer){ request->trace, source, .origin_ns = origin });
    warn_of(&request->trace->warnings, WARNING_PLAIN, request, outcome.overlaps,
            "events that overlap without nesting (each ends where the next begins)");
    if (outcome.is_too_tangled)
        warn_file(&source->warnings, WARNING_INCOMPLETE, request->label,
                  "the later part of '%s' is left out, since its events and samples combine into "
                  "too many stacks for the file's size",
                  name);
    return source;
}

static void add_thread_sources(struct chrome_events *events, const struct read_request *request,
                               int64_t origin)
{
    struct span_stacks_request stacks = { &events->spans, &events->profiles.samples, false };
    add_span_source(request, "stacks", stacks, origin);
    stacks.detailed = true;
    if (events->has_details)
        add_span_source(request, "details", stacks, origin)->is_variant = true;
    if (events->profiles.samples.list.count > 0)
        add_span_source(request, "spans", (struct span_stacks_request){ .spans = &events->spans },
                        origin)
            ->is_variant = true;
}

/* Any recording of a browser cuts some of these short, which concerns only their own source. */
static void add_async_source(struct trace_spans *async, const struct read_request *request,
                             int64_t origin)
{
    size_t unmatched = spans_join_edges(async);
    if (async->list.count == 0)
        return;
    spans_sort(async);
    struct source *source =
        add_span_source(request, "async", (struct span_stacks_request){ .spans = async },
                        spans_earliest(async, origin));
    warn_of(&source->warnings, WARNING_PLAIN, request, unmatched, UNMATCHED);
}

static int64_t earliest_time(const struct chrome_events *events)
{
    int64_t time = spans_earliest(&events->spans, TRACE_TIME_LIMIT);
    for (size_t i = 0; i < events->profiles.samples.list.count; i++)
        time = MIN(time, events->profiles.samples.list.items[i].time);
    for (size_t i = 0; i < events->samples.list.count; i++)
        time = MIN(time, events->samples.list.items[i].time);
    return time;
}

static void settle_spans(struct chrome_events *events, const struct read_request *request)
{
    struct warnings *warnings = &request->trace->warnings;
    struct trace_spans *spans = &events->spans;
    for (size_t i = 0; i < spans->list.count && events->callers_last > 0; i++)
        spans->list.items[i].order = (LAST_ORDER - spans->list.items[i].order) & LAST_ORDER;
    warn_of(warnings, WARNING_PLAIN, request, events->unmatched + spans_join_edges(spans),
            UNMATCHED);
    warn_of(warnings, WARNING_PLAIN, request, events->unfinished,
            "events with no duration (left out)");
    spans_sort(spans);
}

void chrome_events_add_sources(struct chrome_events *events, const struct read_request *request,
                               struct skipped *skipped)
{
    struct source *script = source_new("javascript", "ms");
    settle_spans(events, request);
    resolve_profiles(&events->profiles, &script->stacks, skipped, request->progress);
    warn_of(&request->trace->warnings, WARNING_INCOMPLETE, request, events->profiles.unstarted,
            "chunks of a JavaScript profile whose start is missing (left out; record a shorter "
            "time)");

    int64_t origin = earliest_time(events);
    if (events->spans.list.count > 0)
        add_thread_sources(events, request, origin);
    fill_script_source(&events->profiles,
                       (struct packer){ request->trace, script, .origin_ns = origin });
    script->is_variant = events->spans.list.count > 0;
    if (script->packed_count > 0)
        ARRAY_PUSH(request->trace->sources, script);
    else
        source_free(script);
    bool has_thread_time = request->trace->sources.count > 0;
    add_async_source(&events->async, request, origin);
    size_t first_sampled = request->trace->sources.count;
    add_sampled_sources(&events->samples, request, origin, skipped);
    if (!has_thread_time && first_sampled < request->trace->sources.count)
        saved_make_default(request->trace, first_sampled);
}

void chrome_events_free(struct chrome_events *events)
{
    struct chrome_profiles *profiles = &events->profiles;
    spans_free(&events->spans);
    spans_free(&events->async);
    for (size_t i = 0; i < profiles->list.count; i++) {
        links_free(&profiles->list.items[i].links);
        ARRAY_FREE(profiles->list.items[i].samples);
    }
    v8_nodes_free(&profiles->nodes);
    ARRAY_FREE(profiles->sampled_ids);
    ARRAY_FREE(profiles->deltas);
    intern_free(&profiles->keys);
    ARRAY_FREE(profiles->list);
    ARRAY_FREE(profiles->samples.list);
    intern_free(&events->samples.ids);
    links_free(&events->samples.links);
    intern_free(&events->samples.kinds);
    ARRAY_FREE(events->samples.list);
}
