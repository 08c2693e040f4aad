#include "analysis/source_plan.h"

#include "analysis/operations/operations.h"
#include "analysis/sources/table.h"
#include "base/number.h"
#include "base/text.h"

#define GC_CAUSES "gc-triggered"

#define SWITCH_KINDS (KIND_BIT(KIND_SWITCH) | KIND_BIT(KIND_WAIT))

/* The sources that each answer one question, with the events that they weigh. */
static const struct topic {
    const struct analysis *analysis;
    uint64_t kinds;
    bool is_time;
    const char *noun; /* for its events */
} topics[] = {
    { &cpu_analysis, KIND_BIT(KIND_SAMPLE), true, "CPU sample" },
    { &thread_time_analysis, KIND_BIT(KIND_SAMPLE) | SWITCH_KINDS | KIND_BIT(KIND_THREAD_SAMPLE),
      true, "scheduling" },
    { &exceptions_analysis, KIND_BIT(KIND_THROW) | KIND_BIT(KIND_ACCESS_VIOLATION), false,
      "exception" },
    { &alloc_analysis, KIND_BIT(KIND_ALLOCATION), false, "allocation" },
    { &contention_analysis, KIND_BIT(KIND_CONTENTION), false, "lock" },
};

static double count_events(const struct recording *recording, uint64_t kinds)
{
    const struct event_type *type;
    double count = 0;

    for (uint32_t i = 0; (type = event_type_at(recording->events, i)); i++)
        if (kinds & KIND_BIT(record_type_of(type)->kind))
            count += (double)event_type_count(type);
    return count;
}

static bool has_data(const struct recording *recording, const struct analysis *analysis)
{
    for (size_t i = 0; i < recording->computed.count; i++)
        if (strcmp(recording->computed.items[i].key, analysis->name) == 0)
            return recording->computed.items[i].source->samples.count > 0;
    return analysis->has_data(&recording->stats);
}

/* A recording without samples was made for the events of which it has most. */
static const struct analysis *largest_topic(const struct recording *recording)
{
    const struct analysis *largest = NULL;
    double most = 0;

    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        double count = topics[i].is_time ? 0 : count_events(recording, topics[i].kinds);
        if (count > most && has_data(recording, topics[i].analysis)) {
            most = count;
            largest = topics[i].analysis;
        }
    }
    return largest;
}

/* A user's declaration comes after a built-in one of that name, and replaces it. */
static const struct event_source *declared_as(struct event_sources declared, const char *name)
{
    for (size_t i = declared.count; i-- > 0;)
        if (strcmp(declared.items[i].name, name) == 0)
            return &declared.items[i];
    return NULL;
}

static bool has_gc_causes(const struct recording *recording, struct event_sources declared)
{
    const struct event_source *causes = declared_as(declared, GC_CAUSES);

    return causes && event_source_has_data(recording, causes);
}

/* Whether nothing but the runtime's collector logged events with stacks. */
static bool has_only_gc_stacks(const struct recording *recording)
{
    const struct event_stats *stats = &recording->stats;

    for (uint32_t i = 0; i < stats->has_stacks.count; i++) {
        const struct event_type *type = event_type_at(recording->events, i);
        if (stats->has_stacks.items[i] &&
            (type->provider != PROVIDER_CLR || !text_starts_with(type->name, "GC/")))
            return false;
    }
    return true;
}

static const char *default_source_name(const struct recording *recording,
                                       struct event_sources declared)
{
    if (recording->trace->calls)
        return "calls";
    if (event_stats_has(&recording->stats, KIND_THREAD_SAMPLE) &&
        has_data(recording, &thread_time_analysis))
        return thread_time_analysis.name;
    if (has_data(recording, &cpu_analysis))
        return cpu_analysis.name;

    const struct analysis *largest = largest_topic(recording);
    if (largest)
        return largest->name;
    if (has_only_gc_stacks(recording) && has_gc_causes(recording, declared))
        return GC_CAUSES;
    return has_data(recording, &any_analysis) ? any_analysis.name : all_events_analysis.name;
}

/* An ordinary profile has some allocations and exceptions too, which need no mention. */
void default_source_note_others(const struct recording *recording, struct source *source)
{
    uint64_t own_kinds = 0, other_kinds = 0;
    struct buffer counts = { 0 }, names = { 0 };

    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        if (strcmp(topics[i].analysis->name, source->name) == 0)
            own_kinds = topics[i].kinds;
        else if (has_data(recording, topics[i].analysis))
            other_kinds |= topics[i].kinds;
    }
    double others = count_events(recording, other_kinds & ~own_kinds);
    if (others <= count_events(recording, own_kinds))
        return;
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        /* There are at most four others, so one has a fifth of their events. */
        double count = count_events(recording, topics[i].kinds & other_kinds & ~own_kinds);
        if (count < others / 5 || !has_data(recording, topics[i].analysis))
            continue;
        buffer_format(&counts, "%s%s %s event%s", counts.size ? " and " : "",
                      number_grouped(count, 0).text, topics[i].noun, plural(count));
        buffer_format(&names, "%s%s", names.size ? " or " : "", topics[i].analysis->name);
    }
    warn_about(&source->warnings, WARNING_NOTE, TOPIC_OTHER_EVENTS, "",
               "the file also holds %s; --source %s shows them", buffer_text(&counts),
               buffer_text(&names));
    buffer_free(&counts);
    buffer_free(&names);
}

const char *source_choice_name(const struct source_choice *choice)
{
    if (!choice)
        return NULL;
    return choice->name ? choice->name : choice->custom.events.count ? event_analysis.name : NULL;
}

bool source_is_of_events(const struct source_choice *choice, const char *name)
{
    bool found = strcmp(name, "event") == 0;
    for (size_t i = 0; i < choice->declared.count; i++)
        found |= strcmp(choice->declared.items[i].name, name) == 0;
    return found;
}

const char *recording_source_name(const struct recording *recording,
                                  const struct source_choice *choice)
{
    if (source_choice_name(choice))
        return source_choice_name(choice);
    return default_source_name(recording, choice ? choice->declared : (struct event_sources){ 0 });
}

size_t recording_list_sources(const struct recording *recording, struct event_sources declared,
                              struct arena *arena, struct source_listing **listing)
{
    const struct analysis *analysis;
    size_t count = 0, room = declared.count + 1;

    while (analysis_at(room - declared.count - 1))
        room++;
    *listing = arena_allocate(arena, room, sizeof **listing);
    if (recording->trace->calls)
        (*listing)[count++] =
            (struct source_listing){ "calls", "calls", "every call, in order", true };
    for (size_t i = 0; (analysis = analysis_at(i)); i++) {

        if (analysis->has_data && !declared_as(declared, analysis->name))
            (*listing)[count++] = (struct source_listing){
                analysis->name, analysis_unit(analysis, recording), analysis->description,
                analysis->has_data(&recording->stats) ||
                    (analysis == &activities_analysis && operations_occur(recording))
            };
    }
    for (size_t i = 0; i < declared.count; i++) {
        const struct event_source *source = &declared.items[i];
        if (declared_as(declared, source->name) == source)
            (*listing)[count++] =
                (struct source_listing){ source->name, event_source_unit(source),
                                         source->description ? source->description
                                                             : event_analysis.description,
                                         event_source_has_data(recording, source) };
    }
    return count;
}

static bool fail_unknown_source(const struct recording *recording, struct event_sources declared,
                                const char *name, struct error *error)
{
    struct arena arena = { 0 };
    struct buffer names = { 0 };
    struct source_listing *listing;
    size_t count = recording_list_sources(recording, declared, &arena, &listing);

    for (size_t i = 0; i < count; i++)
        buffer_format(&names, "%s, ", listing[i].name);
    error_set(error, ERROR_USAGE, "%s: there is no source '%s'; choose from: %s%s",
              recording->label, name, buffer_text(&names), event_analysis.name);
    buffer_free(&names);
    arena_free(&arena);
    return false;
}

static void add_key_part(struct buffer *key, char part, const char *text)
{
    if (text)
        buffer_format(key, "\n%c%zu:%s", part, strlen(text), text);
}

/* What the command line says of events narrows a declared source, or replaces its parts. */
static void plan_events(struct source_plan *plan, const struct event_source *custom)
{
    struct event_source *events = &plan->events;

    if (custom->events.count)
        events->events = custom->events;
    for (size_t i = 0; i < custom->where.count; i++)
        events->where = texts_with(&plan->arena, events->where, custom->where.items[i]);
    events->leaf = custom->leaf ? custom->leaf : events->leaf;
    events->weight = custom->weight ? custom->weight : events->weight;

    for (size_t i = 0; i < events->events.count; i++)
        add_key_part(&plan->key, 'e', events->events.items[i]);
    for (size_t i = 0; i < events->where.count; i++)
        add_key_part(&plan->key, 'f', events->where.items[i]);
    add_key_part(&plan->key, 'l', events->leaf);
    add_key_part(&plan->key, 'w', events->weight);
}

bool source_plan_make(const struct recording *recording, const struct source_choice *choice,
                      const char *name, struct source_plan *plan, struct error *error)
{
    const struct source_choice nothing = { 0 };

    choice = choice ? choice : &nothing;
    const struct event_source *declared = declared_as(choice->declared, name);
    plan->analysis = declared ? &event_analysis : analysis_named(name);
    if (!plan->analysis)
        return fail_unknown_source(recording, choice->declared, name, error);
    buffer_add_text(&plan->key, name);
    if (plan->analysis == &event_analysis) {
        plan->events = declared ? *declared : (struct event_source){ .name = name };
        plan_events(plan, &choice->custom);
    }
    return true;
}

void source_plan_free(struct source_plan *plan)
{
    arena_free(&plan->arena);
    buffer_free(&plan->key);
}
