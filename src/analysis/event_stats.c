#include "analysis/event_stats.h"

#include <math.h>

struct event_stats event_stats_empty(void)
{
    return (struct event_stats){
        .sample_interval_ms = 1, .first_sample_ms = NAN, .last_sample_ms = NAN, .rundown_ms = NAN
    };
}

void event_stats_count(struct event_stats *stats, const struct record *record, bool is_idle)
{
    double time_ms = record->event->time_ms;
    enum record_kind kind = record->kind;

    stats->kinds |= KIND_BIT(kind);
    stats->has_visible_events |= !record->is_bookkeeping && !is_idle;
    if (kind == KIND_SAMPLE || kind == KIND_THREAD_SAMPLE) {
        if (isnan(stats->first_sample_ms))
            stats->first_sample_ms = time_ms;
        stats->last_sample_ms = time_ms;
        stats->has_busy_samples |= kind == KIND_SAMPLE ? !is_idle : record->sample.is_managed;
    } else if (kind == KIND_INTERVAL && record->interval.ms > 0 &&
               (record->interval.is_stated || !stats->has_stated_interval)) {
        stats->sample_interval_ms = record->interval.ms;
        stats->has_stated_interval = record->interval.is_stated;
    } else if (kind == KIND_METHOD) {
        stats->has_method_rundown |= record->type->change >= CHANGE_OPENING_RUNDOWN;
    } else if (kind == KIND_SETTINGS) {
        stats->kernel_flags |= record->settings.kernel_flags;
        stats->stated_keywords |= record->settings.runtime_keywords;
        stats->runtime_version = MAX(stats->runtime_version, record->settings.runtime_version);
    }
    if (record->type->change == CHANGE_CLOSING_RUNDOWN && isnan(stats->rundown_ms))
        stats->rundown_ms = time_ms;
}

/* The runtime stops its sampler as the first step of ending a recording. */
double event_stats_shutdown_ms(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_THREAD_SAMPLE) && stats->last_sample_ms < stats->rundown_ms
               ? stats->last_sample_ms
               : stats->rundown_ms;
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
