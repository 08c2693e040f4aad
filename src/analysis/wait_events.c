#include "analysis/wait_events.h"

#include "analysis/sources/thread_states.h"
#include "base/bisect.h"

enum { NOTE_HANDLE_WAIT_END = KIND_COUNT };

struct open_wait {
    bool is_open;
    struct logged_wait wait;
    uint32_t stack;
};

bool wait_events_has_waits(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_CONTENTION) || event_stats_has(stats, KIND_HANDLE_WAIT);
}

bool wait_events_has_run(const struct wait_events *events, uint32_t thread, double start_ms,
                         double end_ms)
{
    const struct thread_run *runs = events->runs.items;
    size_t next = 0;

    BISECT(next, events->runs.count, at,
           runs[at].thread < thread || (runs[at].thread == thread && runs[at].end_ms <= start_ms));
    return next < events->runs.count && runs[next].thread == thread && runs[next].start_ms < end_ms;
}

static void take(struct job *job, const struct record *record)
{
    struct wait_events *events = job->state;

    if (record->thread == NONE)
        return;
    if (record->kind == KIND_THREAD_CPU) {
        double end_ms = record->event->time_ms;
        if (record->thread_cpu.cpu_ms > 0 && job->recording->stats.bursts.list.count > 1)
            ARRAY_PUSH(events->runs, (struct thread_run){ end_ms - record->thread_cpu.interval_ms,
                                                          end_ms, record->thread });
        return;
    }
    if (record->kind == KIND_POOL_SIZE) {
        ARRAY_PUSH(events->reviews,
                   (struct pool_review){ record->event->time_ms,
                                         process_of_thread(job->trace, record->thread),
                                         record->is_for_starvation });
        return;
    }
    struct note *note = job_note(job, record);
    if (record->kind == KIND_CONTENTION)
        note->id = record->contention.owner_tid;
    else if (record->kind == KIND_HANDLE_WAIT && record->type->change == CHANGE_END)
        note->kind = NOTE_HANDLE_WAIT_END;
}

static void close_wait(struct job *job, struct open_wait *open, double time_ms)
{
    struct wait_events *events = job->state;
    struct logged_wait wait = open->wait;

    wait.end_ms = MAX(time_ms, wait.start_ms);
    ARRAY_PUSH(events->waits, wait);
    if (open->stack != NONE)
        ARRAY_PUSH(job->source->samples,
                   (struct sample){ wait.start_ms, wait.end_ms - wait.start_ms, open->stack,
                                    wait.thread });
    open->is_open = false;
}

static void open_wait(struct job *job, struct open_wait *open, const struct note *note)
{
    bool is_for_lock = note->kind == KIND_CONTENTION;
    int64_t owner = is_for_lock ? (int64_t)MIN(note->id, INT64_MAX) : 0;

    *open =
        (struct open_wait){ true, { note->time_ms, 0, note->thread, owner, is_for_lock }, NONE };
    if (!thread_states_has_data(&job->recording->stats))
        open->stack = resolver_marker(&job->resolver, resolver_stack(&job->resolver, note),
                                      MARKER_BLOCKED_TIME);
}

/* A wait for a lock may wait on a handle, which is no wait of its own. */
static void replay(struct job *job, const struct note *note)
{
    struct wait_events *events = job->state;

    ARRAY_EXTEND(events->open, (size_t)note->thread + 1);
    struct open_wait *open = &events->open.items[note->thread];
    bool is_in_lock = open->is_open && open->wait.is_for_lock;

    if (note->kind == KIND_CONTENTION || (note->kind == KIND_HANDLE_WAIT && !is_in_lock))
        open_wait(job, open, note);
    else if (open->is_open &&
             note->kind == (is_in_lock ? KIND_CONTENTION_END : NOTE_HANDLE_WAIT_END))
        close_wait(job, open, note->time_ms);
}

static int by_thread_and_time(const void *first, const void *second)
{
    const struct logged_wait *a = first, *b = second;

    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
                                  : COMPARE(a->start_ms, b->start_ms);
}

static int runs_by_thread_and_time(const void *first, const void *second)
{
    const struct thread_run *a = first, *b = second;

    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->end_ms, b->end_ms);
}

static bool finish(struct job *job, struct error *error)
{
    struct wait_events *events = job->state;

    (void)error;
    job->source->is_time_metric = true;
    for (size_t i = 0; i < events->open.count; i++)
        if (events->open.items[i].is_open)
            close_wait(job, &events->open.items[i], job->trace->duration_ms);
    ARRAY_SORT(events->waits, by_thread_and_time);
    ARRAY_SORT(events->runs, runs_by_thread_and_time);
    return true;
}

static void release(void *state)
{
    struct wait_events *events = state;

    ARRAY_FREE(events->waits);
    ARRAY_FREE(events->runs);
    ARRAY_FREE(events->reviews);
    ARRAY_FREE(events->open);
}

const struct collector wait_events_collector = {
    .analysis = {
        .name = "waits",
        .unit = "ms",
        .kinds = KIND_BIT(KIND_CONTENTION) | KIND_BIT(KIND_CONTENTION_END) |
                 KIND_BIT(KIND_HANDLE_WAIT) | KIND_BIT(KIND_POOL_SIZE) | KIND_BIT(KIND_THREAD_CPU),
        .state_size = sizeof(struct wait_events),
        .take = take,
        .replay = replay,
        .finish = finish,
    },
    .release = release,
};
