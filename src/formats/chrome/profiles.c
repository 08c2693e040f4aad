#include "formats/chrome/profiles.h"

#include "formats/chrome/trace_time.h"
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
    v8_nodes_clear(&profiles->nodes);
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

/* V8 writes some samples late, and two profiles may watch one thread. Sorting settles both. */
void chrome_profiles_resolve(struct chrome_profiles *profiles, struct stacks *stacks,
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

void chrome_profiles_fill(const struct chrome_profiles *profiles, int64_t origin,
                          struct source *source)
{
    for (size_t i = 0; i + 1 < profiles->samples.list.count; i++) {
        const struct script_sample *sample = &profiles->samples.list.items[i], *next = sample + 1;
        if (sample->state != SCRIPT_UNKNOWN && next->time > sample->time)
            ARRAY_PUSH(source->samples, (struct sample){ ms_of_ns(sample->time - origin),
                                                         ms_of_ns(next->time - sample->time),
                                                         sample->stack, sample->thread });
    }
    source->has_times = source->is_time_metric = true;
}

void chrome_profiles_free(struct chrome_profiles *profiles)
{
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
}
