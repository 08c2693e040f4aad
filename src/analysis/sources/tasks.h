/*
 * Which task each thread is running. A task remembers the stack that created it and inherits its
 * creator's activity. Each thread has a stack of running tasks, with the thread's own at the
 * bottom.
 */
#ifndef STACKDIVE_ANALYSIS_SOURCES_TASKS_H
#define STACKDIVE_ANALYSIS_SOURCES_TASKS_H

#include "analysis/sources/lineage.h"
#include "analysis/sources/scopes.h"

struct task {
    uint64_t key;
    double created_ms;
    uint32_t creator, origin; /* a task and a lineage; both NONE for a thread's own */
    uint32_t scope; /* its activity, which may have stopped */
    uint32_t below; /* on its thread, once started */
    uint32_t thread; /* NONE until it starts */
    /* Awaits that begin in one round overlap, so only the first to end counts. */
    uint32_t await_round, creators_round;
    uint8_t manner;
};

struct tasks {
    struct job *job;
    struct lineages *lineages;
    struct scopes scopes;
    ARRAY(struct task) list;
    struct map by_key;
    ARRAY(struct thread_tasks) threads;
};

/* Notes an event of KIND_TASK. True if the event is also an observation of its thread. */
bool tasks_take(struct tasks *tasks, const struct record *record);
void tasks_replay(struct tasks *tasks, const struct note *note);
/* The note's stack is the one on which the thread will wake. */
void tasks_switch_out(struct tasks *tasks, const struct note *note);
void tasks_switch_in(struct tasks *tasks, const struct note *note);

/* Valid until the next call. */
struct task *tasks_current(struct tasks *tasks, uint32_t thread);
/* The note's stack under its activity and the creators of its task. */
uint32_t tasks_stack(struct tasks *tasks, const struct note *note, bool with_creators);
void tasks_free(struct tasks *tasks);

#endif
