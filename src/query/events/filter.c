#include "query/events/filter.h"

#include "analysis/event_match.h"
#include "document/lookup.h"
#include "query/filter/picker.h"
#include "query/filter/region_filter.h"

/* A picker with its answers remembered by id, for as long as the id has the same name. */
struct quick_picker {
    struct picker picker;
    struct map slots;
    ARRAY(struct picked {
        const char *name;
        bool answer;
    }) answers;
};

struct event_filter {
    const struct document *document;
    const struct query *query;
    struct event_matcher *matcher;
    struct quick_picker processes, threads;
    struct region_filter *regions;
    struct intern seen;
    struct buffer key;
};

struct event_party event_party_of(const struct document *document, const struct event *event)
{
    const struct trace *trace = &document->trace;
    struct owner owner = lookup_event_owner(document, event);
    struct event_party party = { NO_ID, NO_ID, "", "" };
    if (owner.process == NONE && owner.thread == NONE) {
        party.pid = event->pid;
        party.tid = event->tid;
    }
    if (owner.process != NONE) {
        party.pid = trace->processes.items[owner.process].pid;
        party.process_name = trace->processes.items[owner.process].name;
    }
    if (owner.thread != NONE) {
        party.tid = trace->threads.items[owner.thread].tid;
        party.thread_name = trace->threads.items[owner.thread].name;
    } else if (party.pid == event->pid) {
        party.tid = event->tid;
    }
    return party;
}

bool event_filter_is_needed(const struct query *query)
{
    return query->selection.source.custom.events.count ||
           query->selection.source.custom.where.count || query->selection.processes.count ||
           query->selection.threads.count || query->selection.regions.count ||
           query->selection.start_ms.is_set || query->selection.end_ms.is_set ||
           query->shape.unique != UNIQUE_OFF;
}

struct event_filter *event_filter_new(struct document *document, const struct query *query,
                                      struct warnings *warnings, struct progress *progress,
                                      struct error *error)
{
    struct event_filter *filter = allocate(1, sizeof *filter);
    filter->document = document;
    filter->query = query;
    filter->matcher = event_matcher_new(query->selection.source.custom.events,
                                        query->selection.source.custom.where, error);
    bool is_ready =
        filter->matcher &&
        picker_init(&filter->processes.picker, PICK_PROCESS, query->selection.processes, error) &&
        picker_init(&filter->threads.picker, PICK_THREAD, query->selection.threads, error);
    if (is_ready && query->selection.regions.count) {
        filter->regions = region_filter_new(document, query, warnings, progress, error);
        is_ready = filter->regions;
    }
    if (is_ready)
        return filter;
    event_filter_free(filter);
    return NULL;
}

static bool picks(struct quick_picker *quick, int64_t id, const char *name)
{
    if (!picker_given(&quick->picker))
        return true;
    uint32_t slot = map_get_or_put(&quick->slots, (uint64_t)id, (uint32_t)quick->answers.count);
    ARRAY_EXTEND(quick->answers, (size_t)slot + 1);
    struct picked *picked = &quick->answers.items[slot];
    if (picked->name != name)
        *picked = (struct picked){ name, picker_picks(&quick->picker, id, name) };
    return picked->answer;
}

static bool is_in_scope(struct event_filter *filter, const struct event *event)
{
    const struct query *query = filter->query;
    if (!query->selection.processes.count && !query->selection.threads.count && !filter->regions)
        return true;
    struct event_party party = event_party_of(filter->document, event);
    return picks(&filter->processes, party.pid, party.process_name) &&
           picks(&filter->threads, party.tid, party.thread_name) &&
           (!filter->regions || region_filter_holds(filter->regions, party.tid, event->time_ms));
}

static bool is_first_of_its_kind(struct event_filter *filter, const struct event *event)
{
    const struct event_type *type = event->type;
    uint64_t detail = 0;
    if (filter->query->shape.unique == UNIQUE_SIBLING)
        detail = (uint64_t)event_party_of(filter->document, event).tid;
    else if (filter->query->shape.unique == UNIQUE_SUBTREE)
        detail = bytes_hash(event->payload);

    buffer_truncate(&filter->key, 0);
    buffer_add(&filter->key, &type->provider_guid, sizeof type->provider_guid);
    buffer_add(&filter->key, &detail, sizeof detail);
    buffer_add_text(&filter->key, type->name);
    uint32_t known = intern_count(&filter->seen);
    return intern_add(&filter->seen, buffer_bytes(&filter->key)) == known;
}

bool event_filter_keeps(struct event_filter *filter, const struct event *event)
{
    /* So that a time copied from a report, which is rounded, includes its own event. */
    const double rounding_ms = 0.0006;
    const struct query *query = filter->query;

    /* Scope before time and name, so that --process is not blamed for what they leave out. */
    return is_in_scope(filter, event) &&
           !(query->selection.start_ms.is_set &&
             event->time_ms < query->selection.start_ms.value - rounding_ms) &&
           !(query->selection.end_ms.is_set &&
             event->time_ms > query->selection.end_ms.value + rounding_ms) &&
           event_matcher_accepts(filter->matcher, event) &&
           (query->shape.unique == UNIQUE_OFF || is_first_of_its_kind(filter, event));
}

void event_filter_review(struct event_filter *filter, struct warnings *warnings)
{
    picker_review(&filter->processes.picker, &filter->document->trace, warnings);
    picker_review(&filter->threads.picker, &filter->document->trace, warnings);
}

bool event_filter_finish(const struct event_filter *filter, struct warnings *warnings,
                         struct error *error)
{
    return event_matcher_finish(filter->matcher, warnings, error) &&
           picker_finish(&filter->processes.picker, warnings, error) &&
           picker_finish(&filter->threads.picker, warnings, error);
}

static void free_picker(struct quick_picker *quick)
{
    picker_free(&quick->picker);
    map_free(&quick->slots);
    ARRAY_FREE(quick->answers);
}

void event_filter_free(struct event_filter *filter)
{
    if (!filter)
        return;
    event_matcher_free(filter->matcher);
    region_filter_free(filter->regions);
    free_picker(&filter->processes);
    free_picker(&filter->threads);
    intern_free(&filter->seen);
    buffer_free(&filter->key);
    free(filter);
}
