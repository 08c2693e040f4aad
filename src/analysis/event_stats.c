#include "analysis/event_stats.h"

#include "base/cursor.h"

#include <math.h>

struct event_stats event_stats_empty(void)
{
    return (struct event_stats){
        .sample_interval_ms = 1, .first_sample_ms = NAN, .last_sample_ms = NAN, .rundown_ms = NAN
    };
}

/*
 * A recorder sets the interval as it starts and restores it as it ends, so the last old one held.
 */
static void learn_interval(struct event_stats *stats, const struct event *event)
{
    enum { COLLECTION_START = 0x0F49, TIMER = 0, UNITS_PER_MS = 10000 };
    struct cursor c = cursor_over(event->payload);
    uint32_t source = cursor_u32(&c), new_interval = cursor_u32(&c), old_interval = cursor_u32(&c);
    bool is_stated = event->type->id == COLLECTION_START;
    uint32_t interval = is_stated ? new_interval : old_interval;

    if (source != TIMER || interval == 0 || (stats->has_stated_interval && !is_stated))
        return;
    stats->sample_interval_ms = (double)interval / UNITS_PER_MS;
    stats->has_stated_interval = is_stated;
}

static void learn_settings(struct event_stats *stats, const struct event *event)
{
    enum {
        GROUP_MASKS = 0x0005,
        GROUP_MASKS_END = 0x0020,
        CLR_ENABLE_PARAMETERS = 13,
        CORECLR = 2
    };
    static const struct guid perfview = GUID(0xa8a71ac1, 0x040f, 0x54a2, 0x07ca, 0x00a89b5ab761);
    const struct event_type *type = event->type;
    struct cursor c = cursor_over(event->payload);

    if (type->provider == PROVIDER_KERNEL &&
        (type->id == GROUP_MASKS || type->id == GROUP_MASKS_END)) {
        stats->kernel_flags |= cursor_u64(&c);
    } else if (type->provider == PROVIDER_CLR_RUNDOWN && type->id == CLR_RUNTIME_START) {
        cursor_skip(&c, 2);
        bool is_coreclr = cursor_u16(&c) == CORECLR;
        cursor_skip(&c, 8);
        stats->runtime_version = is_coreclr ? cursor_u16(&c) : 0;
    } else if (type->provider == PROVIDER_OTHER && type->id == CLR_ENABLE_PARAMETERS &&
               guid_equal(&type->provider_guid, &perfview)) {
        stats->stated_keywords |= cursor_u64(&c);
    }
}

void event_stats_count(struct event_stats *stats, const struct sighting *sighting, int64_t pid)
{
    const struct event *event = sighting->event;
    enum event_kind kind = sighting->kind;

    stats->kinds |= KIND_BIT(kind);
    if (!sighting->is_bookkeeping && pid != 0)
        stats->has_visible_events = true;

    if (kind == KIND_SAMPLE || kind == KIND_THREAD_SAMPLE || kind == KIND_UNIVERSAL_CPU) {
        if (isnan(stats->first_sample_ms))
            stats->first_sample_ms = event->time_ms;
        stats->last_sample_ms = event->time_ms;
        if (!stats->has_busy_samples)
            stats->has_busy_samples =
                kind == KIND_THREAD_SAMPLE ? sample_is_managed(event) : pid != 0;
    } else if (kind == KIND_INTERVAL) {
        learn_interval(stats, event);
    } else if (kind == KIND_METHOD && event->type->provider == PROVIDER_CLR_RUNDOWN) {
        stats->has_method_rundown = true;
    } else if (kind == KIND_OTHER || kind == KIND_EVENT_SOURCE) {
        learn_settings(stats, event);
    }
    if (sighting->traits->is_closing_rundown && isnan(stats->rundown_ms))
        stats->rundown_ms = event->time_ms;
}

void event_stats_count_stack(struct event_stats *stats, uint32_t type, bool is_visible)
{
    ARRAY_EXTEND(stats->has_stacks, (size_t)type + 1);
    stats->has_stacks.items[type] = true;
    stats->has_visible_stacks |= is_visible;
}

void event_stats_free(struct event_stats *stats)
{
    ARRAY_FREE(stats->has_stacks);
}
