#include "query/filter/moment_filter.h"

bool moment_filter_init(struct moment_filter *filter, struct document *document,
                        const struct query *query, struct warnings *warnings,
                        struct progress *progress, struct error *error)
{
    const struct query_selection *selection = filter->selection = &query->selection;

    filter->trace = &document->trace;
    if (!owner_picker_init(&filter->owners, selection->processes, selection->threads, error))
        return false;
    owner_picker_offer_all(&filter->owners, filter->trace);
    return !query_has_spans(selection) ||
           (filter->regions = region_filter_new(document, query, warnings, progress, error));
}

bool moment_filter_holds(struct moment_filter *filter, uint32_t thread, double time_ms)
{
    const struct trace *trace = filter->trace;
    struct thread owner =
        thread == NONE ? (struct thread){ NONE, .tid = NO_ID } : trace->threads.items[thread];
    struct process process = owner.process == NONE ? (struct process){ .pid = NO_ID }
                                                   : trace->processes.items[owner.process];

    return query_holds_time(filter->selection, time_ms) &&
           owner_picker_picks(&filter->owners, process.pid, process.name, owner.tid, owner.name) &&
           (!filter->regions || region_filter_holds(filter->regions, owner.tid, time_ms));
}

bool moment_filter_finish(const struct moment_filter *filter, struct warnings *warnings,
                          struct error *error)
{
    return owner_picker_finish(&filter->owners, warnings, error);
}

void moment_filter_free(struct moment_filter *filter)
{
    owner_picker_free(&filter->owners);
    region_filter_free(filter->regions);
}
