/*
 * A thread works for an operation from its Start, from any event that has its activity id, and
 * while it runs a task that the operation created. It stops when one of those says otherwise, or
 * when its stack shows another work item. Time in which an operation has neither such a thread nor
 * an open operation inside it is a gap, which goes to the await that is pending. So an operation
 * that does one thing at a time adds up to its duration.
 *
 * operation_time.c takes the notes, workers.c replays them, and gaps.c keeps the accounts.
 */
#ifndef STACKDIVE_ANALYSIS_OPERATIONS_TIMING_H
#define STACKDIVE_ANALYSIS_OPERATIONS_TIMING_H

#include "analysis/operations/operation_time.h"
#include "analysis/sources/lineage.h"
#include "analysis/sources/thread_states.h"

/*
 * The `id` of the first two is the operation, and that of a task's note is the task's key. The
 * `detail` of those from NOTE_EVENT on is what their activity id says.
 */
enum {
    NOTE_START = NOTE_TRACE_END + 1,
    NOTE_STOP,
    NOTE_TASK_START,
    NOTE_TASK_RESUME,
    NOTE_TASK_END,
    NOTE_AFRESH,
    NOTE_EVENT,
    NOTE_TASK_CREATE,
    NOTE_AWAIT,
    NOTE_COMPILED,
};

/* An activity id says an operation; or NONE if it is zero; or this if it is nobody's. */
#define UNKNOWN_ID (NONE - 1)

/* What a thread works for, or a task will. `origin` is a lineage. Both may be NONE. */
struct context {
    uint32_t operation, origin;
};

struct pending_task {
    struct context context;
    double created_ms;
    uint32_t thread;
    uint32_t next; /* among the awaits of its operation */
    bool is_await, is_over;
    bool is_innermost; /* its callers' awaits follow it, and overlap it */
};

struct operation_state {
    double idle_since_ms;
    uint32_t stack;
    uint32_t busy; /* how many threads work for it, and how many open operations are inside it */
    uint32_t awaits; /* the one to blame first, or NONE */
    uint32_t start_lineage; /* of a call; else NONE */
    uint32_t resumed; /* the frame of the async method that is about to end its gap, or NONE */
    bool is_open, holds_parent;
};

struct stray_sample {
    uint32_t index, lineage;
};

struct thread_work {
    struct context context;
    double since_ms;
    uint32_t work_item; /* a frame; NONE until a stack has shown it */
    bool is_pooled; /* that work item is the thread pool's */
    uint32_t last_await; /* since its context last changed, or NONE */
    uint32_t outside; /* its stack outside any operation, or NONE */
    ARRAY(struct context) interrupted; /* by the tasks that it runs inline */

    /* The samples of a pool thread's work item, while nothing says whose that is. */
    ARRAY(struct stray_sample) strays;
    uint32_t stray_lineage; /* of its last observation; NONE unless that is such a stray */
};

struct timing {
    struct thread_states states; /* first, since its functions take the job's state for it */
    struct operation_time result;
    bool has_time; /* if not, an operation's own frame gets the time of its threads */
    bool has_requests;
    struct lineages *lineages;
    struct operation_state *operations;
    uint32_t *frames; /* by group */
    ARRAY(struct thread_work) workers;
    ARRAY(struct pending_task) tasks;
    struct map tasks_by_key;
};

static inline const struct operation *operation_at(const struct timing *timing, uint32_t index)
{
    return &timing->result.operations.list.items[index];
}

static inline enum operation_role role_of(const struct timing *timing, uint32_t index)
{
    return timing->result.operations.groups.items[operation_at(timing, index)->group].role;
}

/* These are parts of the job. */
void timing_replay(struct job *job, const struct note *given);
uint32_t timing_stack_of(struct job *job, const struct note *note);
/* Ends each thread's last stint. */
void timing_end_threads(struct timing *timing);

/* Returns the operation or the nearest that it is inside, if that is open; else NONE. */
uint32_t timing_open_around(const struct timing *timing, uint32_t index);
/* A thread or an inner operation begins or ceases to keep it busy. Both accept NONE. */
void timing_hold(struct timing *timing, uint32_t index, double time_ms);
void timing_let_go(struct timing *timing, uint32_t index, double time_ms);
/* Adds the sample for the operation's gap up to now, if it is in one. */
void timing_end_gap(struct timing *timing, uint32_t index, double time_ms);
void timing_close(struct timing *timing, uint32_t index, double time_ms);

void timing_add_sample(struct timing *timing, struct sample sample, uint32_t operation);
uint32_t timing_await_stack(struct timing *timing, uint32_t lineage, uint32_t base);

#endif
