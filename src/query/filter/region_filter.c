#include "query/filter/region_filter.h"

#include "base/number.h"
#include "base/text.h"
#include "document/lookup.h"
#include "pattern/patterns.h"
#include "query/filter/operation_filter.h"
#include "query/filter/picker.h"
#include "wpa/regions/figures.h"
#include "wpa/regions/regions.h"

#include <inttypes.h>
#include <math.h>

/* The next functions find the regions within a query's processes, threads and time range. */

struct owners {
    const struct document *document;
    struct owner_picker picker;
};

static bool picks_instance(void *context, const struct region_instance *instance)
{
    struct owners *owners = context;
    const struct trace *trace = &owners->document->trace;
    struct owner owner =
        lookup_owner(owners->document, instance->pid, instance->tid, instance->span.start_ms);
    /* The thread that logs a kernel event may be of another process than the event is about. */
    if (instance->pid != NO_ID)
        owner.process =
            lookup_owner(owners->document, instance->pid, NO_ID, instance->span.start_ms).process;
    const char *process = owner.process == NONE ? "" : trace->processes.items[owner.process].name;
    const char *thread = owner.thread == NONE ? "" : trace->threads.items[owner.thread].name;
    return owner_picker_picks(&owners->picker, instance->pid, process, instance->tid, thread);
}

static struct regions *narrow(const struct regions *all, const struct query *query,
                              struct owners *owners, struct error *error)
{
    struct region_scope scope = {
        .range = { query->selection.start_ms.is_set ? query->selection.start_ms.value : -INFINITY,
                   query->selection.end_ms.is_set ? query->selection.end_ms.value : INFINITY },
        .context = owners,
    };
    if (query->selection.processes.count || query->selection.threads.count) {
        scope.keeps = picks_instance;
        owner_picker_offer_all(&owners->picker, &owners->document->trace);
    }
    struct regions *regions = regions_narrow(all, &scope);
    if (owner_picker_finish(&owners->picker, &regions->warnings, error))
        return regions;
    regions_free(regions);
    return NULL;
}

struct regions *query_regions(struct document *document, const struct query *query,
                              struct progress *progress, struct error *error)
{
    struct owners owners = { .document = document };
    const struct regions *all = NULL;
    if (owner_picker_init(&owners.picker, query->selection.processes, query->selection.threads,
                          error))
        all = document_regions(document, query->selection.region_files, query->shape.arguments,
                               progress, error);
    struct regions *regions = all ? narrow(all, query, &owners, error) : NULL;
    owner_picker_free(&owners.picker);
    return regions;
}

/* A selector is one value of --region, taken apart. */

struct selector {
    struct patterns region;
    struct patterns instance_name; /* empty: any */
    bool has_thread, has_number;
    int64_t thread, number;
};

enum qualifier { BY_NAME, BY_THREAD, BY_NUMBER, QUALIFIER_COUNT };

static const char *const qualifier_marks[] = { "@name=", "@thread=", "@instance=" };

/* Returns where the first qualifier that no backtick escapes begins, or the end of the text. */
static const char *find_qualifier(const char *text, enum qualifier *found)
{
    for (; *text; text += text[0] == '`' && text[1] ? 2 : 1)
        for (*found = 0; *found < QUALIFIER_COUNT; ++*found)
            if (text_starts_with(text, qualifier_marks[*found]))
                return text;
    return text;
}

static bool set_qualifier(struct selector *selector, enum qualifier qualifier, const char *value,
                          struct error *error)
{
    if (qualifier == BY_NAME)
        return patterns_add(&selector->instance_name, value, error);
    selector->has_thread |= qualifier == BY_THREAD;
    selector->has_number |= qualifier == BY_NUMBER;
    return parse_signed(value, qualifier == BY_THREAD ? &selector->thread : &selector->number) ||
           FAIL(error, ERROR_USAGE, "--region: %s needs a whole number, not '%s'",
                qualifier_marks[qualifier], value);
}

/* Free the selector either way. */
static bool selector_parse(struct selector *selector, const char *text, struct error *error)
{
    struct arena arena = { 0 };
    enum qualifier next = BY_NAME;
    const char *end = find_qualifier(text, &next);
    const char *first =
        end == text && *end ? "*" : arena_copy(&arena, bytes_of(text, (size_t)(end - text)));

    *selector = (struct selector){ 0 };
    bool ok = patterns_add(&selector->region, first, error);
    while (ok && *end) {
        enum qualifier qualifier = next;
        text = end + strlen(qualifier_marks[qualifier]);
        end = find_qualifier(text, &next);
        ok = set_qualifier(selector, qualifier,
                           arena_copy(&arena, bytes_of(text, (size_t)(end - text))), error);
    }
    arena_free(&arena);
    return ok;
}

static void selector_free(struct selector *selector)
{
    patterns_free(&selector->region);
    patterns_free(&selector->instance_name);
}

static bool selector_names_region(struct selector *selector, const struct region *region)
{
    /* A GUID is tried only whole, or "*1*" would match most regions. */
    struct guid guid;
    if (guid_parse(regex_pattern(selector->region.list.items[0]), &guid))
        return guid_equal(&guid, &region->guid);
    return patterns_match(&selector->region, region->label) ||
           patterns_match(&selector->region, region->name) ||
           patterns_match(&selector->region, region->path);
}

/* Returns whether the instance satisfies what follows the first pattern. */
static bool selector_admits(struct selector *selector, const struct region_instance *instance)
{
    return (!selector->has_thread || selector->thread == instance->tid) &&
           (!selector->has_number || selector->number == instance->number) &&
           (!patterns_given(&selector->instance_name) ||
            patterns_match(&selector->instance_name, instance->name));
}

static void add_exact_pattern(struct buffer *out, struct arena *arena, const char *text)
{
    for (const char *c = pattern_exactly(arena, text); *c; c++) {
        if (*c == '@')
            buffer_add_char(out, '`');
        buffer_add_char(out, *c);
    }
}

static bool names_only_one(const char *text, const struct regions *regions)
{
    struct selector selector;
    struct error ignored = { 0 };
    size_t count = 0;
    if (selector_parse(&selector, text, &ignored))
        for (size_t i = 0; i < regions->count && count < 2; i++)
            count += selector_names_region(&selector, &regions->items[i]);
    selector_free(&selector);
    return count == 1;
}

/* Appends the shortest of the region's label, path and GUID that means no other region. */
static void add_region(struct buffer *out, struct arena *arena, const struct regions *regions,
                       const struct region *region)
{
    const char *const choices[] = { region->label, region->path };
    char guid[GUID_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        add_exact_pattern(out, arena, choices[i]);
        if (out->size && names_only_one(buffer_text(out), regions))
            return;
        buffer_truncate(out, 0);
    }
    buffer_add_text(out, guid_format(&region->guid, guid));
}

const char *region_selector(struct arena *arena, const struct regions *regions, size_t index,
                            enum region_split by, const struct region_part *part)
{
    struct buffer text = { 0 };
    add_region(&text, arena, regions, &regions->items[index]);
    if (part && by == SPLIT_BY_NAME) {
        buffer_add_text(&text, qualifier_marks[BY_NAME]);
        add_exact_pattern(&text, arena, part->first->name);
    } else if (part && by == SPLIT_BY_THREAD) {
        buffer_format(&text, "%s%" PRId64, qualifier_marks[BY_THREAD], part->first->tid);
    } else if (part) {
        buffer_format(&text, "%s%" PRIu32, qualifier_marks[BY_NUMBER], part->first->number);
    }
    return arena_take(arena, &text);
}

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
    struct region_filter *within; /* what must hold as well, or NULL */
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

static struct region_filter *filter_of_regions(struct document *document, const struct query *query,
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
        ok = ok && patterns_ok(&selector.region, error) &&
             patterns_ok(&selector.instance_name, error);
        selector_free(&selector);
        if (!ok) {
            region_filter_free(filter);
            return NULL;
        }
    }
    unite_lanes(filter);
    return filter;
}

static struct region_filter *filter_of_operations(struct document *document,
                                                  const struct query *query,
                                                  struct warnings *warnings,
                                                  struct progress *progress, struct error *error)
{
    const struct operation_time *time;
    uint8_t *choices = choose_timed_operations(document, query, &time, warnings, progress, error);
    if (!choices)
        return NULL;

    struct region_filter *filter = allocate(1, sizeof *filter);
    filter->trace = &document->trace;
    for (size_t i = 0; i < time->stints.count; i++) {
        const struct stint *stint = &time->stints.items[i];
        if (choices[stint->operation])
            add_span(filter, filter->trace->threads.items[stint->thread].tid,
                     (struct span){ stint->start_ms, stint->stop_ms });
    }
    free(choices);
    unite_lanes(filter);
    return filter;
}

struct region_filter *region_filter_new(struct document *document, const struct query *query,
                                        struct warnings *warnings, struct progress *progress,
                                        struct error *error)
{
    if (query->selection.operations.count == 0)
        return filter_of_regions(document, query, warnings, progress, error);

    struct region_filter *filter = filter_of_operations(document, query, warnings, progress, error);
    if (!filter || query->selection.regions.count == 0 ||
        (filter->within = filter_of_regions(document, query, warnings, progress, error)))
        return filter;
    region_filter_free(filter);
    return NULL;
}

/* Returns the thread's spans, from the first one that is not over by `time_ms`. */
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
    return spans.count > 0 && spans.items[0].start_ms <= time_ms &&
           (!filter->within || region_filter_holds(filter->within, tid, time_ms));
}

bool region_filter_first_part(const struct region_filter *filter, int64_t tid, struct span span,
                              struct span *part)
{
    struct spans spans = spans_from(filter, tid, span.start_ms);
    for (size_t i = 0; i < spans.count && spans.items[i].start_ms < span.stop_ms; i++) {
        *part = (struct span){ MAX(spans.items[i].start_ms, span.start_ms),
                               MIN(spans.items[i].stop_ms, span.stop_ms) };
        if (part->start_ms < part->stop_ms &&
            (!filter->within || region_filter_first_part(filter->within, tid, *part, part)))
            return true;
    }
    return false;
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
        double ms = MIN(spans.items[i].stop_ms, end_ms) - from_ms;
        if (filter->within)
            ms *= region_filter_share(filter->within, thread, from_ms, ms, &from_ms);
        if (inside_ms == 0)
            *first_ms = from_ms;
        inside_ms += ms;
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
    region_filter_free(filter->within);
    free(filter);
}
