#include "analysis/sources/timeline.h"

#include "base/cursor.h"
#include "base/number.h"
#include "events/fields.h"

#include <math.h>

#define ROUNDING_MS 1e-7

/* A running thread is sampled at every interval, so a far longer silence is a gap in the trace. */
enum { MOST_SILENT_INTERVALS = 20 };

struct thread_time {
    enum { UNSEEN, RUNNING, BLOCKED, DEAD } state;
    uint16_t blocked_cpu;
    double blocked_ms;

    /* Its last observation. */
    bool is_observed, is_open, is_unmanaged;
    uint32_t stack;
    double observed_ms;
    size_t last_sample; /* 1 + the last one that an observation gave, or 0 */

    /* During the pass: its last note of a thread sample, and the last sample that repeated it. */
    uint8_t noted_kind;
    bool is_repeated;
    uint32_t noted_walk;
    double repeated_ms;
};

struct cpu_use {
    uint32_t noted_tid; /* during the pass: 1 + the thread switched in last, or 0 */
    uint32_t thread; /* 1 + the thread that runs on it, or 0 */
};

bool timeline_has_data(const struct census *census)
{
    return census_has(census, KIND_SWITCH) || census_has(census, KIND_THREAD_SAMPLE) ||
           census_has(census, KIND_UNIVERSAL_SWITCH);
}

bool timeline_begin(struct job *job, struct error *error)
{
    struct timeline *timeline = job->state;
    struct frames *frames = &job->trace->frames;

    (void)error;
    job->source->is_time_metric = true;
    timeline->job = job;
    timeline->causes = wait_causes_new(job);
    timeline->cpu_frame = frames_add_marker(frames, FRAME_TIME_KIND, "CPU_TIME");
    timeline->unmanaged_frame = frames_add_marker(frames, FRAME_TIME_KIND, "UNMANAGED_CODE_TIME");
    if (!job_is_etl(job) && !timeline->stack_of)
        job->kinds &= ~KIND_BIT(KIND_EVENT_SOURCE);
    return true;
}

static struct thread_time *time_of(struct timeline *timeline, uint32_t thread)
{
    ARRAY_EXTEND(timeline->threads, (size_t)thread + 1);
    return &timeline->threads.items[thread];
}

static struct cpu_use *use_of(struct timeline *timeline, uint16_t cpu)
{
    ARRAY_EXTEND(timeline->cpus, (size_t)cpu + 1);
    return &timeline->cpus.items[cpu];
}

/* Most samples of a nettrace find a thread where the last one did, and need no note of their own.
 */
static void take_observation(struct timeline *timeline, const struct sighting *sighting,
                             uint8_t kind)
{
    struct thread_time *thread = time_of(timeline, sighting->thread);

    if (!job_is_etl(timeline->job) && !timeline->stack_of) {
        thread->is_repeated = thread->noted_kind == kind && thread->noted_walk == sighting->walk;
        thread->repeated_ms = sighting->event->time_ms;
        thread->noted_kind = kind;
        thread->noted_walk = sighting->walk;
    }
    if (!thread->is_repeated)
        job_note(timeline->job, sighting)->kind = kind;
}

static void take_event_source_event(struct job *job, const struct sighting *sighting)
{
    const struct event *event = sighting->event;
    struct field_reader reader = field_reader_of(event);
    struct field field;
    uint32_t label = NONE;

    while (field_next(&reader, &field)) {
        buffer_truncate(&job->text, 0);
        field_add_text(&field, SPELL_PERFVIEW, &job->text);
        label = job_label(job, label, "EventData: %s=%s", field.name, buffer_text(&job->text));
    }
    label =
        job_label(job, label, "EventName: %s/%s", event->type->provider_name, event->type->name);

    struct note *note = job_note(job, sighting);
    note->kind = job_is_etl(job) ? NOTE_OBSERVATION : NOTE_UNMANAGED_OBSERVATION;
    note->detail = label;
    note->needs_stack = job_is_etl(job);
}

static void take_switch(struct timeline *timeline, const struct sighting *sighting)
{
    struct job *job = timeline->job;
    struct cursor c = cursor_over(sighting->event->payload);
    struct cpu_use *cpu = use_of(timeline, (uint16_t)sighting->event->cpu);
    uint32_t new_tid = cursor_u32(&c), old_tid = cursor_u32(&c);

    if (!cursor_ok(&c))
        return;
    timeline->lost_switches += cpu->noted_tid && cpu->noted_tid - 1 != old_tid;
    cpu->noted_tid = new_tid + 1;
    uint32_t old = roster_thread(&job->recording->roster, (struct subject){ NO_ID, old_tid },
                                 sighting->event->time_ms);
    if (old_tid != 0 && old != NONE) {
        struct note *note = job_note(job, sighting);
        note->kind = NOTE_SWITCH_OUT;
        note->thread = old;
    }
    job_note(job, sighting)->id = new_tid;
}

void timeline_take(struct job *job, const struct sighting *sighting)
{
    struct timeline *timeline = job->state;
    const struct event *event = sighting->event;
    struct cursor c = cursor_over(event->payload);
    enum event_kind kind = sighting->kind;

    if (KIND_BIT(kind) & (WAIT_KINDS | KIND_BIT(KIND_READY))) {
        wait_causes_take(timeline->causes, sighting);
    } else if (kind == KIND_THREAD_START || kind == KIND_THREAD_END) {
        uint32_t thread =
            roster_thread(&job->recording->roster, subject_of(event, kind), event->time_ms);
        if (thread != NONE)
            job_note(job, sighting)->thread = thread;
    } else if (sighting->thread == NONE || sighting->is_bookkeeping) {
        return;
    } else if (kind == KIND_SWITCH) {
        take_switch(timeline, sighting);
    } else if (kind == KIND_SAMPLE || kind == KIND_UNIVERSAL_CPU) {
        job_note(job, sighting);
    } else if (kind == KIND_UNIVERSAL_SWITCH) {
        job_note(job, sighting)->number =
            (double)cursor_varint(&c) / job->recording->events->ticks_per_ms;
    } else if (kind == KIND_EVENT_SOURCE || kind == KIND_PROCESS_INFO) {
        take_event_source_event(job, sighting);
    } else {
        bool is_unmanaged = kind == KIND_THREAD_SAMPLE && !sample_is_managed(event);
        take_observation(timeline, sighting,
                         is_unmanaged ? NOTE_UNMANAGED_OBSERVATION : NOTE_OBSERVATION);
    }
}

void timeline_prepare(struct job *job, struct notes *notes)
{
    struct timeline *timeline = job->state;
    const struct census *census = &job->recording->census;

    timeline->has_switched = !job_is_etl(job) && (census_has(census, KIND_UNIVERSAL_SWITCH) ||
                                                  !census_has(census, KIND_UNIVERSAL_CPU));
    for (uint32_t i = 0; i < timeline->threads.count; i++)
        if (timeline->threads.items[i].is_repeated)
            ARRAY_PUSH(notes->list,
                       (struct note){ .time_ms = timeline->threads.items[i].repeated_ms,
                                      .thread = i,
                                      .job = job->number,
                                      .kind = NOTE_LAST_OBSERVATION });
}

static uint32_t stack_of(struct timeline *timeline, const struct note *note)
{
    struct job *job = timeline->job;

    return timeline->stack_of ? timeline->stack_of(job, note)
                              : resolver_stack(&job->resolver, note);
}

/* Samples that follow each other on one stack become one, which any time range clips alike. */
static void close_observation(struct timeline *timeline, uint32_t index, double now_ms)
{
    struct thread_time *thread = time_of(timeline, index);
    struct source *source = timeline->job->source;
    const struct census *census = &timeline->job->recording->census;
    double ms = now_ms - thread->observed_ms;
    bool has_lasted = thread->is_open && ms > 0;

    thread->is_open = false;
    if (!has_lasted)
        return;
    if (timeline->lost_switches > 0 && census_has(census, KIND_SAMPLE) &&
        ms > MOST_SILENT_INTERVALS * census->sample_interval_ms) {
        timeline->unaccounted_ms += ms - census->sample_interval_ms;
        ms = census->sample_interval_ms;
    }

    uint32_t stack =
        stacks_push(&source->stacks, thread->stack,
                    thread->is_unmanaged ? timeline->unmanaged_frame : timeline->cpu_frame);
    if (thread->last_sample) {
        struct sample *last = &source->samples.items[thread->last_sample - 1];
        double gap_ms = thread->observed_ms - (last->time_ms + last->weight);
        if (last->stack == stack && fabs(gap_ms) < ROUNDING_MS) {
            last->weight += ms;
            return;
        }
    }
    ARRAY_PUSH(source->samples, (struct sample){ thread->observed_ms, ms, stack, index });
    thread->last_sample = source->samples.count;
}

static void open_observation(struct thread_time *thread, double time_ms, uint32_t stack)
{
    thread->is_observed = thread->is_open = true;
    thread->is_unmanaged = false;
    thread->observed_ms = time_ms;
    thread->stack = stack;
}

static void observe(struct timeline *timeline, const struct note *note)
{
    struct job *job = timeline->job;
    struct thread_time *thread = time_of(timeline, note->thread);
    bool is_sample = note->kind == KIND_SAMPLE || note->kind == KIND_UNIVERSAL_CPU;

    if (thread->state == DEAD || (!timeline->has_switched && !is_sample))
        return;
    uint32_t stack = job_add_label(job, stack_of(timeline, note), note->detail);
    if (timeline->has_switched) {
        close_observation(timeline, note->thread, note->time_ms);
        open_observation(thread, note->time_ms, stack);
        thread->is_unmanaged = note->kind == NOTE_UNMANAGED_OBSERVATION;
        return;
    }

    /* Nothing says how long the thread ran, so the sample stands for its interval. */
    double ms = job->recording->census.sample_interval_ms;
    ARRAY_PUSH(job->source->samples, (struct sample){ note->time_ms, ms, stack, note->thread });
    open_observation(thread, note->time_ms + ms, stack);
}

static void switch_out(struct timeline *timeline, uint32_t index, double time_ms, uint16_t cpu)
{
    struct thread_time *thread = time_of(timeline, index);

    if (thread->state == DEAD)
        return;
    close_observation(timeline, index, time_ms);
    wait_causes_switch_out(timeline->causes, index);
    thread->state = BLOCKED;
    thread->blocked_ms = time_ms;
    thread->blocked_cpu = cpu;
}

static void switch_in(struct timeline *timeline, const struct note *note, uint32_t stack)
{
    struct thread_time *thread = time_of(timeline, note->thread);
    uint32_t cpus = MAX(timeline->job->recording->events->cpu_count, timeline->busy_cpus);

    if (thread->state == BLOCKED && note->time_ms >= thread->blocked_ms)
        wait_causes_explain(timeline->causes,
                            (struct blocked_span){ note->thread, stack, thread->blocked_ms,
                                                   note->time_ms, thread->blocked_cpu, note->cpu,
                                                   cpus - timeline->busy_cpus });
    if (thread->state == BLOCKED)
        thread->state = RUNNING;
    wait_causes_switch_in(timeline->causes, note->thread);
    open_observation(thread, note->time_ms, stack);
}

static void replay_switch(struct timeline *timeline, const struct note *note)
{
    struct cpu_use *cpu = use_of(timeline, note->cpu);
    bool is_idle = note->id == 0;

    timeline->has_switched = true;
    if (!is_idle)
        switch_in(timeline, note, stack_of(timeline, note));
    timeline->busy_cpus += (uint32_t)!is_idle - (cpu->thread != 0);
    cpu->thread = is_idle ? 0 : note->thread + 1;
}

/* Linux logs a wait once, as it ends, and a sample is the only sign that a CPU changed hands. */
static void replay_universal(struct timeline *timeline, const struct note *note)
{
    uint32_t previous = use_of(timeline, note->cpu)->thread;
    const struct thread_time thread = *time_of(timeline, note->thread);

    if (note->kind == KIND_UNIVERSAL_SWITCH) {
        if (thread.state != BLOCKED)
            switch_out(timeline, note->thread, MAX(note->time_ms - note->number, 0), note->cpu);
        switch_in(timeline, note, stack_of(timeline, note));
    } else {
        if (previous && previous - 1 != note->thread) {
            if (time_of(timeline, previous - 1)->state == RUNNING)
                switch_out(timeline, previous - 1, note->time_ms, note->cpu);
            if (thread.state == BLOCKED)
                switch_in(timeline, note,
                          thread.is_observed ? thread.stack : stack_of(timeline, note));
        }
        observe(timeline, note);
    }
    use_of(timeline, note->cpu)->thread = note->thread + 1;
}

void timeline_replay(struct job *job, const struct note *note)
{
    struct timeline *timeline = job->state;

    switch (note->kind) {
    case NOTE_OBSERVATION:
    case NOTE_UNMANAGED_OBSERVATION:
    case KIND_SAMPLE:
        observe(timeline, note);
        break;
    case NOTE_LAST_OBSERVATION:
        close_observation(timeline, note->thread, note->time_ms);
        break;
    case NOTE_SWITCH_OUT:
    case KIND_THREAD_START:
        switch_out(timeline, note->thread, note->time_ms, note->cpu);
        break;
    case KIND_THREAD_END:
        time_of(timeline, note->thread)->state = DEAD;
        break;
    case KIND_SWITCH:
        replay_switch(timeline, note);
        break;
    case KIND_UNIVERSAL_CPU:
    case KIND_UNIVERSAL_SWITCH:
        replay_universal(timeline, note);
        break;
    default:
        wait_causes_replay(timeline->causes, note);
    }
}

static void end_last_blocks(struct timeline *timeline)
{
    struct job *job = timeline->job;

    for (uint32_t i = 0; i < timeline->threads.count; i++) {
        const struct note end = {
            .time_ms = job->trace->duration_ms, .thread = i, .walk = NONE, .kind = NOTE_TIMELINE_END
        };
        if (timeline->threads.items[i].state == BLOCKED)
            switch_in(timeline, &end,
                      resolver_marker(&job->resolver, stack_of(timeline, &end), FRAME_MARKER,
                                      "LAST_BLOCK (Last blocking operation in trace)"));
    }
}

bool timeline_finish(struct job *job, struct error *error)
{
    struct timeline *timeline = job->state;
    struct warnings *warnings = &job->source->warnings;
    const char *label = job->recording->label;

    (void)error;
    if (timeline->has_switched)
        end_last_blocks(timeline);
    if (job->source->samples.count > 0 && !timeline_has_data(&job->recording->census))
        warn(warnings, WARNING_PLAIN, "%s: waits are missing from the source %s: %s", label,
             job->source->name, job_is_etl(job) ? TIMELINE_ETL_LACK : TIMELINE_NETTRACE_LACK);
    if (timeline->lost_switches > 0)
        warn(
            warnings, WARNING_PLAIN,
            "%s: context switches are missing in %s place%s, so some waits are too long or absent, "
            "and %s ms of unknown use are left out. Record with more buffers, and do not filter "
            "the trace",
            label, number_grouped((double)timeline->lost_switches, 0).text,
            plural((double)timeline->lost_switches), number_short(timeline->unaccounted_ms).text);
    return true;
}

void timeline_free(struct job *job)
{
    struct timeline *timeline = job->state;

    wait_causes_free(timeline->causes);
    ARRAY_FREE(timeline->threads);
    ARRAY_FREE(timeline->cpus);
}
