#include "analysis/recording.h"

#include "analysis/pass.h"
#include "analysis/profiler.h"
#include "analysis/sources/table.h"

/* A source choice, worked out. */
struct plan {
    const struct analysis *analysis;
    struct event_source events; /* for event_analysis */
    struct arena arena;
    struct buffer key;
};

struct recording *recording_new(struct trace *trace, struct event_stream *events, const char *label)
{
    struct recording *recording = allocate(1, sizeof *recording);

    *recording = (struct recording){
        .trace = trace,
        .events = events,
        .label = label,
        .roster = { .trace = trace, .is_64_bit = events->pointer_size == 8 },
        .code.images = { .roster = &recording->roster, .is_etl = events->is_etl },
        .census = census_empty(),
    };
    return recording;
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    roster_free(&recording->roster);
    code_free(&recording->code);
    census_free(&recording->census);
    for (size_t i = 0; i < recording->computed.count; i++)
        free(recording->computed.items[i].key);
    ARRAY_FREE(recording->computed);
    free(recording);
}

/* NULL when the choice leaves it to the default. */
static const char *chosen_name(const struct source_choice *choice)
{
    if (!choice)
        return NULL;
    return choice->name ? choice->name : choice->custom.events.count ? event_analysis.name : NULL;
}

const char *recording_source_name(const struct recording *recording,
                                  const struct source_choice *choice)
{
    const struct analysis *preferred[] = { &cpu_analysis, &exceptions_analysis, &any_analysis };

    if (chosen_name(choice))
        return chosen_name(choice);
    if (recording->trace->calls)
        return "calls";
    if (census_has(&recording->census, KIND_THREAD_SAMPLE))
        return thread_time_analysis.name;
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        if (preferred[i]->has_data(&recording->census))
            return preferred[i]->name;
    return all_events_analysis.name;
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
                analysis->description, analysis->has_data(&recording->census)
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
static void plan_events(struct plan *plan, const struct event_source *custom)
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

static bool make_plan(const struct recording *recording, const struct source_choice *choice,
                      const char *name, struct plan *plan, struct error *error)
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

static struct job *add_planned_job(struct pass *pass, const struct plan *plan, struct error *error)
{
    return pass_add_job(pass, plan->analysis,
                        plan->analysis == &event_analysis ? &plan->events : NULL, error);
}

static void free_plan(struct plan *plan)
{
    arena_free(&plan->arena);
    buffer_free(&plan->key);
}

static void explain(const struct job *job, struct source *source)
{
    const struct recording *recording = job->recording;
    bool is_etl = recording->events->is_etl;
    const char *lack = is_etl ? job->analysis->etl_lack : job->analysis->nettrace_lack;

    if (source->samples.count == 0 && lack)
        warn(&source->warnings, WARNING_PLAIN, "%s: the source %s is empty: %s", recording->label,
             source->name, lack);
    /* The warning of a cut already says that names are missing. */
    if (job->resolver.met_unknown_code && !is_etl && !recording->events->is_cut &&
        !recording->census.has_method_rundown &&
        !census_has(&recording->census, KIND_UNIVERSAL_MAPPING))
        warn(&source->warnings, WARNING_PLAIN,
             "%s: the recording has no rundown, so only methods compiled while it ran have names "
             "and the rest show as ?!?. The runtime lists all its code when a recording stops: "
             "let the program exit normally, or stop the recording first",
             recording->label);
}

static bool keep_source(struct job *job, const char *key, struct error *error)
{
    struct recording *recording = job->recording;
    struct source *source = pass_finish_job(job, error);

    if (!source)
        return false;
    explain(job, source);
    ARRAY_PUSH(recording->trace->sources, source);
    ARRAY_PUSH(recording->computed, (struct computed_source){ copy_text(key), source });
    return true;
}

/* Which source is the default shows only at the end, so the likely ones are computed meanwhile. */
static void add_likely_jobs(struct pass *pass, struct error *error)
{
    struct job *cpu = pass_add_job(pass, &cpu_analysis, NULL, error);

    if (pass->recording->events->is_etl)
        return;
    cpu->kinds = KIND_BIT(KIND_UNIVERSAL_CPU);
    pass_add_job(pass, &thread_time_analysis, NULL, error);
}

static void drop_unfit_jobs(struct pass *pass, bool were_guessed)
{
    const struct recording *recording = pass->recording;
    bool learnt_late =
        recording->events->learnt_schemas_late || recording->events->learnt_files_late;

    for (size_t i = 1; i < pass->job_count; i++) {
        struct job *job = pass->jobs[i];
        if ((were_guessed &&
             strcmp(job->source->name, recording_source_name(recording, NULL)) != 0) ||
            (learnt_late && job->analysis->reads_fields))
            pass_drop_job(pass, job);
    }
}

static int compare_exceptions(const void *left, const void *right)
{
    const struct exception *a = left, *b = right;

    return a->time_ms != b->time_ms ? COMPARE(a->time_ms, b->time_ms)
                                    : COMPARE(a->sequence, b->sequence);
}

static void conclude_first_scan(struct recording *recording, struct profiler *profiler)
{
    struct trace *trace = recording->trace;
    const struct event_stream *events = recording->events;

    trace->duration_ms = events->duration_ms;
    trace->event_count = events->event_count;
    trace->events_lost = events->events_lost;
    roster_seal(&recording->roster, recording->census.sample_interval_ms);
    code_publish(&recording->code);
    profiler_finish(profiler, recording->label);
}

static bool run_first_pass(struct pass *pass, const struct plan *plan, struct progress *progress,
                           struct error *error)
{
    struct trace *trace = pass->recording->trace;

    pass_add_job(pass, &exceptions_analysis, NULL, error);
    if (!plan->analysis)
        add_likely_jobs(pass, error);
    else if (plan->analysis != &exceptions_analysis && !add_planned_job(pass, plan, error))
        return false;
    if (!pass_scan(pass, progress, error))
        return false;
    conclude_first_scan(pass->recording, pass->profiler);
    drop_unfit_jobs(pass, !plan->analysis);

    size_t profiled_exceptions = trace->exceptions.count;
    if (!pass_replay(pass, progress, error))
        return false;
    for (size_t i = 0; i < pass->job_count; i++) {
        struct job *job = pass->jobs[i];
        if (job &&
            !keep_source(job, job->choice ? buffer_text(&plan->key) : job->analysis->name, error))
            return false;
    }
    if (profiled_exceptions > 0 && trace->exceptions.count > profiled_exceptions)
        ARRAY_SORT(trace->exceptions, compare_exceptions);
    return true;
}

bool recording_read(struct recording *recording, const struct source_choice *wanted,
                    struct progress *progress, struct error *error)
{
    const char *name = chosen_name(wanted);
    struct plan plan = { 0 };
    struct pass *pass = pass_new(recording);

    pass->profiler = profiler_new(recording->trace);
    bool ok =
        (!name || strcmp(name, "calls") == 0 || make_plan(recording, wanted, name, &plan, error)) &&
        run_first_pass(pass, &plan, progress, error);
    profiler_free(pass->profiler);
    pass_free(pass);
    free_plan(&plan);
    return ok;
}

static const struct source *find_computed(const struct recording *recording, const char *key)
{
    for (size_t i = 0; i < recording->computed.count; i++)
        if (strcmp(recording->computed.items[i].key, key) == 0)
            return recording->computed.items[i].source;
    return NULL;
}

static void run_later_pass(struct recording *recording, const struct plan *plan,
                           struct progress *progress, struct error *error)
{
    struct pass *pass = pass_new(recording);
    struct job *job = add_planned_job(pass, plan, error);
    /* Without any event of its kinds, a source is known to be empty. */
    bool needs_scan = job && (job->kinds & recording->census.kinds);

    if (job && (!needs_scan || pass_scan(pass, progress, error)) &&
        pass_replay(pass, progress, error))
        keep_source(job, buffer_text(&plan->key), error);
    pass_free(pass);
}

const struct source *recording_source(struct recording *recording,
                                      const struct source_choice *choice, struct progress *progress,
                                      struct error *error)
{
    const struct source *source = NULL;
    struct plan plan = { 0 };

    if (make_plan(recording, choice, recording_source_name(recording, choice), &plan, error)) {
        if (!find_computed(recording, buffer_text(&plan.key)))
            run_later_pass(recording, &plan, progress, error);
        source = find_computed(recording, buffer_text(&plan.key));
    }
    free_plan(&plan);
    return source;
}
