/*
 * The processes and threads of a recording through time. It fills the trace's two lists during the
 * first pass, in which a reused id opens a new entry, and answers questions on every pass.
 */
#ifndef STACKDIVE_ANALYSIS_PROCESS_TABLE_H
#define STACKDIVE_ANALYSIS_PROCESS_TABLE_H

#include "decode/kinds.h"
#include "events/history.h"
#include "model/trace.h"

/* Indexes in the trace's processes and threads, or NONE. */
struct owner {
    uint32_t process, thread;
};

/* The ids that an event gives for whom it is about; NO_ID where it gives none. */
struct subject {
    int64_t pid, tid;
};

struct process_facts {
    bool has_images, has_high_image, has_started_thread;
    bool has_c_library; /* as a file of its own, on Linux */
    uint32_t gc_marker, gc_marker_heap; /* the first thread to mark handles in this collection */
};

struct thread_facts {
    const char *role; /* as its frame shows it, or NULL */
    uint64_t samples, cpu_samples; /* all; the profile samples that found it at work */
};

enum { RECENT_THREADS = 509 };

struct process_table {
    struct trace *trace;
    bool is_64_bit, is_sealed;
    struct history pids, tids;
    /* During the first pass: the latest answers of process_table_thread_of(), by thread id. */
    struct recent_thread {
        struct subject subject;
        uint32_t thread; /* 1 + its index, or 0 */
    } recent[RECENT_THREADS];
    ARRAY(struct process_facts) processes;
    ARRAY(struct thread_facts) threads;
};

/* These two add what is unknown, until the process table is sealed. */
uint32_t process_table_process(struct process_table *process_table, int64_t pid, double time_ms);
uint32_t process_table_thread(struct process_table *process_table, struct subject subject,
                              double time_ms);
struct owner process_table_find(struct process_table *process_table, struct subject subject,
                                double time_ms);

/* Whom an event is about, which kernel records say in their payload. */
struct subject subject_of(const struct event *event, enum event_kind kind);
/* The thread that an event happened on, to which its stack belongs; or NONE. */
uint32_t process_table_thread_of(struct process_table *process_table, const struct event *event,
                                 enum event_kind kind);

/* Learns what an event on `thread` says about processes and threads. */
void process_table_learn(struct process_table *process_table, const struct event *event,
                         const struct traits *traits, uint32_t thread);
void process_table_learn_image(struct process_table *process_table, uint32_t process, uint64_t base,
                               const char *path);
/* Ends the first pass. */
void process_table_seal(struct process_table *process_table, double sample_interval_ms);
void process_table_free(struct process_table *process_table);

/* PerfView's frames, by index in the trace's lists. A process's may be NONE. */
uint32_t process_table_process_frame(const struct process_table *process_table, uint32_t index);
uint32_t process_table_thread_frame(const struct process_table *process_table, uint32_t index);

static inline uint32_t process_of_thread(const struct trace *trace, uint32_t thread)
{
    return thread == NONE ? NONE : trace->threads.items[thread].process;
}

static inline int64_t pid_of_thread(const struct trace *trace, uint32_t thread)
{
    uint32_t process = process_of_thread(trace, thread);

    return process == NONE ? NO_ID : trace->processes.items[process].pid;
}

/* A path's file name without a final .exe or .dll, as processes and modules are named. */
struct bytes program_name(const char *path);
/* Whether a Linux module is the C library or its loader. */
bool is_c_library(const char *module);
/* The trace's own copy of UTF-16 text. */
const char *trace_wide_text(struct trace *trace, struct bytes utf16);

/* For process_table_events.c. */
uint32_t process_table_add_process(struct process_table *process_table, int64_t pid,
                                   double start_ms);
uint32_t process_table_add_thread(struct process_table *process_table, int64_t tid,
                                  double start_ms);

#endif
