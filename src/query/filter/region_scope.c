/* The regions within a query's processes, threads and time range. */
#include "query/filter/region_filter.h"

#include "document/lookup.h"
#include "query/filter/picker.h"

#include <math.h>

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
