/* Runs the steps of a search over a recording, and makes named, nested instances of its pairs. */
#include "wpa/regions/regions.h"

#include "analysis/collector.h"
#include "base/bisect.h"
#include "base/text.h"
#include "model/command_line.h"
#include "wpa/regions/figures.h"
#include "wpa/regions/search.h"

#include <math.h>

/* An instance that may be a parent. */
struct candidate {
    uint32_t key, index;
    double start_ms;
    double reach_ms; /* the latest stop of this one and of those before it with its key */
};

struct candidates {
    struct intern keys;
    ARRAY(struct candidate) list; /* by key, then start */
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->index, b->index);
}

static void collect_candidates(struct region_search *search, uint32_t child, uint32_t parent,
                               struct candidates *candidates)
{
    const struct match *match = &search->definitions->list.items[child].parenting;
    const struct region_finding *finding = &search->findings[parent];
    for (uint32_t i = 0; i < finding->pairs.count; i++) {
        struct pair pair = finding->pairs.items[i];
        if (!region_search_make_key(search, child, match, 1, pair.start))
            continue;
        uint32_t key = intern_add(&candidates->keys, buffer_bytes(&search->key));
        ARRAY_PUSH(candidates->list,
                   (struct candidate){ key, i, pair.start->time_ms, pair.stop->time_ms });
    }
    ARRAY_SORT(candidates->list, compare_candidates);

    struct candidate *list = candidates->list.items;
    for (size_t i = 1; i < candidates->list.count; i++)
        if (list[i].key == list[i - 1].key)
            list[i].reach_ms = MAX(list[i].reach_ms, list[i - 1].reach_ms);
}

/* Returns the number, from 1, of the earliest instance that encloses the span; or 0. */
static uint32_t find_parent(const struct candidates *candidates, uint32_t key, struct span span)
{
    const struct candidate *list = candidates->list.items;
    size_t low = 0;
    BISECT(low, candidates->list.count, middle,
           list[middle].key < key ||
               (list[middle].key == key && list[middle].reach_ms < span.stop_ms));
    if (low == candidates->list.count || list[low].key != key || list[low].start_ms > span.start_ms)
        return 0;
    return list[low].index + 1;
}

static void link_to_parents(struct region_search *search, uint32_t child, uint32_t parent,
                            struct region_instance *instances)
{
    const struct match *match = &search->definitions->list.items[child].parenting;
    const struct region_finding *finding = &search->findings[child];
    struct candidates candidates = { 0 };

    collect_candidates(search, child, parent, &candidates);
    for (size_t i = 0; i < finding->pairs.count; i++) {
        if (region_search_make_key(search, child, match, 0, finding->pairs.items[i].start)) {
            uint32_t key = intern_find(&candidates.keys, buffer_bytes(&search->key));
            /* One that never stopped belongs to the parent in which it started. */
            struct span span = instances[i].span;
            span.stop_ms = instances[i].is_open ? span.start_ms : span.stop_ms;
            instances[i].parent_number = find_parent(&candidates, key, span);
        }
        instances[i].is_orphan = instances[i].parent_number == 0;
    }
    intern_free(&candidates.keys);
    ARRAY_FREE(candidates.list);
}

/* Skips along a chain of instances to the first that stops no earlier than `ms`. */
static uint32_t first_lasting_until(const struct region_instance *instances, const uint32_t *below,
                                    uint32_t at, double ms)
{
    while (at != NONE && instances[at].span.stop_ms < ms)
        at = below[at];
    return at;
}

/*
 * Each key has a chain of earlier instances, latest start first. One that a later instance outlasts
 * can never again be the most recent encloser, so it leaves the chain.
 */
static void nest_in_self(struct region_search *search, uint32_t definition,
                         struct region_instance *instances)
{
    const struct match *match = &search->definitions->list.items[definition].self_nesting;
    const struct region_finding *finding = &search->findings[definition];
    uint32_t *below = allocate(finding->pairs.count, sizeof *below);
    struct intern keys = { 0 };
    struct map heads = { 0 };

    for (uint32_t i = 0; i < finding->pairs.count; i++) {
        const struct mark *start = finding->pairs.items[i].start;
        for (int side = 0; side <= 1; side++) {
            if (!region_search_make_key(search, definition, match, side, start))
                continue;
            uint32_t key = intern_add(&keys, buffer_bytes(&search->key));
            uint32_t encloser = first_lasting_until(instances, below, map_get(&heads, key),
                                                    instances[i].span.stop_ms);
            if (side == 1) {
                below[i] = encloser;
                map_put(&heads, key, i);
            } else if (encloser != NONE) {
                instances[i].nesting = instances[encloser].nesting + 1;
            }
        }
    }
    map_free(&heads);
    intern_free(&keys);
    free(below);
}

/* All definitions must be settled. `instances` has one entry for each pair. */
static void link_instances(struct region_search *search, uint32_t definition,
                           struct region_instance *instances)
{
    const struct definition *list = search->definitions->list.items;
    if (search->findings[definition].pairs.count == 0)
        return;

    uint32_t parent = list[definition].parent;
    while (parent != NONE && definition_is_container(&list[parent]))
        parent = list[parent].parent;
    if (parent != NONE)
        link_to_parents(search, definition, parent, instances);
    if (list[definition].self_nesting.is_given)
        nest_in_self(search, definition, instances);
}

struct evaluation {
    struct definitions definitions;
    struct region_search search;
    double shutdown_ms, rundown_ms;
    struct regions *regions;
    struct intern names;
    ARRAY(const char *) name_copies; /* by name: in the result's arena */
};

static bool is_closing_rundown(const struct event_type *type)
{
    if (type->provider == PROVIDER_CLR_RUNDOWN)
        return true;
    const struct record_type *meaning = record_type_of(type);
    return meaning->change == CHANGE_CLOSING_RUNDOWN && meaning->kind != KIND_IMAGE;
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

/* Arguments may hold secrets, so a whole command line shows only its program, and a part nothing.
 */
static void add_program(struct buffer *out, const char *field_name, const struct field *field)
{
    struct buffer line = { 0 };
    if (text_ends_with_any_case(field_name, "Line"))
        field_add_text(field, SPELL_PLAIN, &line);
    struct bytes program = command_line_split(buffer_text(&line), "").program;
    buffer_add(out, program.data, program.size);
    buffer_free(&line);
}

static bool add_field(struct region_search *search, const struct name_field *wanted,
                      const struct mark *mark)
{
    struct event event = mark_as_event(mark);
    struct field field;
    uint64_t pid;
    if (!payload_field_named(&event, wanted->name, &field))
        return false;
    if (search->scratch.size)
        buffer_add_char(&search->scratch, '.');
    if (!search->shows_arguments && is_command_line_field(wanted->name)) {
        add_program(&search->scratch, wanted->name, &field);
        return true;
    }

    uint32_t process = NONE;
    if (wanted->is_pid && field_integer(&field, &pid))
        process = process_table_find(&search->recording->process_table,
                                     (struct subject){ (int64_t)pid, NO_ID }, mark->time_ms)
                      .process;
    const char *name =
        process == NONE ? "" : search->recording->trace->processes.items[process].name;
    if (*name)
        buffer_format(&search->scratch, "%s (", name);
    field_add_text(&field, SPELL_PLAIN, &search->scratch);
    if (*name)
        buffer_add_char(&search->scratch, ')');
    return true;
}

/* Returns the name of an instance, which is valid until the search is next used. */
static const char *instance_name(struct region_search *search, uint32_t definition,
                                 struct pair pair)
{
    const struct naming_rule *naming = &search->definitions->list.items[definition].naming;
    if (naming->region.node && naming->fields.count == 0) {
        uint32_t other = naming->region.definition;
        bool is_present = other != NONE && search->findings[other].pairs.count > 0;
        const char *name = is_present ? naming->if_present : naming->if_absent;
        return name ? name : "";
    }

    buffer_truncate(&search->scratch, 0);
    for (size_t i = 0; i < naming->fields.count; i++) {
        const struct name_field *field = &naming->fields.items[i];
        if ((field->from_start && add_field(search, field, pair.start)) || pair.is_unmatched)
            continue;
        if (!field->from_stop || !add_field(search, field, pair.stop))
            search->findings[definition].missing_name_field = field->name;
    }
    return buffer_text(&search->scratch);
}

static struct region_instance instance_of(struct evaluation *run, uint32_t definition,
                                          struct pair pair, size_t index)
{
    const char *name = instance_name(&run->search, definition, pair);
    uint32_t id = intern_add(&run->names, bytes_of_text(name));
    if (id == run->name_copies.count)
        ARRAY_PUSH(run->name_copies, arena_text(&run->regions->arena, name));

    bool is_everywhere = run->search.definitions->list.items[definition].pairing.holds_all_threads;
    return (struct region_instance){
        .span = { pair.start->time_ms, MAX(pair.stop->time_ms, pair.start->time_ms) },
        .pid = pair.start->pid,
        .tid = is_everywhere ? NO_ID : pair.start->tid,
        .stop_tid = is_everywhere ? NO_ID : pair.stop->tid,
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
    link_instances(&run->search, index, list);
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
    return arena_take(arena, &text);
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

/* An expression that takes too long comes from a file, so it is an error of input, not of usage. */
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

    regions->range = (struct span){ 0, regions->duration_ms };
    regions_add_up(regions, run->shutdown_ms, run->rundown_ms);
    return expressions_ok(definitions, error);
}

static bool begin_evaluation(struct evaluation *run, const struct trace *trace,
                             struct recording *recording, struct texts files, struct error *error)
{
    run->regions = allocate(1, sizeof *run->regions);
    run->regions->duration_ms = trace->duration_ms;
    run->shutdown_ms = recording ? event_stats_shutdown_ms(&recording->stats) : NAN;
    run->rundown_ms = NAN;
    run->definitions.is_for_benchmark =
        recording && recording_has_provider(recording, BENCHMARK_PROVIDER);
    if (!definitions_load(&run->definitions, files, &run->regions->warnings, error))
        return false;
    region_search_begin(&run->search, recording, &run->definitions);
    return true;
}

/* Leaves only the regions. */
static void end_evaluation(struct evaluation *run)
{
    if (run->search.definitions)
        region_search_free(&run->search);
    definitions_free(&run->definitions);
    intern_free(&run->names);
    ARRAY_FREE(run->name_copies);
}

struct regions *regions_find(const struct trace *trace, struct recording *recording,
                             struct texts files, bool shows_arguments, struct progress *progress,
                             struct error *error)
{
    struct evaluation run = { 0 };
    bool ok = begin_evaluation(&run, trace, recording, files, error);

    run.search.shows_arguments = shows_arguments;
    ok = ok &&
         (!recording ||
          recording_scan(recording, (struct event_sink){ take_event, &run }, progress, error)) &&
         conclude(&run, progress, error);
    end_evaluation(&run);
    if (!ok) {
        regions_free(run.regions);
        return NULL;
    }
    if (!recording)
        warn(&run.regions->warnings, WARNING_INCOMPLETE,
             "regions are found among events, and a %s file has none; use an ETL or a nettrace",
             trace->format);
    return run.regions;
}

/* The rest is the same evaluation as a collector, for the built-in definitions. */

static bool concerns_builtin_regions(const struct event_type *type)
{
    return type->provider == PROVIDER_CLR || is_closing_rundown(type) ||
           strcmp(type->provider_name, BENCHMARK_PROVIDER) == 0;
}

static bool begin_job(struct job *job, struct error *error)
{
    return begin_evaluation(job->state, job->trace, job->recording, (struct texts){ 0 }, error);
}

static void take_record(struct job *job, const struct record *record)
{
    take_event(job->state, record->event);
}

static bool finish_job(struct job *job, struct error *error)
{
    return conclude(job->state, NULL, error);
}

static void free_job(struct job *job)
{
    end_evaluation(job->state);
}

static void release_regions(void *state)
{
    regions_free(((struct evaluation *)state)->regions);
}

const struct collector regions_collector = {
    .analysis = { .name = "regions",
                  .takes_type = concerns_builtin_regions,
                  .state_size = sizeof(struct evaluation),
                  .begin = begin_job,
                  .take = take_record,
                  .finish = finish_job,
                  .free = free_job },
    .release = release_regions,
};

const struct regions *regions_collected(const struct recording *recording)
{
    const struct collected *collected = recording_collected(recording, &regions_collector);

    return collected ? ((const struct evaluation *)collected->state)->regions : NULL;
}
