/* The sources "thread-time" and "ready-thread", and the parts that "activities" builds on. */
#include "analysis/sources/thread_states.h"

#include "analysis/operations/kinds.h"
#include "analysis/sources/table.h"
#include "base/number.h"
#include "events/fields.h"
#include "model/command_line.h"

#include <inttypes.h>
#include <math.h>

#define ROUNDING_MS 1e-7
#define SHORTEST_NOTED_STALLS_MS 250.0

/* A running thread is sampled at every interval, so a far longer silence is a gap in the trace. */
enum { MOST_SILENT_INTERVALS = 20 };

/* Fewer samples than this of threads that had no core explain no slowness. */
enum { FEWEST_QUEUED = 50 };

struct thread_time {
    enum { UNSEEN, RUNNING, BLOCKED, DEAD } state;
    uint16_t blocked_cpu;
    double blocked_ms;
    uint32_t lock_stack; /* 1 + the stack with which it began to wait for a lock, or 0 */

    /* Its last observation. */
    bool is_open, is_unmanaged;
    uint32_t stack;
    double observed_ms;
    size_t last_sample; /* 1 + the last one that an observation gave, or 0 */

    /* During the pass over a nettrace: its last observation that got a note. */
    struct presence presence;
    uint8_t noted_kind;
    uint32_t noted_raw_stack;
};

struct cpu_use {
    uint32_t noted_tid; /* during the pass: 1 + the thread switched in last, or 0 */
    uint32_t thread; /* 1 + the thread that runs on it, or 0 */
};

static bool has_rounds(const struct job *job)
{
    return job->recording->format->has_runtime_sampler;
}

bool thread_states_has_data(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_SWITCH) || event_stats_has(stats, KIND_THREAD_SAMPLE) ||
           event_stats_has(stats, KIND_WAIT);
}

bool thread_states_begin(struct job *job, struct error *error)
{
    struct thread_states *states = job->state;
    struct frames *frames = &job->trace->frames;

    (void)error;
    job->source->is_time_metric = true;
    states->job = job;
    states->causes = wait_causes_new(job);
    states->rounds.cores = job->recording->events->cpu_count;
    states->cpu_frame = frames_add_marker(frames, MARKER_CPU_TIME);
    states->unmanaged_frame = frames_add_marker(frames, MARKER_UNMANAGED_TIME);
    states->stalled_frame = frames_add_marker(frames, MARKER_STALLED_TIME);
    states->startup_frame = frames_add_marker(frames, MARKER_STARTUP_TIME);
    job->bare_kinds = KIND_BIT(KIND_ALLOCATION) | KIND_BIT(KIND_SAMPLED_ALLOCATION);
    if (!has_rounds(job))
        job->kinds &= ~KIND_BIT(KIND_METHOD);
    if (!states->stack_of && event_stats_has(&job->recording->stats, KIND_SWITCH))
        job->kinds |= KIND_BIT(KIND_CONTENTION) | KIND_BIT(KIND_CONTENTION_END);
    if (has_rounds(job) && !states->stack_of)
        job->kinds &= ~KIND_BIT(KIND_EVENT_SOURCE);
    return true;
}

static struct thread_time *time_of(struct thread_states *states, uint32_t thread)
{
    ARRAY_EXTEND(states->threads, (size_t)thread + 1);
    return &states->threads.items[thread];
}

static struct cpu_use *use_of(struct thread_states *states, uint16_t cpu)
{
    ARRAY_EXTEND(states->cpus, (size_t)cpu + 1);
    return &states->cpus.items[cpu];
}

static struct note observation_end(const struct job *job, uint32_t thread, double time_ms)
{
    return (struct note){
        .time_ms = time_ms, .thread = thread, .job = job->number, .kind = NOTE_OBSERVATION_END
    };
}

/* Ends the thread's last observation where the sampler first missed it, if it did. */
static void follow_rounds(struct thread_states *states, const struct record *record,
                          bool is_running)
{
    struct thread_time *thread = time_of(states, record->thread);
    double time_ms = record->event->time_ms;
    double absent_ms =
        record->kind == KIND_THREAD_SAMPLE
            ? rounds_take_sample(&states->rounds, &thread->presence, time_ms, is_running)
            : rounds_take_event(&states->rounds, &thread->presence, time_ms);

    if (isnan(absent_ms))
        return;
    *job_note(states->job, record) = observation_end(states->job, record->thread, absent_ms);
    thread->noted_kind = NOTE_OBSERVATION_END;
}

struct note *thread_states_observe(struct job *job, const struct record *record, uint8_t kind)
{
    if (has_rounds(job))
        follow_rounds(job->state, record, kind == NOTE_OBSERVATION);

    struct note *note = job_note(job, record);
    note->kind = kind;
    return note;
}

/*
 * Most samples of a nettrace find a thread where the last one did, and need no note of their own.
 */
static void take_observation(struct thread_states *states, const struct record *record,
                             uint8_t kind)
{
    struct thread_time *thread = time_of(states, record->thread);

    if (!has_rounds(states->job) || states->stack_of) {
        thread_states_observe(states->job, record, kind);
        return;
    }
    follow_rounds(states, record, kind == NOTE_OBSERVATION);
    if (thread->noted_kind != kind || thread->noted_raw_stack != record->raw_stack)
        job_note(states->job, record)->kind = kind;
    thread->noted_kind = kind;
    thread->noted_raw_stack = record->raw_stack;
}

/* The fields become frames, which exports carry off, so none may hold a secret. */
static void take_event_source_event(struct job *job, const struct record *record)
{
    const struct event *event = record->event;
    struct field_reader reader = field_reader_of(event);
    struct field field;
    uint32_t label = NONE;

    while (field_next(&reader, &field)) {
        if (is_command_line_field(field.name))
            continue;
        buffer_truncate(&job->text, 0);
        field_add_text(&field, SPELL_PERFVIEW, &job->text);
        remove_url_secrets(&job->text, 0);
        label =
            job_label(job, label, MARKER_EVENT_FIELD, "%s=%s", field.name, buffer_text(&job->text));
    }
    label = job_label(job, label, MARKER_EVENT_NAME, "%s/%s", event->type->provider_name,
                      event->type->name);

    struct note *note = thread_states_observe(
        job, record, has_rounds(job) ? NOTE_UNMANAGED_OBSERVATION : NOTE_OBSERVATION);
    note->detail = label;
    note->needs_stack = job->recording->format->has_late_stacks;
}

static void take_switch(struct thread_states *states, const struct record *record)
{
    struct job *job = states->job;
    struct cpu_use *cpu = use_of(states, (uint16_t)record->event->cpu);
    uint32_t new_tid = record->context_switch.new_tid, old_tid = record->context_switch.old_tid;

    if (!record->is_whole)
        return;
    states->lost_switches += cpu->noted_tid && cpu->noted_tid - 1 != old_tid;
    cpu->noted_tid = new_tid + 1;
    uint32_t old = process_table_thread(&job->recording->process_table,
                                        (struct subject){ NO_ID, old_tid }, record->event->time_ms);
    if (old_tid != 0 && old != NONE) {
        struct note *note = job_note(job, record);
        note->kind = NOTE_SWITCH_OUT;
        note->thread = old;
    }
    job_note(job, record)->id = new_tid;
}

/* A host has started when it first awaits its shutdown, for which the runtime compiles a box. */
static void take_method(struct thread_states *states, const struct record *record)
{
    struct job *job = states->job;

    if (record->type->change == CHANGE_START && record->is_whole && states->host_started_ms == 0 &&
        strcmp(job_text(job, record, record->code.name), ".ctor") == 0 &&
        method_awaits_shutdown(job_text(job, record, record->code.type)))
        states->host_started_ms = record->event->time_ms;
}

void thread_states_take(struct job *job, const struct record *record)
{
    struct thread_states *states = job->state;
    const struct event *event = record->event;
    enum record_kind kind = record->kind;

    if (KIND_BIT(kind) & (WAIT_KINDS | KIND_BIT(KIND_READY))) {
        wait_causes_take(states->causes, record);
    } else if (kind == KIND_THREAD_START || kind == KIND_THREAD_END) {
        uint32_t thread =
            process_table_thread(&job->recording->process_table, record->subject, event->time_ms);
        if (thread != NONE)
            job_note(job, record)->thread = thread;
    } else if (kind == KIND_METHOD) {
        take_method(states, record);
    } else if (kind == KIND_THREAD_CPU) {
        native_time_take(&states->native, record);
    } else if (record->thread == NONE || record->is_bookkeeping) {
        return;
    } else if (kind == KIND_SWITCH) {
        take_switch(states, record);
    } else if (kind == KIND_CONTENTION || kind == KIND_CONTENTION_END) {
        job_note(job, record);
    } else if (kind == KIND_SUSPENSION) {
        if (has_rounds(job) && record->may_be_for_sampler)
            rounds_take_suspension(&states->rounds, record->thread, event->time_ms);
    } else if (kind == KIND_SAMPLE) {
        struct note *note = job_note(job, record);
        note->kind = record->sample.has_count ? NOTE_COUNTED_SAMPLE : KIND_SAMPLE;
        note->number = (double)record->sample.count;
    } else if (kind == KIND_WAIT) {
        job_note(job, record)->number =
            (double)record->wait_ticks / job->recording->events->ticks_per_ms;
    } else if (kind == KIND_EVENT_SOURCE || kind == KIND_PROCESS_INFO) {
        take_event_source_event(job, record);
    } else {
        bool is_unmanaged = kind == KIND_THREAD_SAMPLE && !record->sample.is_managed;
        take_observation(states, record,
                         is_unmanaged ? NOTE_UNMANAGED_OBSERVATION : NOTE_OBSERVATION);
    }
}

/* The runtime was not stalled while its sampler was off. */
static void drop_gaps(struct rounds *rounds, const struct bursts *bursts)
{
    size_t kept = 0;

    for (size_t i = 0; i < rounds->stalls.count; i++) {
        struct stall stall = rounds->stalls.items[i];
        if (2 * bursts_ms(bursts, stall.start_ms, stall.end_ms) >= stall.end_ms - stall.start_ms)
            rounds->stalls.items[kept++] = stall;
    }
    rounds->stalls.count = kept;
}

void thread_states_prepare(struct job *job, struct notes *notes)
{
    struct thread_states *states = job->state;

    drop_gaps(&states->rounds, &job->recording->stats.bursts);
    states->has_switched = has_rounds(job);
    for (uint32_t i = 0; states->has_switched && i < states->threads.count; i++) {
        double end_ms = rounds_last_absence(&states->rounds, &states->threads.items[i].presence);
        ARRAY_PUSH(notes->list, observation_end(job, i, end_ms));
    }
}

void thread_states_prepare_waking(struct job *job, struct notes *notes)
{
    uint32_t *waking = allocate(job->trace->threads.count, sizeof *waking); /* 1 + the raw stack */

    for (size_t i = notes->list.count; i-- > 0;) {
        struct note *note = &notes->list.items[i];
        if (note->job == job->number && note->kind == KIND_SWITCH)
            waking[note->thread] = note->raw_stack + 1;
        else if (note->job == job->number && note->kind == NOTE_SWITCH_OUT)
            note->raw_stack = waking[note->thread] - 1;
    }
    free(waking);
    thread_states_prepare(job, notes);
}

static uint32_t stack_of(struct thread_states *states, const struct note *note)
{
    struct job *job = states->job;

    return states->stack_of ? states->stack_of(job, note) : resolver_stack(&job->resolver, note);
}

/* Samples that follow each other on one stack become one, which any time range clips alike. */
static void add_time(struct thread_states *states, uint32_t index, uint32_t kind, double start_ms,
                     double ms)
{
    struct thread_time *thread = time_of(states, index);
    struct source *source = states->job->source;
    uint32_t stack = stacks_push(&source->stacks, thread->stack, kind);

    if (thread->last_sample) {
        struct sample *last = &source->samples.items[thread->last_sample - 1];
        if (last->stack == stack && fabs(start_ms - (last->time_ms + last->weight)) < ROUNDING_MS) {
            last->weight += ms;
            return;
        }
    }
    ARRAY_PUSH(source->samples, (struct sample){ start_ms, ms, stack, index });
    thread->last_sample = source->samples.count;
}

/* Returns the frame for the kind of the thread's time at a moment, and says how long that holds. */
static uint32_t kind_at(const struct thread_states *states, const struct thread_time *thread,
                        double time_ms, double *until_ms)
{
    if (thread->is_unmanaged) {
        bool is_starting = time_ms < states->host_started_ms;
        *until_ms = is_starting ? states->host_started_ms : INFINITY;
        return is_starting ? states->startup_frame : states->unmanaged_frame;
    }
    struct stall stall = rounds_next_stall(&states->rounds, time_ms);
    *until_ms = time_ms < stall.start_ms ? stall.start_ms : stall.end_ms;
    return time_ms < stall.start_ms ? states->cpu_frame : states->stalled_frame;
}

static void close_observation(struct thread_states *states, uint32_t index, double now_ms)
{
    struct thread_time *thread = time_of(states, index);
    const struct event_stats *stats = &states->job->recording->stats;
    double ms = now_ms - thread->observed_ms;
    bool has_lasted = thread->is_open && ms > 0;

    thread->is_open = false;
    if (!has_lasted)
        return;
    if (states->lost_switches > 0 && event_stats_has(stats, KIND_SAMPLE) &&
        ms > MOST_SILENT_INTERVALS * stats->sample_interval_ms) {
        states->unaccounted_ms += ms - stats->sample_interval_ms;
        ms = stats->sample_interval_ms;
    }

    for (double at_ms = thread->observed_ms, end_ms = at_ms + ms, until_ms; at_ms < end_ms;
         at_ms = until_ms) {
        uint32_t kind = kind_at(states, thread, at_ms, &until_ms);
        add_time(states, index, kind, at_ms, MIN(until_ms, end_ms) - at_ms);
    }
}

void thread_states_break(struct thread_states *states, uint32_t thread, double time_ms)
{
    close_observation(states, thread, time_ms);
    time_of(states, thread)->last_sample = 0;
}

static void open_observation(struct thread_time *thread, double time_ms, uint32_t stack)
{
    thread->is_open = true;
    thread->is_unmanaged = false;
    thread->observed_ms = time_ms;
    thread->stack = stack;
}

static void observe(struct thread_states *states, const struct note *note)
{
    struct job *job = states->job;
    struct thread_time *thread = time_of(states, note->thread);

    if (thread->state == DEAD || (!states->has_switched && note->kind != KIND_SAMPLE))
        return;
    uint32_t stack = job_add_label(job, stack_of(states, note), note->detail);
    if (states->has_switched) {
        close_observation(states, note->thread, note->time_ms);
        open_observation(thread, note->time_ms, stack);
        thread->is_unmanaged = note->kind == NOTE_UNMANAGED_OBSERVATION;
        return;
    }

    /* Nothing says how long the thread ran, so the sample stands for its interval. */
    double ms = job->recording->stats.sample_interval_ms;
    ARRAY_PUSH(job->source->samples, (struct sample){ note->time_ms, ms, stack, note->thread });
    open_observation(thread, note->time_ms + ms, stack);
}

static void switch_out(struct thread_states *states, uint32_t index, double time_ms, uint16_t cpu)
{
    struct thread_time *thread = time_of(states, index);

    if (thread->state == DEAD)
        return;
    close_observation(states, index, time_ms);
    wait_causes_switch_out(states->causes, index);
    thread->state = BLOCKED;
    thread->blocked_ms = time_ms;
    thread->blocked_cpu = cpu;
}

static void switch_in(struct thread_states *states, const struct note *note, uint32_t stack)
{
    struct thread_time *thread = time_of(states, note->thread);
    uint32_t cpus = MAX(states->job->recording->events->cpu_count, states->busy_cpus);

    if (thread->state == BLOCKED && note->time_ms >= thread->blocked_ms)
        wait_causes_explain(states->causes,
                            (struct blocked_span){ note->thread, stack, thread->blocked_ms,
                                                   note->time_ms, thread->blocked_cpu, note->cpu,
                                                   cpus - states->busy_cpus });
    if (thread->state == BLOCKED)
        thread->state = RUNNING;
    wait_causes_switch_in(states->causes, note->thread);
    open_observation(thread, note->time_ms, stack);
}

static void replay_switch(struct thread_states *states, const struct note *note)
{
    struct cpu_use *cpu = use_of(states, note->cpu);
    bool is_idle = note->id == 0;

    states->has_switched = true;
    if (!is_idle)
        switch_in(states, note, stack_of(states, note));
    states->busy_cpus += (uint32_t)!is_idle - (cpu->thread != 0);
    cpu->thread = is_idle ? 0 : note->thread + 1;
}

/*
 * Linux's recorder logs a wait once, with its length, and stamps it with its start. A sample stands
 * for as many intervals as it weighs. Neither says anything of the time between them.
 */
static void replay_measured(struct thread_states *states, const struct note *note)
{
    struct source *source = states->job->source;
    const struct event_stats *stats = &states->job->recording->stats;
    uint32_t stack = stack_of(states, note);

    if (note->kind == KIND_WAIT) {
        wait_causes_explain(states->causes,
                            (struct blocked_span){ .thread = note->thread,
                                                   .stack = stack,
                                                   .start_ms = note->time_ms,
                                                   .end_ms = note->time_ms + note->number });
        return;
    }
    if (event_stats_has(stats, KIND_WAIT))
        stack = stacks_push(&source->stacks, stack, states->cpu_frame);
    ARRAY_PUSH(source->samples,
               (struct sample){ note->time_ms, note->number * stats->sample_interval_ms, stack,
                                note->thread });
}

void thread_states_replay(struct job *job, const struct note *note)
{
    struct thread_states *states = job->state;

    switch (note->kind) {
    case NOTE_OBSERVATION:
    case NOTE_UNMANAGED_OBSERVATION:
    case KIND_SAMPLE:
        observe(states, note);
        break;
    case NOTE_OBSERVATION_END:
        close_observation(states, note->thread, note->time_ms);
        break;
    case NOTE_SWITCH_OUT:
    case KIND_THREAD_START:
        switch_out(states, note->thread, note->time_ms, note->cpu);
        break;
    case KIND_THREAD_END:
        time_of(states, note->thread)->state = DEAD;
        break;
    case KIND_SWITCH:
        replay_switch(states, note);
        break;
    case KIND_CONTENTION:
        time_of(states, note->thread)->lock_stack = stack_of(states, note) + 1;
        break;
    case KIND_CONTENTION_END:
        time_of(states, note->thread)->lock_stack = 0;
        break;
    case NOTE_COUNTED_SAMPLE:
    case KIND_WAIT:
        replay_measured(states, note);
        break;
    default:
        wait_causes_replay(states->causes, note);
    }
}

/* The kernel gives a wait's stack when it ends, but the runtime that of a lock's when it begins. */
static void end_last_blocks(struct thread_states *states)
{
    struct job *job = states->job;

    for (uint32_t i = 0; i < states->threads.count; i++) {
        const struct note end = { .time_ms = job->trace->duration_ms,
                                  .thread = i,
                                  .raw_stack = NONE,
                                  .kind = NOTE_TRACE_END };
        const struct thread_time *thread = &states->threads.items[i];
        if (thread->state != BLOCKED)
            continue;
        uint32_t stack = thread->lock_stack ? thread->lock_stack - 1 : stack_of(states, &end);
        switch_in(states, &end, resolver_marker(&job->resolver, stack, MARKER_LAST_BLOCK));
    }
}

/* The sampler cannot tell a thread that runs from one that is ready to. */
static void note_crowding(const struct thread_states *states)
{
    const struct rounds *rounds = &states->rounds;

    if (rounds->queued >= FEWEST_QUEUED && rounds->queued * 10 >= rounds->running)
        warn(&states->job->source->warnings, WARNING_NOTE,
             "up to %" PRIu32 " threads ran at once on %" PRIu32
             " core%s, so their time includes waiting for a core",
             rounds->most_running, rounds->cores, plural(rounds->cores));
}

static void note_stalls(const struct thread_states *states)
{
    const struct rounds *rounds = &states->rounds;
    const struct bursts *bursts = &states->job->recording->stats.bursts;
    double ms = 0;

    for (size_t i = 0; i < rounds->stalls.count; i++)
        ms += rounds->stalls.items[i].end_ms - rounds->stalls.items[i].start_ms;
    if (ms >= SHORTEST_NOTED_STALLS_MS &&
        ms * 4 >= bursts_ms(bursts, rounds->starts.items[0], ARRAY_LAST(rounds->starts)))
        warn(&states->job->source->warnings, WARNING_NOTE,
             "the runtime took no samples for %s ms, as in GC pauses or while it had no core; that "
             "time stays where each thread last was, and is of unknown kind",
             number_short(ms).text);
}

bool thread_states_finish(struct job *job, struct error *error)
{
    struct thread_states *states = job->state;
    struct warnings *warnings = &job->source->warnings;
    const char *label = job->recording->label;

    (void)error;
    if (states->has_switched)
        end_last_blocks(states);
    if (!states->clips_later)
        bursts_clip(&job->recording->stats.bursts, job->source, NULL, job->trace->duration_ms);
    native_time_settle(&states->native, job->source, &job->trace->frames);
    note_crowding(states);
    note_stalls(states);
    if (job->source->samples.count > 0 && !thread_states_has_data(&job->recording->stats))
        warn_file(warnings, WARNING_INCOMPLETE, label, "waits are missing from the source %s: %s",
                  job->source->name, job->recording->format->advice[ADVICE_NO_THREAD_TIME]);
    if (states->lost_switches > 0)
        warn_file(
            warnings, WARNING_PLAIN, label,
            "context switches are missing in %s place%s, so some waits are too long or absent, "
            "and %s ms of unknown use are left out. Record with more buffers, and do not filter "
            "the trace",
            number_grouped((double)states->lost_switches, 0).text,
            plural((double)states->lost_switches), number_short(states->unaccounted_ms).text);
    return true;
}

void thread_states_free(struct job *job)
{
    struct thread_states *states = job->state;

    wait_causes_free(states->causes);
    rounds_free(&states->rounds);
    native_time_free(&states->native);
    ARRAY_FREE(states->threads);
    ARRAY_FREE(states->cpus);
}

#define READY_MISSING_REASON \
    "the recording has no ReadyThread events with stacks. Only Windows records them: use " \
    "`PerfView /threadTime collect` or `wpr -start CPU`"

const struct analysis thread_time_analysis = {
    .name = "thread-time",
    .description = "each thread's wall-clock time, running or waiting",
    .unit = "ms",
    .kinds = THREAD_TIME_KINDS,
    .reads_fields = true,
    .state_size = sizeof(struct thread_states),
    .has_data = thread_states_has_data,
    .empty_advice = ADVICE_NO_THREAD_TIME,
    .begin = thread_states_begin,
    .take = thread_states_take,
    .prepare = thread_states_prepare,
    .replay = thread_states_replay,
    .finish = thread_states_finish,
    .free = thread_states_free,
};

static bool has_wakers(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_SWITCH) && event_stats_has(stats, KIND_READY);
}

static bool finish_with_wakers(struct job *job, struct error *error)
{
    bool ok = thread_states_finish(job, error);

    if (job->source->samples.count > 0 && !has_wakers(&job->recording->stats))
        warn_file(&job->source->warnings, WARNING_INCOMPLETE, job->recording->label,
                  "the source %s is plain thread time here: " READY_MISSING_REASON,
                  job->source->name);
    return ok;
}

const struct analysis ready_thread_analysis = {
    .name = "ready-thread",
    .description = "thread time, with who ended each wait and the wait for a CPU",
    .unit = "ms",
    .kinds = THREAD_TIME_KINDS | KIND_BIT(KIND_READY),
    .reads_fields = true,
    .state_size = sizeof(struct thread_states),
    .has_data = has_wakers,
    .empty_reason = READY_MISSING_REASON,
    .begin = thread_states_begin,
    .take = thread_states_take,
    .prepare = thread_states_prepare,
    .replay = thread_states_replay,
    .finish = finish_with_wakers,
    .free = thread_states_free,
};
