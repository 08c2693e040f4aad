#include "analysis/pass.h"

#include "analysis/calls/profiler.h"
#include "base/number.h"
#include "decode/stack_joiner.h"
#include "events/catalog.h"

#include <assert.h>
#include <math.h>

/* count_event() needs the records of these kinds to be decoded. */
#define STATS_KINDS (KIND_RANGE(KIND_SETTINGS, KIND_CUT) | KIND_BIT(KIND_THREAD_SAMPLE))

#define LEARNT_KINDS (PROCESS_TABLE_KINDS | CODE_KINDS | STATS_KINDS | PROFILER_KINDS)

/*
 * Most events of a nettrace are of types that no job takes and whose payload teaches nothing. Once
 * a pass has learnt from one, another on a known thread needs no record.
 */
struct routine {
    bool is_learnt[2]; /* without a stack, and with one */
    bool is_task;
};

enum { NOTES_PER_UPDATE = 256, NOTES_PER_SHRINK = 65536, NOTES_FETCHED_AHEAD = 8 };

/*
 * Each thread gets its own copy of a stack, so a small file of one deep stack on many threads could
 * fill any memory. Recorders keep under 200 frames of a stack.
 */
enum { FREE_PATHS = 4000000, PATHS_PER_NOTE = 256 };

struct note *job_note(struct job *job, const struct record *record)
{
    ARRAY_PUSH(job->notes->list, (struct note){ .time_ms = record->event->time_ms,
                                                .thread = record->thread,
                                                .raw_stack = record->raw_stack,
                                                .cpu = record->event->cpu & CPU_MASK,
                                                .job = job->number,
                                                .kind = (uint8_t)record->kind,
                                                .detail = NONE });
    return &ARRAY_LAST(job->notes->list);
}

const char *job_text(struct job *job, const struct record *record, struct raw_text text)
{
    buffer_truncate(&job->text, 0);
    record_add_text(record, text, &job->text);
    return buffer_text(&job->text);
}

uint32_t job_label_frame(struct job *job, uint32_t label, const struct frame *frame)
{
    return stacks_push(&job->labels, label, frames_add(&job->trace->frames, frame));
}

uint32_t job_label(struct job *job, uint32_t label, enum marker marker, const char *format, ...)
{
    struct frame frame = marker_frame(marker);
    struct buffer name = { 0 };
    va_list arguments;

    buffer_add_text(&name, frame.name);
    va_start(arguments, format);
    buffer_vformat(&name, format, arguments);
    va_end(arguments);
    frame.name = buffer_text(&name);
    label = job_label_frame(job, label, &frame);
    buffer_free(&name);
    return label;
}

uint32_t job_add_label(struct job *job, uint32_t stack, uint32_t label)
{
    for (; label != NONE; label = stacks_get(&job->labels, label).caller)
        ARRAY_PUSH(job->label_frames, stacks_get(&job->labels, label).frame);
    while (job->label_frames.count > 0)
        stack = stacks_push(&job->source->stacks, stack,
                            job->label_frames.items[--job->label_frames.count]);
    return stack;
}

void job_add_sample(struct job *job, const struct note *note, double weight)
{
    uint32_t stack = job_add_label(job, resolver_stack(&job->resolver, note), note->detail);

    ARRAY_PUSH(job->source->samples, (struct sample){ note->time_ms, weight, stack, note->thread });
}

static inline void count_stack(void *context, uint32_t type, bool is_visible)
{
    struct event_stats *stats = &((struct pass *)context)->recording->stats;

    ARRAY_EXTEND(stats->has_stacks, (size_t)type + 1);
    stats->has_stacks.items[type] = true;
    stats->has_visible_stacks |= is_visible;
}

static void release_notes(void *context, size_t count, uint32_t thread, uint32_t raw_stack)
{
    struct pass *pass = context;

    while (count-- > 0) {
        const struct note *held = &pass->held.list.items[pass->released++];
        if (raw_stack == NONE && held->needs_stack)
            continue;
        ARRAY_PUSH(pass->notes.list, *held);
        ARRAY_LAST(pass->notes.list).raw_stack = raw_stack;
        if (held->thread == NONE)
            ARRAY_LAST(pass->notes.list).thread = thread;
    }
}

static void forget_released(struct pass *pass)
{
    struct note *held = pass->held.list.items;

    if (pass->released == 0)
        return;
    pass->held.list.count -= pass->released;
    memmove(held, held + pass->released, pass->held.list.count * sizeof *held);
    pass->released = 0;
}

struct pass *pass_new(struct recording *recording, bool is_learning)
{
    struct pass *pass = allocate(1, sizeof *pass);

    pass->recording = recording;
    pass->is_learning = is_learning;
    pass->decoded_kinds = STACK_KINDS | (is_learning ? LEARNT_KINDS : 0);
    if (recording->format->has_late_stacks)
        pass->joiner =
            joiner_new((struct joiner_links){ recording->trace, &pass->raw_stacks, pass,
                                              is_learning ? count_stack : NULL, release_notes });
    return pass;
}

static void choose_types(struct pass *pass, const struct job *job)
{
    const struct event_type *type;

    for (uint32_t i = 0; (type = event_type_at(pass->recording->events, i)); i++) {
        if (event_type_count(type) == 0 || !job->analysis->takes_type(type))
            continue;
        ARRAY_EXTEND(pass->takers, (size_t)i + 1);
        pass->takers.items[i] |= 1U << job->number;
    }
}

struct job *pass_add_job(struct pass *pass, const struct analysis *analysis,
                         const struct event_source *choice, struct error *error)
{
    struct recording *recording = pass->recording;
    struct source *source =
        source_new(choice ? choice->name : analysis->name, analysis_unit(analysis, recording));
    struct job *job = allocate(1, sizeof *job);

    assert(pass->job_count < MOST_JOBS);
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
    pass->decoded_kinds |= job->kinds & ~job->bare_kinds;
    if (analysis->takes_type)
        choose_types(pass, job);
    return job;
}

bool pass_has_work(const struct pass *pass)
{
    return (pass->kinds & pass->recording->stats.kinds) || pass->takers.count > 0;
}

void pass_drop_job(struct pass *pass, struct job *job)
{
    if (!job)
        return;
    pass->jobs[job->number] = NULL;
    if (job->analysis->free)
        job->analysis->free(job);
    if (job->collector && job->source && job->collector->release)
        job->collector->release(job->state);
    if (job->source)
        source_free(job->source);
    resolver_free(&job->resolver);
    stacks_free(&job->labels);
    ARRAY_FREE(job->label_frames);
    buffer_free(&job->text);
    if (!job->collector || job->source)
        free(job->state);
    free(job);
}

static void count_task(struct event_stats *stats, const struct event *event)
{
    *(event->type->provider == PROVIDER_TPL ? &stats->last_task_ms : &stats->last_pool_work_ms) =
        event->time_ms;
}

static void count_event(struct event_stats *stats, const struct record *record, bool is_idle)
{
    double time_ms = record->event->time_ms;
    enum record_kind kind = record->kind;

    stats->kinds |= KIND_BIT(kind);
    stats->has_visible_events |= !record->is_bookkeeping && !is_idle;
    if (kind == KIND_SAMPLE || kind == KIND_THREAD_SAMPLE) {
        stats->last_sample_ms = time_ms;
        stats->has_busy_samples |= kind == KIND_SAMPLE ? !is_idle : record->sample.is_managed;
    } else if (kind == KIND_TASK) {
        count_task(stats, record->event);
    } else if (kind == KIND_INTERVAL && record->interval.is_burst) {
        bursts_add(&stats->bursts, time_ms, record->interval.ms);
    } else if (kind == KIND_INTERVAL && record->interval.ms > 0 &&
               (record->interval.is_stated || !stats->has_stated_interval)) {
        stats->sample_interval_ms = record->interval.ms;
        stats->has_stated_interval = record->interval.is_stated;
    } else if (kind == KIND_METHOD) {
        stats->has_method_rundown |= record->type->change >= CHANGE_OPENING_RUNDOWN;
    } else if (kind == KIND_SETTINGS) {
        stats->kernel_flags |= record->settings.kernel_flags;
        stats->stated_keywords |= record->settings.runtime_keywords;
        stats->runtime_version = MAX(stats->runtime_version, record->settings.runtime_version);
    }
    if (record->type->change == CHANGE_CLOSING_RUNDOWN && isnan(stats->rundown_ms))
        stats->rundown_ms = time_ms;
}

static void learn_of_cut(struct recording *recording, const struct record *record)
{
    struct buffer cause = { 0 };

    record_add_text(record, record->cause, &cause);
    recording->events->is_cut = true;
    warn_file(&recording->trace->warnings, WARNING_INCOMPLETE, recording->label,
              "%s, so up to the last 100 ms of the trace are missing", buffer_text(&cause));
    buffer_free(&cause);
}

static void learn(struct pass *pass, const struct record *record, bool has_own_stack)
{
    struct recording *recording = pass->recording;

    if (process_table_may_learn(record))
        process_table_learn(&recording->process_table, record);
    if (KIND_BIT(record->kind) & CODE_KINDS)
        code_learn(&recording->code, record);
    count_event(&recording->stats, record, recording_is_idle(recording, record->thread));
    if (record->kind == KIND_CUT)
        learn_of_cut(recording, record);
    if (has_own_stack)
        count_stack(pass, record->event->type->index, !record->is_bookkeeping);
    if (pass->profiler && (KIND_BIT(record->kind) & PROFILER_KINDS))
        profiler_take(pass->profiler, record);
}

/* Of all kinds only a call can turn out to be another, once it is decoded. */
static bool is_unwanted(const struct pass *pass, uint32_t type)
{
    const struct record_type *meaning =
        type < pass->recording->types.count ? pass->recording->types.items[type] : NULL;

    return meaning && meaning->kind != KIND_CALL && !(pass->kinds & KIND_BIT(meaning->kind));
}

/* A job that replays nothing has no use for stacks. */
static void feed_jobs(struct pass *pass, struct record *record, uint32_t takers, bool has_own_stack)
{
    for (size_t i = 0; i < pass->job_count; i++) {
        struct job *job = pass->jobs[i];
        if (!(takers >> i & 1) && !(job->kinds & KIND_BIT(record->kind)))
            continue;
        if (has_own_stack && job->analysis->replay && record->raw_stack == NONE)
            record->raw_stack = raw_stacks_add_event(&pass->raw_stacks, record->event);
        job->analysis->take(job, record);
    }
}

/* The record has just been learnt from, and no job takes it. */
static void note_routine(struct pass *pass, const struct record *record)
{
    const struct event *event = record->event;

    if (pass->joiner || (KIND_BIT(record->kind) & LEARNT_KINDS) ||
        process_table_may_learn(record) || pass->recording->format->has_idle_process)
        return;
    ARRAY_EXTEND(pass->routines, (size_t)event->type->index + 1);
    pass->routines.items[event->type->index].is_learnt[event->stack.size > 0] = true;
    pass->routines.items[event->type->index].is_task = record->kind == KIND_TASK;
}

/* Returns false unless the event is a routine one. */
static inline bool take_routine(struct pass *pass, const struct event *event)
{
    struct recording *recording = pass->recording;

    if (event->type->index >= pass->routines.count)
        return false;
    const struct routine *routine = &pass->routines.items[event->type->index];
    if (!routine->is_learnt[event->stack.size > 0] || event->thread_name ||
        process_table_recent_thread(&recording->process_table, event->pid, event->tid) == NONE)
        return false;
    if (routine->is_task)
        count_task(&recording->stats, event);
    return true;
}

/* It is kept apart so that a routine event does not pay for its large stack frame. */
__attribute__((noinline)) static void take_record(struct pass *pass, const struct event *event)
{
    struct process_table *process_table = &pass->recording->process_table;
    bool is_learning = pass->is_learning;
    uint32_t type = event->type->index;
    uint32_t takers = type < pass->takers.count ? pass->takers.items[type] : 0;
    struct record record;

    if (!is_learning && !takers && !pass->joiner && is_unwanted(pass, type))
        return;
    recording_decode(pass->recording, event, &record, pass->decoded_kinds);
    record.thread = is_learning ? process_table_thread_of(process_table, &record)
                                : process_table_thread(process_table, record.actor, event->time_ms);
    /* The stack that comes with a method's own record is not shown, as in PerfView. */
    bool has_own_stack = !pass->joiner && event->stack.size > 0 && !record.type->takes_no_stack &&
                         record.kind != KIND_METHOD;
    size_t held = pass->held.list.count;

    if (is_learning)
        learn(pass, &record, has_own_stack);
    if (takers || (pass->kinds & KIND_BIT(record.kind)))
        feed_jobs(pass, &record, takers, has_own_stack);
    else if (is_learning)
        note_routine(pass, &record);
    if (pass->joiner) {
        joiner_add(pass->joiner, &record, pass->held.list.count - held);
        forget_released(pass);
    }
}

bool pass_take(void *pass, const struct event *event)
{
    if (!take_routine(pass, event))
        take_record(pass, event);
    return true;
}

void pass_release(struct pass *pass)
{
    if (pass->joiner)
        joiner_release(pass->joiner);
    forget_released(pass);
}

bool pass_scan(struct pass *pass, struct progress *progress, struct error *error)
{
    struct event_catalog *catalog = pass->recording->events->catalog;
    size_t count = pass->is_learning || pass->joiner ? 0 : pass->recording->types.count;
    uint8_t *unwanted = allocate(count, sizeof *unwanted);

    for (uint32_t type = 0; type < count; type++)
        unwanted[type] =
            is_unwanted(pass, type) && !(type < pass->takers.count && pass->takers.items[type]);
    catalog->unwanted = bytes_of(unwanted, count);
    bool ok =
        recording_scan(pass->recording, (struct event_sink){ pass_take, pass }, progress, error);
    catalog->unwanted = (struct bytes){ 0 };
    free(unwanted);
    if (!ok)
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
    reverse(notes->list.items, total);
    progress_begin(progress, "building stacks", total);
    while (notes->list.count > 0) {
        const struct note *note = &notes->list.items[--notes->list.count];
        struct job *job = pass->jobs[note->job];
        size_t left = notes->list.count;
        if (job && left >= NOTES_FETCHED_AHEAD)
            resolver_prefetch(&job->resolver, note - NOTES_FETCHED_AHEAD);
        if (job)
            job->analysis->replay(job, note);
        if (job && !has_room(job, total, error))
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
    raw_stacks_free(&pass->raw_stacks);
    ARRAY_FREE(pass->takers);
    ARRAY_FREE(pass->routines);
    ARRAY_FREE(pass->held.list);
    ARRAY_FREE(pass->notes.list);
    free(pass);
}
