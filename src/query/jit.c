#include "query/jit.h"

#include "analysis/collector.h"
#include "base/text.h"
#include "events/fields.h"
#include "query/filter/region_filter.h"

enum { CLR_METHOD_LOAD = 143 };

/* Only the background compiles for these two tiers. */
enum { TIER_1 = 4, TIER_1_INSTRUMENTED = 7 };

static bool is_method_load(const struct event_type *type)
{
    return type->provider == PROVIDER_CLR && type->id == CLR_METHOD_LOAD;
}

static void take_load(struct job *job, const struct record *record)
{
    uint64_t tier = 0;

    event_field_integer(record->event, "OptimizationTier", &tier);
    if (tier == TIER_1 || tier == TIER_1_INSTRUMENTED)
        map_put(job->state, (uint64_t)record->actor.tid, 0);
}

static void release_threads(void *state)
{
    map_free(state);
}

const struct collector tiering_collector = {
    .analysis = { .name = "tiering",
                  .takes_type = is_method_load,
                  .state_size = sizeof(struct map),
                  .take = take_load },
    .release = release_threads,
};

static bool is_tracing_code(const char *method)
{
    return text_starts_with(method, "System.Diagnostics.Tracing.") ||
           text_starts_with(method, "System.Diagnostics.Metrics.") ||
           strstr(method, "EventSource.");
}

/*
 * Tracing code brings generics and reflection along, which no name gives away. But it runs on
 * threads of its own, where one compilation in every few is plainly its.
 */
static void find_tracing_threads(const struct region *jit, struct map *threads)
{
    enum { FEW = 4 };
    struct map all = { 0 }, tracing = { 0 };

    for (size_t i = 0; i < jit->instance_count; i++) {
        uint64_t tid = (uint64_t)jit->instances[i].tid;
        map_put(&all, tid, map_get_or_put(&all, tid, 0) + 1);
        map_put(&tracing, tid,
                map_get_or_put(&tracing, tid, 0) + is_tracing_code(jit->instances[i].name));
    }
    for (size_t i = 0; i < jit->instance_count; i++) {
        uint64_t tid = (uint64_t)jit->instances[i].tid;
        if (map_get(&tracing, tid) * FEW >= map_get(&all, tid))
            map_put(threads, tid, 0);
    }
    map_free(&all);
    map_free(&tracing);
}

bool jit_cost_of(struct document *document, const struct regions *regions, struct jit_cost *cost,
                 struct progress *progress, struct error *error)
{
    const struct region *jit = regions_named(regions, "JIT");
    const struct collected *tiering;
    struct map tracing = { 0 };

    *cost = (struct jit_cost){ 0 };
    if (!document_collect(document, &tiering_collector, &tiering, progress, error))
        return false;
    find_tracing_threads(jit, &tracing);
    for (size_t i = 0; i < jit->instance_count; i++) {
        const struct region_instance *method = &jit->instances[i];
        double ms = method->span.stop_ms - method->span.start_ms;
        if (map_get(tiering->state, (uint64_t)method->tid) != NONE ||
            map_get(&tracing, (uint64_t)method->tid) != NONE || is_tracing_code(method->name)) {
            cost->other_ms += ms;
        } else {
            cost->waited_ms += ms;
            cost->count++;
        }
    }
    map_free(&tracing);
    return true;
}

struct regions *query_runtime_regions(struct document *document, const struct query *query,
                                      struct progress *progress, struct error *error)
{
    struct query plain = { .selection = query->selection };

    plain.selection.region_files.count = plain.selection.regions.count = 0;
    return query_regions(document, &plain, progress, error);
}
