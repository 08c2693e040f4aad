#include "analysis/recording.h"

#include "analysis/calls/profiler.h"
#include "analysis/coverage.h"
#include "analysis/pass.h"
#include "analysis/source_plan.h"
#include "analysis/sources/table.h"
#include "os/clock.h"

#include <math.h>

/*
 * Each CPU's buffer is written when it fills, or else after a second. So a call can arrive before
 * its predecessor or its method's name, and it waits this long for them.
 */
enum { PATIENCE_MS = 2500 };

struct growth {
    struct pass *pass; /* sees each event once, and keeps the notes of exceptions */
    struct warnings warnings; /* of that pass */

    /* These two are times in the trace. No call waits if it is as early as the first. */
    double complete_ms, awaited_ms;
    double deadline_ms; /* by the clock, for the calls up to `awaited_ms`; NAN if none waits */
};

struct recording *recording_new(struct trace *trace, struct event_stream *events, const char *label)
{
    struct recording *recording = allocate(1, sizeof *recording);

    *recording = (struct recording){
        .trace = trace,
        .events = events,
        .format = events->format,
        .label = label,
        .process_table = { .trace = trace, .is_64_bit = events->pointer_size == 8 },
        .code = { .process_table = &recording->process_table, .format = events->format },
        .stats = { .sample_interval_ms = 1, .last_sample_ms = NAN, .rundown_ms = NAN },
    };
    return recording;
}

void recording_forget_sources(struct recording *recording)
{
    struct trace *trace = recording->trace;

    while (trace->sources.count > 0)
        source_free(trace->sources.items[--trace->sources.count]);
    while (recording->computed.count > 0)
        free(recording->computed.items[--recording->computed.count].key);
    while (recording->collected.count > 0) {
        struct collected *collected = recording->collected.items[--recording->collected.count];
        if (collected->collector->release)
            collected->collector->release(collected->state);
        source_free(collected->source);
        free(collected->state);
        free(collected);
    }
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    if (recording->growth) {
        pass_free(recording->growth->pass);
        warnings_free(&recording->growth->warnings);
        free(recording->growth);
    }
    recording_forget_sources(recording);
    process_table_free(&recording->process_table);
    code_free(&recording->code);
    ARRAY_FREE(recording->stats.has_stacks);
    ARRAY_FREE(recording->stats.bursts.list);
    ARRAY_FREE(recording->computed);
    ARRAY_FREE(recording->collected);
    ARRAY_FREE(recording->types);
    free(recording);
}

struct owner recording_owner(struct recording *recording, const struct event *event)
{
    struct record record;

    recording_decode(recording, event, &record, 0);
    return process_table_find(&recording->process_table, record.subject, event->time_ms);
}

bool recording_scan(struct recording *recording, struct event_sink sink, struct progress *progress,
                    struct error *error)
{
    struct event_stream *events = recording->events;

    return events->ops->scan(events, sink, &recording->trace->warnings, progress, error);
}

bool recording_has_provider(const struct recording *recording, const char *name)
{
    const struct event_type *type;

    for (uint32_t i = 0; (type = event_type_at(recording->events, i)); i++)
        if (strcmp(type->provider_name, name) == 0)
            return true;
    return false;
}

bool recording_saw_start(const struct recording *recording)
{
    enum { CLR_RUNTIME_START = 187 };
    const struct event_type *type;

    for (uint32_t i = 0; (type = event_type_at(recording->events, i)); i++)
        if (type->provider == PROVIDER_CLR && type->id == CLR_RUNTIME_START)
            return true;
    return false;
}

bool recording_is_of_runtime(const struct recording *recording)
{
    return !recording->format->has_native_stacks &&
           !event_stats_has(&recording->stats, KIND_PROCESS) &&
           !event_stats_has(&recording->stats, KIND_MAPPING);
}

/* The runtime stops its sampler as the first step of ending a recording. */
double event_stats_shutdown_ms(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_THREAD_SAMPLE) && stats->bursts.list.count == 0 &&
                   stats->last_sample_ms < stats->rundown_ms
               ? stats->last_sample_ms
               : stats->rundown_ms;
}

static struct job *add_planned_job(struct pass *pass, const struct source_plan *plan,
                                   struct error *error)
{
    return pass_add_job(pass, plan->analysis,
                        plan->analysis == &event_analysis ? &plan->events : NULL, error);
}

static void explain_emptiness(const struct job *job, struct warnings *warnings)
{
    const struct analysis *analysis = job->analysis;
    const char *reason = analysis->empty_reason
                             ? analysis->empty_reason
                             : job->recording->format->advice[analysis->empty_advice];
    struct buffer why = { 0 };
    bool is_answer = source_may_be_empty(analysis->name) && coverage_of_source(job, &why);

    if (analysis == &exceptions_analysis && job->trace->exceptions.count > 0)
        reason = "the profiler logs exceptions without stacks; the exceptions report lists them";
    warn_file(warnings, is_answer ? WARNING_NOTE : WARNING_INCOMPLETE, job->recording->label,
              "the source %s is empty: %s", analysis->name, why.size ? buffer_text(&why) : reason);
    buffer_free(&why);
}

static void explain(const struct job *job, struct source *source)
{
    const struct recording *recording = job->recording;

    /* A source of chosen events explains itself. */
    if (source->samples.count == 0 && !job->choice)
        explain_emptiness(job, &source->warnings);
    /* The warning of a cut already says that names are missing. */
    if (job->resolver.met_unknown_code && recording_is_of_runtime(recording) &&
        recording->events->has_ended && !recording->events->is_cut &&
        !recording->stats.has_method_rundown)
        warn_file(
            &source->warnings, WARNING_PLAIN, recording->label,
            "the recording has no rundown, so only methods compiled while it ran have names "
            "and the rest show as ?!?. The runtime lists all its code when a recording stops: "
            "let the program exit normally, or stop the recording first");
}

static bool keep_source(struct job *job, const char *key, struct error *error)
{
    struct recording *recording = job->recording;
    struct source *source = pass_finish_job(job, error);

    if (!source)
        return false;
    if (job->collector) {
        struct collected *collected = allocate(1, sizeof *collected);
        *collected = (struct collected){ job->collector, job->state, source };
        ARRAY_PUSH(recording->collected, collected);
        return true;
    }
    explain(job, source);
    ARRAY_PUSH(recording->trace->sources, source);
    ARRAY_PUSH(recording->computed, (struct computed_source){ copy_text(key), source });
    if (strcmp(key, recording_source_name(recording, NULL)) == 0)
        default_source_note_others(recording, source);
    return true;
}

/* Which source is the default shows only at the end, so the likely ones are computed meanwhile. */
static void add_likely_jobs(struct pass *pass, struct error *error)
{
    struct job *cpu = pass_add_job(pass, &cpu_analysis, NULL, error);

    if (!pass->recording->format->has_runtime_sampler)
        return;
    cpu->kinds = KIND_BIT(KIND_SAMPLE);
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

static void publish_lists(struct recording *recording)
{
    struct trace *trace = recording->trace;
    const struct event_stream *events = recording->events;

    trace->duration_ms = events->duration_ms;
    trace->event_count = events->event_count;
    trace->events_lost = events->events_lost;
    process_table_publish(&recording->process_table, recording->stats.sample_interval_ms);
    code_publish(&recording->code);
}

/* Keeps the sources of the pass's jobs, the first of which adds to the profiler's exceptions. */
static bool replay_jobs(struct pass *pass, const char *choice_key, struct progress *progress,
                        struct error *error)
{
    struct trace *trace = pass->recording->trace;
    size_t profiled_exceptions = trace->exceptions.count;

    if (!pass_replay(pass, progress, error))
        return false;
    for (size_t i = 0; i < pass->job_count; i++) {
        struct job *job = pass->jobs[i];
        if (job && !keep_source(job, job->choice ? choice_key : job->analysis->name, error))
            return false;
    }
    if (profiled_exceptions > 0 && trace->exceptions.count > profiled_exceptions)
        ARRAY_SORT(trace->exceptions, compare_exceptions);
    return true;
}

/* Tidy activities need the types of all events, so either form of that source waits for a later
 * pass. */
static bool run_first_pass(struct pass *pass, const struct source_plan *plan,
                           struct progress *progress, struct error *error)
{
    pass_add_job(pass, &exceptions_analysis, NULL, error);
    if (!plan->analysis)
        add_likely_jobs(pass, error);
    else if (plan->analysis != &exceptions_analysis && plan->analysis != &activities_analysis &&
             !add_planned_job(pass, plan, error))
        return false;
    if (!pass_scan(pass, progress, error))
        return false;
    publish_lists(pass->recording);
    profiler_finish(pass->profiler, pass->recording->label);
    drop_unfit_jobs(pass, !plan->analysis);
    return replay_jobs(pass, buffer_text(&plan->key), progress, error);
}

bool recording_read(struct recording *recording, const struct source_choice *wanted,
                    struct progress *progress, struct error *error)
{
    const char *name = source_choice_name(wanted);
    struct source_plan plan = { 0 };
    struct pass *pass = pass_new(recording, true);

    pass->profiler = profiler_new(recording->trace);
    bool ok = (!name || strcmp(name, "calls") == 0 ||
               source_plan_make(recording, wanted, name, &plan, error)) &&
              run_first_pass(pass, &plan, progress, error);
    profiler_free(pass->profiler);
    pass_free(pass);
    source_plan_free(&plan);
    return ok;
}

/* The notes before `first_new` are in time order, and so are the rest. */
static void merge_notes(struct notes *notes, size_t first_new)
{
    size_t old = first_new, fresh = notes->list.count - first_new;
    struct note *all = notes->list.items, *added = allocate(fresh, sizeof *added);

    for (size_t i = 0; i < fresh; i++)
        added[i] = all[first_new + i];
    while (fresh > 0) {
        size_t to = old + fresh - 1;
        all[to] = old > 0 && all[old - 1].time_ms > added[fresh - 1].time_ms ? all[--old]
                                                                             : added[--fresh];
    }
    free(added);
}

struct shown_pass {
    struct pass *pass;
    struct event_sink onlooker;
};

static bool take_and_show(void *context, const struct event *event)
{
    const struct shown_pass *shown = context;

    return pass_take(shown->pass, event) && shown->onlooker.event(shown->onlooker.context, event);
}

bool recording_learn(struct recording *recording, const struct event_sink *onlooker,
                     struct progress *progress, struct error *error)
{
    if (!recording->growth) {
        recording->growth = allocate(1, sizeof *recording->growth);
        *recording->growth = (struct growth){ .pass = pass_new(recording, true),
                                              .complete_ms = -INFINITY,
                                              .deadline_ms = NAN };
        if (!onlooker)
            pass_add_job(recording->growth->pass, &exceptions_analysis, NULL, error);
    }
    struct growth *growth = recording->growth;
    size_t known = growth->pass->notes.list.count;
    struct shown_pass shown = { growth->pass, onlooker ? *onlooker : (struct event_sink){ 0 } };
    struct event_sink sink = onlooker ? (struct event_sink){ take_and_show, &shown }
                                      : (struct event_sink){ pass_take, growth->pass };

    if (!recording->events->ops->scan_new(recording->events, sink, &growth->warnings, progress,
                                          error))
        return false;
    pass_release(growth->pass);
    merge_notes(&growth->pass->notes, known);
    publish_lists(recording);
    warnings_add_all(&recording->trace->warnings, &growth->warnings);
    return true;
}

bool recording_is_overdue(const struct recording *recording)
{
    return recording->growth && steady_clock_ms() >= recording->growth->deadline_ms;
}

void recording_stop_waiting(struct recording *recording)
{
    struct growth *growth = recording->growth;

    if (!growth)
        return;
    growth->complete_ms = INFINITY;
    if (!isnan(growth->deadline_ms))
        growth->deadline_ms = -INFINITY;
}

struct profiling {
    struct recording *recording;
    struct profiler *profiler;
    double complete_ms;
    double stopped_ms; /* the time of the record that must wait, or INFINITY */
};

static bool take_call(void *context, const struct event *event)
{
    struct profiling *profiling = context;
    struct record record;

    recording_decode(profiling->recording, event, &record, PROFILER_KINDS);
    if (event->time_ms > profiling->complete_ms &&
        !profiler_is_ready_for(profiling->profiler, &record)) {
        profiling->stopped_ms = event->time_ms;
        return false;
    }
    profiler_take(profiling->profiler, &record);
    return true;
}

/* The calls end before the first record that has overtaken another and may still wait for it. */
static bool publish_calls(struct recording *recording, struct progress *progress,
                          struct error *error)
{
    struct growth *growth = recording->growth;

    if (recording_is_overdue(recording))
        growth->complete_ms = MAX(growth->complete_ms, growth->awaited_ms);
    struct profiling profiling = { recording, profiler_new(recording->trace), growth->complete_ms,
                                   INFINITY };
    bool ok =
        recording_scan(recording, (struct event_sink){ take_call, &profiling }, progress, error);

    profiler_finish(profiling.profiler, recording->label);
    profiler_free(profiling.profiler);
    if (isinf(profiling.stopped_ms)) {
        growth->deadline_ms = NAN;
    } else if (isnan(growth->deadline_ms) || profiling.stopped_ms > growth->awaited_ms) {
        growth->awaited_ms = recording->events->last_event_ms;
        growth->deadline_ms = steady_clock_ms() + PATIENCE_MS;
    }
    return ok;
}

/* A replay uses its notes up, so a second pass replays a copy, with the stacks of the first. */
static bool publish_exceptions(struct recording *recording, struct progress *progress,
                               struct error *error)
{
    struct pass *kept = recording->growth->pass, *pass = pass_new(recording, false);
    struct job *job = pass_add_job(pass, &exceptions_analysis, NULL, error);

    job->resolver.raw_stacks = &kept->raw_stacks;
    job->labels = kept->jobs[0]->labels;
    for (size_t i = 0; i < kept->notes.list.count; i++)
        ARRAY_PUSH(pass->notes.list, kept->notes.list.items[i]);
    bool ok = replay_jobs(pass, NULL, progress, error);

    kept->jobs[0]->labels = job->labels;
    job->labels = (struct stacks){ 0 };
    pass_free(pass);
    return ok;
}

bool recording_publish(struct recording *recording, struct progress *progress, struct error *error)
{
    return (!(recording->stats.kinds & PROFILER_KINDS) ||
            publish_calls(recording, progress, error)) &&
           publish_exceptions(recording, progress, error);
}

static const struct source *find_computed(const struct recording *recording, const char *key)
{
    for (size_t i = 0; i < recording->computed.count; i++)
        if (strcmp(recording->computed.items[i].key, key) == 0)
            return recording->computed.items[i].source;
    return NULL;
}

static void run_later_pass(struct recording *recording, const struct source_plan *plan,
                           struct progress *progress, struct error *error)
{
    struct pass *pass = pass_new(recording, false);
    struct job *job = add_planned_job(pass, plan, error);
    /* Without any event of its kinds, a source is known to be empty. */
    bool needs_scan = job && pass_has_work(pass);

    if (job && (!needs_scan || pass_scan(pass, progress, error)) &&
        pass_replay(pass, progress, error))
        keep_source(job, buffer_text(&plan->key), error);
    pass_free(pass);
}

static const struct source *source_named(struct recording *recording,
                                         const struct source_choice *choice, const char *name,
                                         struct progress *progress, struct error *error)
{
    const struct source *source = NULL;
    struct source_plan plan = { 0 };

    if (source_plan_make(recording, choice, name, &plan, error)) {
        if (!find_computed(recording, buffer_text(&plan.key)))
            run_later_pass(recording, &plan, progress, error);
        source = find_computed(recording, buffer_text(&plan.key));
    }
    source_plan_free(&plan);
    return source;
}

/* A default that turns out to be empty is the default no longer. */
const struct source *recording_source(struct recording *recording,
                                      const struct source_choice *choice, struct progress *progress,
                                      struct error *error)
{
    const struct source *source;
    const char *name;

    do {
        name = recording_source_name(recording, choice);
        source = source_named(recording, choice, name, progress, error);
    } while (source && strcmp(name, recording_source_name(recording, choice)) != 0);
    return source;
}

const struct collected *recording_collected(const struct recording *recording,
                                            const struct collector *collector)
{
    for (size_t i = 0; i < recording->collected.count; i++)
        if (recording->collected.items[i]->collector == collector)
            return recording->collected.items[i];
    return NULL;
}

static bool add_missing_jobs(struct pass *pass, const struct needs *needs, struct error *error)
{
    const struct recording *recording = pass->recording;

    for (size_t i = 0; i < MOST_NEEDS && needs->sources[i]; i++) {
        const struct analysis *analysis = analysis_named(needs->sources[i]);
        if (!find_computed(recording, analysis->name) && analysis->has_data(&recording->stats) &&
            !pass_add_job(pass, analysis, NULL, error))
            return false;
    }
    for (size_t i = 0; i < MOST_NEEDS && needs->collectors[i]; i++) {
        const struct collector *collector = needs->collectors[i];
        if (recording_collected(recording, collector))
            continue;
        bool has_begun = pass_add_job(pass, &collector->analysis, NULL, error);
        pass->jobs[pass->job_count - 1]->collector = collector;
        if (!has_begun)
            return false;
    }
    return true;
}

bool recording_gather(struct recording *recording, const struct needs *needs,
                      struct progress *progress, struct error *error)
{
    struct pass *pass = pass_new(recording, false);
    bool ok = add_missing_jobs(pass, needs, error) &&
              (!pass_has_work(pass) || pass_scan(pass, progress, error)) &&
              replay_jobs(pass, NULL, progress, error);

    pass_free(pass);
    return ok;
}
