#include "query/filter/region_filter.h"

#include "query/filter/region_selector.h"
#include "wpa/regions/figures.h"

enum { LABELS_LISTED = 12 };

/* The chosen time on one thread. */
struct lane {
    ARRAY(struct span) spans;
};

struct region_filter {
    const struct trace *trace;
    struct map lane_of_tid;
    ARRAY(struct lane) lanes;
    struct lane everywhere; /* instances whose events name no thread */
};

static void add_span(struct region_filter *filter, int64_t tid, struct span span)
{
    if (tid == NO_ID) {
        ARRAY_PUSH(filter->everywhere.spans, span);
        return;
    }
    uint32_t lane =
        map_get_or_put(&filter->lane_of_tid, (uint64_t)tid, (uint32_t)filter->lanes.count);
    ARRAY_EXTEND(filter->lanes, (size_t)lane + 1);
    ARRAY_PUSH(filter->lanes.items[lane].spans, span);
}

/* With `by_name`, the selector's first pattern must match an instance's name. */
static size_t add_instances(struct region_filter *filter, struct selector *selector,
                            const struct region *region, bool by_name)
{
    size_t added = 0;
    for (size_t i = 0; i < region->instance_count; i++) {
        const struct region_instance *instance = &region->instances[i];
        if (!selector_admits(selector, instance) ||
            (by_name && !patterns_match(&selector->region, instance->name)))
            continue;
        add_span(filter, instance->tid, instance->span);
        if (instance->stop_tid != instance->tid && instance->stop_tid != NO_ID)
            add_span(filter, instance->stop_tid, instance->span);
        added++;
    }
    return added;
}

static void warn_of_no_region(const struct regions *regions, const char *text,
                              struct warnings *warnings)
{
    struct buffer labels = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < regions->count; i++)
        if (regions->items[i].instance_count && ++count <= LABELS_LISTED)
            buffer_format(&labels, "%s%s",
                          count > 1 ? ", " : "there are: ", regions->items[i].label);
    if (count > LABELS_LISTED)
        buffer_format(&labels, " and %zu more", count - LABELS_LISTED);
    warn(warnings, WARNING_INCOMPLETE,
         "--region '%s' matches no region or instance; %s (--regions FILE defines others)", text,
         count ? buffer_text(&labels) : "all are empty");
    buffer_free(&labels);
}

static void add_selection(struct region_filter *filter, const struct regions *regions,
                          struct selector *selector, const char *text, struct warnings *warnings)
{
    bool *is_chosen = allocate(regions->count, sizeof *is_chosen);
    const struct region *named = NULL;
    size_t added = 0;
    for (size_t i = 0; i < regions->count; i++) {
        const struct region *region = &regions->items[i];
        uint32_t parent = region->parent;
        is_chosen[i] = selector_names_region(selector, region) ||
                       (parent != NONE && is_chosen[parent] && regions->items[parent].is_container);
        if (is_chosen[i]) {
            named = named && named->why ? named : region;
            added += add_instances(filter, selector, region, false);
        }
    }
    free(is_chosen);

    for (size_t i = 0; !named && i < regions->count; i++)
        added += add_instances(filter, selector, &regions->items[i], true);
    if (!added && named)
        warn(warnings, WARNING_INCOMPLETE, "--region '%s' matches no instance%s%s", text,
             named->why ? ": " : "", named->why ? named->why : "");
    else if (!added)
        warn_of_no_region(regions, text, warnings);
}

static void unite(struct lane *lane)
{
    lane->spans.count = spans_unite(lane->spans.items, lane->spans.count).count;
}

static void unite_lanes(struct region_filter *filter)
{
    unite(&filter->everywhere);
    for (size_t i = 0; i < filter->lanes.count; i++) {
        struct lane *lane = &filter->lanes.items[i];
        for (size_t k = 0; k < filter->everywhere.spans.count; k++)
            ARRAY_PUSH(lane->spans, filter->everywhere.spans.items[k]);
        unite(lane);
    }
}

struct region_filter *region_filter_new(struct document *document, const struct query *query,
                                        struct warnings *warnings, struct progress *progress,
                                        struct error *error)
{
    const struct regions *regions = document_regions(document, query->selection.region_files,
                                                     query->shape.arguments, progress, error);
    if (!regions)
        return NULL;
    warnings_add_all(warnings, &regions->warnings);

    struct region_filter *filter = allocate(1, sizeof *filter);
    filter->trace = &document->trace;
    for (size_t i = 0; i < query->selection.regions.count; i++) {
        struct selector selector;
        bool ok = selector_parse(&selector, query->selection.regions.items[i], error);
        if (ok)
            add_selection(filter, regions, &selector, query->selection.regions.items[i], warnings);
        ok = ok && selector_ok(&selector, error);
        selector_free(&selector);
        if (!ok) {
            region_filter_free(filter);
            return NULL;
        }
    }
    unite_lanes(filter);
    return filter;
}

/* The thread's spans, from the first one that is not over by `time_ms`. */
static struct spans spans_from(const struct region_filter *filter, int64_t tid, double time_ms)
{
    uint32_t index = map_get(&filter->lane_of_tid, (uint64_t)tid);
    const struct lane *lane = index == NONE ? &filter->everywhere : &filter->lanes.items[index];
    size_t low = 0, high = lane->spans.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lane->spans.items[middle].stop_ms < time_ms)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == lane->spans.count)
        return (struct spans){ 0 };
    return (struct spans){ lane->spans.items + low, lane->spans.count - low };
}

bool region_filter_holds(const struct region_filter *filter, int64_t tid, double time_ms)
{
    struct spans spans = spans_from(filter, tid, time_ms);
    return spans.count > 0 && spans.items[0].start_ms <= time_ms;
}

double region_filter_share(const struct region_filter *filter, uint32_t thread, double time_ms,
                           double length_ms, double *first_ms)
{
    int64_t tid = thread == NONE ? NO_ID : filter->trace->threads.items[thread].tid;
    double end_ms = time_ms + length_ms, inside_ms = 0;
    *first_ms = time_ms;
    if (end_ms <= time_ms)
        return region_filter_holds(filter, tid, time_ms);

    struct spans spans = spans_from(filter, tid, time_ms);
    for (size_t i = 0; i < spans.count && spans.items[i].start_ms < end_ms; i++) {
        double from_ms = MAX(spans.items[i].start_ms, time_ms);
        if (inside_ms == 0)
            *first_ms = from_ms;
        inside_ms += MIN(spans.items[i].stop_ms, end_ms) - from_ms;
    }
    return MIN(inside_ms / (end_ms - time_ms), 1);
}

void region_filter_free(struct region_filter *filter)
{
    if (!filter)
        return;
    for (size_t i = 0; i < filter->lanes.count; i++)
        ARRAY_FREE(filter->lanes.items[i].spans);
    ARRAY_FREE(filter->lanes);
    ARRAY_FREE(filter->everywhere.spans);
    map_free(&filter->lane_of_tid);
    free(filter);
}
