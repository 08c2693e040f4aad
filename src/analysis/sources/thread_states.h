/*
 * What each thread was doing at every moment, which the three sources of thread time share. An
 * observation of a thread holds until the next one; context switches, where a recording has them,
 * cut observations short and give the time off the CPU. In a nettrace, a round of the sampler that
 * lacks the thread ends its observation too.
 */
#ifndef STACKDIVE_ANALYSIS_SOURCES_THREAD_STATES_H
#define STACKDIVE_ANALYSIS_SOURCES_THREAD_STATES_H

#include "analysis/sources/native_time.h"
#include "analysis/sources/rounds.h"
#include "analysis/sources/wait_causes.h"

#define THREAD_TIME_KINDS \
    (WAIT_KINDS | KIND_BIT(KIND_SAMPLE) | KIND_BIT(KIND_THREAD_SAMPLE) | KIND_BIT(KIND_SWITCH) | \
     KIND_BIT(KIND_THREAD_START) | KIND_BIT(KIND_THREAD_END) | KIND_BIT(KIND_ALLOCATION) | \
     KIND_BIT(KIND_SAMPLED_ALLOCATION) | KIND_BIT(KIND_EVENT_SOURCE) | KIND_BIT(KIND_WAIT) | \
     KIND_BIT(KIND_SUSPENSION) | KIND_BIT(KIND_METHOD) | KIND_BIT(KIND_THREAD_CPU))

/* Kinds of note beside those of events. KIND_SWITCH is the switch in. */
enum {
    NOTE_OBSERVATION = KIND_COUNT,
    NOTE_UNMANAGED_OBSERVATION,
    NOTE_OBSERVATION_END,
    NOTE_SWITCH_OUT,
    NOTE_COUNTED_SAMPLE,
    NOTE_TRACE_END,
};

/* A job's state, or the start of it. */
struct thread_states {
    struct job *job;
    /* The stack to charge a note to; NULL for the note's own. */
    uint32_t (*stack_of)(struct job *job, const struct note *note);

    struct wait_causes *causes;
    struct rounds rounds;
    struct native_time native;
    uint32_t cpu_frame, unmanaged_frame, stalled_frame, startup_frame;
    double host_started_ms; /* 0 unless the recording saw a host start */
    ARRAY(struct thread_time) threads;
    ARRAY(struct cpu_use) cpus;
    uint32_t busy_cpus;
    bool clips_later; /* the job goes on adding samples, and cuts them to the bursts itself */
    bool has_switched; /* an observation lasts until the next; before that, for one interval */
    uint64_t lost_switches; /* those that switch out another thread than was switched in */
    double unaccounted_ms; /* left out, since a switch was probably lost in it */
};

/* The parts of an analysis. */
bool thread_states_has_data(const struct event_stats *stats);
bool thread_states_begin(struct job *job, struct error *error);
void thread_states_take(struct job *job, const struct record *record);
void thread_states_prepare(struct job *job, struct notes *notes);
/* Where a thread waits shows only as it wakes, so this gives each switch out that stack too. */
void thread_states_prepare_waking(struct job *job, struct notes *notes);
void thread_states_replay(struct job *job, const struct note *note);
bool thread_states_finish(struct job *job, struct error *error);
void thread_states_free(struct job *job);

/* Notes that an event shows where its thread is. `kind` says how to replay that. */
struct note *thread_states_observe(struct job *job, const struct record *record, uint8_t kind);
/* During the replay: ends the thread's observation, and lets no later one join its sample. */
void thread_states_break(struct thread_states *states, uint32_t thread, double time_ms);

#endif
