#include "analysis/source_plan.h"

#include "analysis/default_source.h"
#include "analysis/sources/table.h"

const char *source_choice_name(const struct source_choice *choice)
{
    if (!choice)
        return NULL;
    return choice->name ? choice->name : choice->custom.events.count ? event_analysis.name : NULL;
}

const char *recording_source_name(const struct recording *recording,
                                  const struct source_choice *choice)
{
    if (source_choice_name(choice))
        return source_choice_name(choice);
    return default_source_name(recording, choice ? choice->declared : (struct event_sources){ 0 });
}

/* A user's declaration comes after a built-in one of that name, and replaces it. */
static const struct event_source *declared_as(struct event_sources declared, const char *name)
{
    for (size_t i = declared.count; i-- > 0;)
        if (strcmp(declared.items[i].name, name) == 0)
            return &declared.items[i];
    return NULL;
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
        bool has_own_unit = analysis->nettrace_unit && !recording->events->is_etl;
        if (analysis->has_data && !declared_as(declared, analysis->name))
            (*listing)[count++] = (struct source_listing){
                analysis->name, has_own_unit ? analysis->nettrace_unit : analysis->unit,
                analysis->description, analysis->has_data(&recording->stats)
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
