/*
 * The processes and threads of a recording through time. It fills the trace's two lists, in which a
 * reused id opens a new entry. The lists can grow at any time, and an index into them stays valid.
 */
#ifndef STACKDIVE_ANALYSIS_PROCESS_TABLE_H
#define STACKDIVE_ANALYSIS_PROCESS_TABLE_H

#include "decode/record.h"
#include "events/history.h"
#include "model/trace.h"

/* Indexes in the trace's processes and threads, or NONE. */
struct owner {
    uint32_t process, thread;
};

struct process_facts {
    bool has_images, has_high_image, has_started_thread;
    bool is_managed;
    const char *main_thread_name; /* as the system has it, or NULL */
    bool has_c_library; /* as a file of its own, on Linux */
    uint32_t gc_marker, gc_marker_heap; /* the first thread to mark handles in this collection */
};

struct thread_facts {
    const char *role; /* as its frame shows it, or NULL */
    uint64_t samples, cpu_samples; /* all; the profile samples that found it at work */
    const char *system_name; /* or NULL */
    double measured_cpu_ms;
};

enum { RECENT_THREADS = 509 };

struct process_table {
    struct trace *trace;
    bool is_64_bit;
    struct history pids, tids;
    /* The latest answers of process_table_thread_of(), by thread id. */
    struct recent_thread {
        struct subject subject;
        uint32_t thread; /* 1 + its index, or 0 */
    } recent[RECENT_THREADS];
    /* The latest answers of `tids`, each with the moments for which it holds. */
    struct recent_holder {
        int64_t tid;
        uint64_t since, until;
        uint32_t thread;
    } holders[RECENT_THREADS];
    ARRAY(struct process_facts) processes;
    ARRAY(struct thread_facts) threads;
    struct buffer text;
};

/* These two add what is unknown. */
uint32_t process_table_process(struct process_table *process_table, int64_t pid, double time_ms);
uint32_t process_table_thread(struct process_table *process_table, struct subject subject,
                              double time_ms);
struct owner process_table_find(struct process_table *process_table, struct subject subject,
                                double time_ms);

/* The slow part of process_table_thread_of(). */
uint32_t process_table_meet_actor(struct process_table *process_table, const struct record *record);

/* Returns the thread that was last found for this actor of an event not the kernel's; or NONE. */
static inline uint32_t process_table_recent_thread(const struct process_table *process_table,
                                                   int64_t pid, int64_t tid)
{
    const struct recent_thread *recent = &process_table->recent[(uint32_t)tid % RECENT_THREADS];

    return recent->subject.tid == tid && recent->subject.pid == pid ? recent->thread - 1 : NONE;
}

/* Returns the thread of a new record's actor, or NONE. It notices that an id is reused. */
static inline uint32_t process_table_thread_of(struct process_table *process_table,
                                               const struct record *record)
{
    if (record->event->type->provider == PROVIDER_KERNEL)
        return process_table_thread(process_table, record->actor, record->event->time_ms);
    uint32_t thread =
        process_table_recent_thread(process_table, record->actor.pid, record->actor.tid);
    return thread != NONE ? thread : process_table_meet_actor(process_table, record);
}

/* The table needs the records of these kinds to be decoded. */
#define PROCESS_TABLE_KINDS \
    (KIND_RANGE(KIND_PROCESS, KIND_THREAD_CPU) | KIND_BIT(KIND_SAMPLE) | KIND_BIT(KIND_SWITCH) | \
     KIND_BIT(KIND_GC_MARK))

/* Most records say nothing of processes and threads, and this tells so at little cost. */
static inline bool process_table_may_learn(const struct record *record)
{
    const uint64_t kinds = PROCESS_TABLE_KINDS | KIND_BIT(KIND_THREAD_SAMPLE) |
                           KIND_BIT(KIND_COLLECTION) | KIND_BIT(KIND_METHOD);

    return (KIND_BIT(record->kind) & kinds) || record->type->role || record->event->thread_name;
}

/* Learns what a record of any kind says about processes and threads. */
void process_table_learn(struct process_table *process_table, const struct record *record);
void process_table_learn_image(struct process_table *process_table, uint32_t process, uint64_t base,
                               const char *path);
/* Puts the samples counted so far in the trace's lists. */
void process_table_publish(struct process_table *process_table, double sample_interval_ms);
void process_table_free(struct process_table *process_table);

/* PerfView's frames, by index in the trace's lists. A process's may be NONE. */
uint32_t process_table_process_frame(const struct process_table *process_table, uint32_t index);
uint32_t process_table_thread_frame(const struct process_table *process_table, uint32_t index);

/* A path's file name without a final .exe or .dll, as processes and modules are named. */
struct bytes program_name(const char *path);
/* Whether a Linux module is the C library or its loader. */
bool is_c_library(const char *module);

#endif
