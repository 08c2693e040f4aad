#include "query/events/filter.h"

#include "analysis/event_match.h"
#include "document/lookup.h"
#include "query/filter/picker.h"
#include "query/filter/region_filter.h"

struct event_filter {
    const struct document *document;
    const struct query *query;
    struct event_matcher *matcher;
    struct owner_picker owners;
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
           query->selection.threads.count || query_has_spans(&query->selection) ||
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
        filter->matcher && owner_picker_init(&filter->owners, query->selection.processes,
                                             query->selection.threads, error);
    if (is_ready && query_has_spans(&query->selection)) {
        filter->regions = region_filter_new(document, query, warnings, progress, error);
        is_ready = filter->regions;
    }
    if (is_ready)
        return filter;
    event_filter_free(filter);
    return NULL;
}

static bool is_in_scope(struct event_filter *filter, const struct event *event)
{
    const struct query *query = filter->query;
    if (!query->selection.processes.count && !query->selection.threads.count && !filter->regions)
        return true;
    struct event_party party = event_party_of(filter->document, event);
    return owner_picker_picks(&filter->owners, party.pid, party.process_name, party.tid,
                              party.thread_name) &&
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
    const struct query *query = filter->query;

    /*
     * The scope is tested first, or --process would be said to match nothing that the others left.
     */
    return is_in_scope(filter, event) && query_holds_time(&query->selection, event->time_ms) &&
           event_matcher_accepts(filter->matcher, event) &&
           (query->shape.unique == UNIQUE_OFF || is_first_of_its_kind(filter, event));
}

bool event_filter_needs(struct event_filter *filter, const struct event_type *type)
{
    const struct query_selection *selection = &filter->query->selection;
    return selection->processes.count || selection->threads.count ||
           event_matcher_accepts_type(filter->matcher, type);
}

void event_filter_review(struct event_filter *filter, struct warnings *warnings)
{
    picker_review(&filter->owners.processes, &filter->document->trace, warnings);
    picker_review(&filter->owners.threads, &filter->document->trace, warnings);
}

bool event_filter_finish(const struct event_filter *filter, struct warnings *warnings,
                         struct error *error)
{
    return event_matcher_finish(filter->matcher, warnings, error) &&
           owner_picker_finish(&filter->owners, warnings, error);
}

void event_filter_free(struct event_filter *filter)
{
    if (!filter)
        return;
    event_matcher_free(filter->matcher);
    region_filter_free(filter->regions);
    owner_picker_free(&filter->owners);
    intern_free(&filter->seen);
    buffer_free(&filter->key);
    free(filter);
}
