#include "analysis/default_source.h"

#include "analysis/sources/table.h"
#include "base/text.h"
#include "model/other_sources.h"

#define GC_CAUSES "gc-triggered"

#define SAMPLE_KINDS (KIND_BIT(KIND_SAMPLE) | KIND_BIT(KIND_UNIVERSAL_CPU))
#define SWITCH_KINDS (KIND_BIT(KIND_SWITCH) | KIND_BIT(KIND_UNIVERSAL_SWITCH))

/* The sources that each answer one question, with the events that they weigh. */
static const struct topic {
    const struct analysis *analysis;
    uint64_t kinds;
    bool is_time;
} topics[] = {
    { &cpu_analysis, SAMPLE_KINDS, true },
    { &thread_time_analysis, SAMPLE_KINDS | SWITCH_KINDS | KIND_BIT(KIND_THREAD_SAMPLE), true },
    { &exceptions_analysis, KIND_BIT(KIND_THROW) | KIND_BIT(KIND_ACCESS_VIOLATION), false },
    { &alloc_analysis, KIND_BIT(KIND_ALLOCATION), false },
    { &contention_analysis, KIND_BIT(KIND_CONTENTION), false },
};

static double count_events(const struct recording *recording, uint64_t kinds)
{
    const struct event_type *type;
    double count = 0;

    for (uint32_t i = 0; (type = event_type_at(recording->events, i)); i++)
        if (kinds & KIND_BIT(traits_of(type, recording->events->is_etl).kind))
            count += (double)event_type_count(type);
    return count;
}

static bool has_data(const struct recording *recording, const struct analysis *analysis)
{
    for (size_t i = 0; i < recording->computed.count; i++)
        if (strcmp(recording->computed.items[i].key, analysis->name) == 0)
            return recording->computed.items[i].source->samples.count > 0;
    return analysis->has_data(&recording->stats);
}

/* A recording without samples was made for the events of which it has most. */
static const struct analysis *largest_topic(const struct recording *recording)
{
    const struct analysis *largest = NULL;
    double most = 0;

    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        double count = topics[i].is_time ? 0 : count_events(recording, topics[i].kinds);
        if (count > most && has_data(recording, topics[i].analysis)) {
            most = count;
            largest = topics[i].analysis;
        }
    }
    return largest;
}

static bool has_gc_causes(const struct recording *recording, struct event_sources declared)
{
    for (size_t i = declared.count; i-- > 0;)
        if (strcmp(declared.items[i].name, GC_CAUSES) == 0)
            return event_source_has_data(recording, &declared.items[i]);
    return false;
}

/* Whether nothing but the runtime's collector logged events with stacks. */
static bool has_only_gc_stacks(const struct recording *recording)
{
    const struct event_stats *stats = &recording->stats;

    for (uint32_t i = 0; i < stats->has_stacks.count; i++) {
        const struct event_type *type = event_type_at(recording->events, i);
        if (stats->has_stacks.items[i] &&
            (type->provider != PROVIDER_CLR || !text_starts_with(type->name, "GC/")))
            return false;
    }
    return true;
}

const char *default_source_name(const struct recording *recording, struct event_sources declared)
{
    if (recording->trace->calls)
        return "calls";
    if (event_stats_has(&recording->stats, KIND_THREAD_SAMPLE) &&
        has_data(recording, &thread_time_analysis))
        return thread_time_analysis.name;
    if (has_data(recording, &cpu_analysis))
        return cpu_analysis.name;

    const struct analysis *largest = largest_topic(recording);
    if (largest)
        return largest->name;
    if (has_only_gc_stacks(recording) && has_gc_causes(recording, declared))
        return GC_CAUSES;
    return has_data(recording, &any_analysis) ? any_analysis.name : all_events_analysis.name;
}

void default_source_note_others(const struct recording *recording, struct source *source)
{
    struct source_size sizes[COUNT_OF(topics)];
    uint64_t all_kinds = 0;
    size_t count = 0;

    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (!has_data(recording, topics[i].analysis))
            continue;
        sizes[count++] = (struct source_size){ topics[i].analysis->name,
                                               count_events(recording, topics[i].kinds) };
        all_kinds |= topics[i].kinds;
    }
    source_note_others(source, sizes, count, count_events(recording, all_kinds),
                       "samples and other weighed events");
}
