/* Runs the steps of a search over a document, and keeps the results. */
#include "wpa/regions/regions.h"

#include "document/overview.h"
#include "wpa/regions/figures.h"
#include "wpa/regions/search.h"

#include <math.h>

struct evaluation {
    struct region_search search;
    double shutdown_ms, rundown_ms;
    struct regions *regions;
    struct intern names;
    ARRAY(const char *) name_copies; /* by name: in the result's arena */
};

static bool is_closing_rundown(const struct event_type *type)
{
    enum { DATA_COLLECTION_END = 4, PROCESS_GROUP = 0x03, THREAD_GROUP = 0x05 };
    return type->provider == PROVIDER_CLR_RUNDOWN ||
           (type->provider == PROVIDER_KERNEL && type->opcode == DATA_COLLECTION_END &&
            (type->id >> 8 == PROCESS_GROUP || type->id >> 8 == THREAD_GROUP));
}

static bool take_event(void *context, const struct event *event)
{
    struct evaluation *run = context;
    if (event->time_ms >= run->shutdown_ms && isnan(run->rundown_ms) &&
        is_closing_rundown(event->type))
        run->rundown_ms = event->time_ms;
    region_search_take_event(&run->search, event);
    return true;
}

static struct region_instance instance_of(struct evaluation *run, uint32_t definition,
                                          struct pair pair, size_t index)
{
    const char *name = region_search_name(&run->search, definition, pair);
    uint32_t id = intern_add(&run->names, bytes_of_text(name));
    if (id == run->name_copies.count)
        ARRAY_PUSH(run->name_copies, arena_text(&run->regions->arena, name));

    return (struct region_instance){
        .span = { pair.start->time_ms, MAX(pair.stop->time_ms, pair.start->time_ms) },
        .pid = pair.start->pid,
        .tid = pair.start->tid,
        .stop_tid = pair.stop->tid,
        .name = run->name_copies.items[id],
        .number = (uint32_t)index + 1,
        .is_unmatched = pair.is_unmatched,
        .is_open = pair.is_open,
    };
}

static void add_instances(struct evaluation *run, uint32_t index)
{
    struct arena *arena = &run->regions->arena;
    struct region *region = &run->regions->items[index];
    const struct region_finding *finding = &run->search.findings[index];

    struct region_instance *list = arena_allocate(arena, finding->pairs.count, sizeof *list);
    for (size_t i = 0; i < finding->pairs.count; i++)
        list[i] = instance_of(run, index, finding->pairs.items[i], i);
    region_search_link(&run->search, index, list);
    region->instances = list;
    region->instance_count = finding->pairs.count;
    region->why = region_search_explain(&run->search, index, arena);
}

static const char *metadata_of(struct arena *arena, const struct xml_node *region)
{
    const struct xml_node *metadata = xml_node_child(region, "Metadata");
    if (!metadata)
        return "";
    struct buffer text = { 0 };
    FOR_EACH_CHILD (item, metadata) {
        if (!xml_node_is(item, "WhenEmpty"))
            buffer_format(&text, "%s%s=%s", text.size ? "; " : "", item->name,
                          item->text ? item->text : "");
    }
    const char *copy = arena_text(arena, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

static void describe_region(struct regions *regions, uint32_t index,
                            const struct definition *definition)
{
    struct arena *arena = &regions->arena;
    struct region *region = &regions->items[index];
    *region = (struct region){ .label = arena_text(arena, definition->label),
                               .name = arena_text(arena, definition->name),
                               .metadata = metadata_of(arena, definition->node),
                               .guid = definition->guid,
                               .parent = definition->parent,
                               .end = definition->end,
                               .is_container = definition_is_container(definition) };
    region->path = region->label;
    if (region->parent != NONE) {
        const struct region *parent = &regions->items[region->parent];
        region->path = arena_format(arena, "%s/%s", parent->path, region->label);
        region->depth = parent->depth + 1;
    }
}

/* One that takes too long is the file's fault, not the options'. */
static bool expressions_ok(const struct definitions *definitions, struct error *error)
{
    if (patterns_ok(&definitions->regexes, error))
        return true;
    error->kind = ERROR_INPUT;
    error_prefix(error, "in the region definitions");
    return false;
}

static bool conclude(struct evaluation *run, struct progress *progress, struct error *error)
{
    const struct definitions *definitions = run->search.definitions;
    struct regions *regions = run->regions;
    uint32_t count = (uint32_t)definitions->list.count;

    progress_begin(progress, "pairing regions", 2 * (uint64_t)count);
    for (uint32_t i = 0; i < count; i++) {
        region_search_settle(&run->search, definitions->order.items[i]);
        if (!progress_update(progress, i, error))
            return false;
    }
    regions->items = arena_allocate(&regions->arena, count, sizeof *regions->items);
    regions->count = count;
    for (uint32_t i = 0; i < count; i++) {
        describe_region(regions, i, &definitions->list.items[i]);
        regions->items[i].coverage = run->search.findings[i].coverage;
        if (!regions->items[i].is_container)
            add_instances(run, i);
        if (!progress_update(progress, (uint64_t)count + i, error))
            return false;
    }

    regions->duration_ms = run->search.document->trace.duration_ms;
    regions->range = (struct span){ 0, regions->duration_ms };
    regions_add_up(regions, run->shutdown_ms, run->rundown_ms);
    return expressions_ok(definitions, error);
}

static bool search_document(struct document *document, const struct definitions *definitions,
                            bool shows_arguments, struct regions *regions,
                            struct progress *progress, struct error *error)
{
    struct evaluation run = { .shutdown_ms = overview_milestones(document).shutdown_ms,
                              .rundown_ms = NAN,
                              .regions = regions };
    region_search_begin(&run.search, document, definitions);
    run.search.shows_arguments = shows_arguments;
    bool ok = document_scan(document, (struct event_sink){ take_event, &run }, progress, error) &&
              conclude(&run, progress, error);
    region_search_free(&run.search);
    intern_free(&run.names);
    ARRAY_FREE(run.name_copies);
    return ok;
}

static struct regions *evaluate(struct document *document, struct texts files, bool shows_arguments,
                                struct progress *progress, struct error *error)
{
    struct regions *regions = allocate(1, sizeof *regions);
    struct definitions definitions = { 0 };
    bool ok = definitions_load(&definitions, files, &regions->warnings, error) &&
              search_document(document, &definitions, shows_arguments, regions, progress, error);
    definitions_free(&definitions);
    if (!ok) {
        regions_free(regions);
        return NULL;
    }
    if (!document->events)
        warn(&regions->warnings, WARNING_INCOMPLETE,
             "regions are found among events, and a %s file has none; use an ETL or a nettrace",
             document->trace.format);
    return regions;
}

/* The results that a document keeps, one for each list of definition files. */
struct region_cache {
    struct texts files;
    bool shows_arguments;
    struct regions *regions;
    struct region_cache *older;
};

const struct regions *document_regions(struct document *document, struct texts files,
                                       bool shows_arguments, struct progress *progress,
                                       struct error *error)
{
    for (const struct region_cache *known = document->regions; known; known = known->older)
        if (texts_equal(known->files, files) && known->shows_arguments == shows_arguments)
            return known->regions;

    struct regions *regions = evaluate(document, files, shows_arguments, progress, error);
    if (!regions)
        return NULL;
    struct region_cache *entry = allocate(1, sizeof *entry);
    *entry = (struct region_cache){ .shows_arguments = shows_arguments,
                                    .regions = regions,
                                    .older = document->regions };
    for (size_t i = 0; i < files.count; i++)
        entry->files = texts_with(&regions->arena, entry->files, files.items[i]);
    document->regions = entry;
    return regions;
}

void region_cache_free(struct region_cache *cache)
{
    while (cache) {
        struct region_cache *older = cache->older;
        regions_free(cache->regions);
        free(cache);
        cache = older;
    }
}
