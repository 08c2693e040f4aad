#include "analysis/pass.h"

#include "analysis/calls/profiler.h"
#include "analysis/stack_joiner.h"
#include "base/number.h"

enum { NOTES_PER_UPDATE = 256, NOTES_PER_SHRINK = 65536 };

/*
 * Each thread gets its own copy of a stack, so a small file of one deep stack on many threads could
 * fill any memory. Recorders keep under 200 frames of a stack.
 */
enum { FREE_PATHS = 4000000, PATHS_PER_NOTE = 256 };

struct pass *pass_new(struct recording *recording)
{
    struct pass *pass = allocate(1, sizeof *pass);

    pass->recording = recording;
    if (recording->events->is_etl)
        pass->joiner = joiner_new(
            (struct joiner_links){ recording->trace, &pass->raw_stacks, &pass->held, &pass->notes,
                                   recording->process_table.is_sealed ? NULL : &recording->stats });
    return pass;
}

struct job *pass_add_job(struct pass *pass, const struct analysis *analysis,
                         const struct event_source *choice, struct error *error)
{
    struct recording *recording = pass->recording;
    bool has_own_unit = analysis->nettrace_unit && !recording->events->is_etl;
    struct source *source = source_new(choice ? choice->name : analysis->name,
                                       has_own_unit ? analysis->nettrace_unit : analysis->unit);
    struct job *job = allocate(1, sizeof *job);

    source->has_times = true;
    *job = (struct job){ .analysis = analysis,
                         .choice = choice,
                         .kinds = analysis->kinds,
                         .number = (uint8_t)pass->job_count,
                         .state = allocate(1, MAX(analysis->state_size, 1)),
                         .recording = recording,
                         .trace = recording->trace,
                         .source = source,
                         .resolver = { .recording = recording,
                                       .raw_stacks = &pass->raw_stacks,
                                       .stacks = &source->stacks },
                         .notes = pass->joiner ? &pass->held : &pass->notes };
    pass->jobs[pass->job_count++] = job;
    if (analysis->begin && !analysis->begin(job, error))
        return NULL;
    pass->kinds |= job->kinds;
    return job;
}

void pass_drop_job(struct pass *pass, struct job *job)
{
    if (!job)
        return;
    pass->jobs[job->number] = NULL;
    if (job->analysis->free)
        job->analysis->free(job);
    if (job->source)
        source_free(job->source);
    resolver_free(&job->resolver);
    stacks_free(&job->labels);
    ARRAY_FREE(job->label_frames);
    buffer_free(&job->text);
    free(job->state);
    free(job);
}

static const struct traits *traits_for(struct pass *pass, const struct event_type *type)
{
    ARRAY_EXTEND(pass->types, (size_t)type->index + 1);
    struct known_type *known = &pass->types.items[type->index];

    if (!known->is_set)
        *known = (struct known_type){ true, traits_of(type, pass->recording->events->is_etl) };
    return &known->traits;
}

static bool is_bookkeeping(const struct event *event, const struct traits *traits)
{
    if (traits->kind == KIND_SAMPLE)
        return sample_is_idle(event);
    if (traits->kind == KIND_METHOD && event->type->provider == PROVIDER_CLR)
        return !method_is_jitted(event);
    return traits->is_bookkeeping;
}

static uint32_t own_raw_stack(struct pass *pass, const struct event *event)
{
    if (event->stack_key == 0)
        return raw_stacks_add(&pass->raw_stacks, event->stack, event->stack_width);

    size_t slot = event->stack_key % RAW_STACK_CACHE_SIZE;
    if (pass->raw_stack_cache[slot].key != event->stack_key) {
        pass->raw_stack_cache[slot].key = event->stack_key;
        pass->raw_stack_cache[slot].raw_stack =
            raw_stacks_add(&pass->raw_stacks, event->stack, event->stack_width);
    }
    return pass->raw_stack_cache[slot].raw_stack;
}

static void learn(struct pass *pass, const struct sighting *sighting, bool has_own_stack)
{
    struct recording *recording = pass->recording;
    const struct event *event = sighting->event;

    process_table_learn(&recording->process_table, event, sighting->traits, sighting->thread);
    code_learn(&recording->code, event, sighting->kind);
    event_stats_count(&recording->stats, sighting,
                      pass->joiner ? pid_of_thread(recording->trace, sighting->thread) : NO_ID);
    if (has_own_stack)
        event_stats_count_stack(&recording->stats, event->type->index, !sighting->is_bookkeeping);
    if (pass->profiler && event->type->provider == PROVIDER_DEBUGTOOLS)
        profiler_event(pass->profiler, event);
}

bool pass_take(void *context, const struct event *event)
{
    struct pass *pass = context;
    struct process_table *process_table = &pass->recording->process_table;
    const struct traits *traits = traits_for(pass, event->type);
    struct sighting sighting = { .event = event,
                                 .traits = traits,
                                 .kind = traits->kind,
                                 .thread =
                                     process_table_thread_of(process_table, event, traits->kind),
                                 .is_bookkeeping = is_bookkeeping(event, traits),
                                 .raw_stack = NONE };
    bool has_own_stack = !pass->joiner && event->stack.size > 0 && !traits->takes_no_stack;
    size_t held = pass->held.list.count;

    if (!process_table->is_sealed)
        learn(pass, &sighting, has_own_stack);
    if (pass->kinds & KIND_BIT(sighting.kind)) {
        if (has_own_stack)
            sighting.raw_stack = own_raw_stack(pass, event);
        for (size_t i = 0; i < pass->job_count; i++)
            if (pass->jobs[i]->kinds & KIND_BIT(sighting.kind))
                pass->jobs[i]->analysis->take(pass->jobs[i], &sighting);
    }
    if (pass->joiner)
        joiner_add(pass->joiner, &sighting, pass->held.list.count - held);
    return true;
}

void pass_release(struct pass *pass)
{
    if (pass->joiner)
        joiner_release(pass->joiner);
}

bool pass_scan(struct pass *pass, struct progress *progress, struct error *error)
{
    struct event_stream *events = pass->recording->events;

    if (!events->ops->scan(events, (struct event_sink){ pass_take, pass },
                           &pass->recording->trace->warnings, progress, error))
        return false;
    pass_release(pass);
    return true;
}

static void reverse(struct note *notes, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        struct note note = notes[i];
        notes[i] = notes[count - 1 - i];
        notes[count - 1 - i] = note;
    }
}

static bool has_room(const struct job *job, uint64_t note_count, struct error *error)
{
    double limit = FREE_PATHS + PATHS_PER_NOTE * (double)note_count;

    return MAX(stacks_count(&job->source->stacks), job->draft_paths) <= limit ||
           FAIL(error, ERROR_INPUT,
                "%s: the stacks of its %s source are so deep on so many threads that they pass the "
                "limit of %s distinct paths",
                job->recording->label, job->source->name, number_grouped(limit, 0).text);
}

bool pass_replay(struct pass *pass, struct progress *progress, struct error *error)
{
    struct notes *notes = &pass->notes;

    for (size_t i = 0; i < pass->job_count; i++)
        if (pass->jobs[i] && pass->jobs[i]->analysis->prepare)
            pass->jobs[i]->analysis->prepare(pass->jobs[i], notes);

    /* Taken from the end, the notes give their memory back as fast as samples need it. */
    size_t total = notes->list.count;
    pass->replayed += total;
    reverse(notes->list.items, total);
    progress_begin(progress, "building stacks", total);
    while (notes->list.count > 0) {
        const struct note *note = &notes->list.items[--notes->list.count];
        struct job *job = pass->jobs[note->job];
        size_t left = notes->list.count;
        if (job)
            job->analysis->replay(job, note);
        if (job && !has_room(job, pass->replayed, error))
            return false;
        if (left % NOTES_PER_UPDATE == 0 && !progress_update(progress, total - left, error))
            return false;
        if (left % NOTES_PER_SHRINK == 0) {
            notes->list.capacity = left + 1;
            notes->list.items = reallocate(notes->list.items, left + 1, sizeof *note);
        }
    }
    return true;
}

struct source *pass_finish_job(struct job *job, struct error *error)
{
    if (job->analysis->finish && !job->analysis->finish(job, error))
        return NULL;

    struct source *source = job->source;
    job->source = NULL;
    stacks_seal(&source->stacks);
    return source;
}

void pass_free(struct pass *pass)
{
    for (size_t i = 0; i < pass->job_count; i++)
        pass_drop_job(pass, pass->jobs[i]);
    joiner_free(pass->joiner);
    ARRAY_FREE(pass->types);
    raw_stacks_free(&pass->raw_stacks);
    ARRAY_FREE(pass->held.list);
    ARRAY_FREE(pass->notes.list);
    free(pass);
}
