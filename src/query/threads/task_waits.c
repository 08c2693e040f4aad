#include "query/threads/task_waits.h"

#include "analysis/recording.h"
#include "base/text.h"

/* What began before the wait may go on for this share of it. */
#define SETTLING_SHARE 0.25

struct activity {
    bool of_tasks;
    bool of_pool;
    bool of_others; /* timers, and threads of the program's own */
};

/* A provider that stays silent leaves no mark, but our recorder asks for tasks beside counters. */
static bool logs_tasks(const struct recording *recording)
{
    return recording && (recording->stats.last_task_ms > 0 ||
                         (event_stats_has(&recording->stats, KIND_THREAD_CPU) &&
                          recording_has_provider(recording, "System.Runtime")));
}

/* A task that itself waits for a lock or a task is no sign of life. */
static void add_stretch(struct activity *activity, const struct tracks *tracks,
                        const struct stretch *stretch)
{
    enum wait_reason reason = stretch_site(tracks, stretch)->reason;
    unsigned facts = stretch_facts(tracks, stretch)->facts;

    if (reason == WAIT_LOCK || reason == WAIT_TASK)
        return;
    if (facts & FACT_HAS_OWN)
        *(facts & FACT_IN_TASK ? &activity->of_tasks : &activity->of_others) = true;
    else if (facts & FACT_IN_POOL && reason == WAIT_NONE)
        activity->of_pool = true;
}

/* Samples miss a brief task. Unless tasks were logged, any work of the pool may have been one. */
static struct activity activity_during(const struct tracks *tracks, const struct wait *wait)
{
    double from_ms = wait->start_ms + SETTLING_SHARE * (wait->end_ms - wait->start_ms);
    struct activity activity = { 0 };

    if (tracks->recording) {
        activity.of_tasks = tracks->recording->stats.last_task_ms > from_ms;
        activity.of_pool = tracks->recording->stats.last_pool_work_ms > from_ms;
    }
    for (size_t t = 0; t < tracks->list.count; t++) {
        const struct track *track = &tracks->list.items[t];
        if (t == wait->track || track->pid != tracks->list.items[wait->track].pid)
            continue;
        for (size_t i = track->first; i < track->end; i++)
            if (stretch_end(&tracks->stretches.items[i]) > from_ms)
                add_stretch(&activity, tracks, &tracks->stretches.items[i]);
    }
    activity.of_tasks |= activity.of_pool && !logs_tasks(tracks->recording);
    activity.of_others |= activity.of_pool;
    return activity;
}

static bool serves_clients(const struct method *method)
{
    return method_awaits_shutdown(method->type) ||
           (text_starts_with(method->type, "System.Net.") && strcmp(method->name, "Listen") == 0) ||
           strcmp(method->name, "WaitForConnectionAsync") == 0;
}

static bool reads_channel(const struct method *method)
{
    return text_starts_with(method->type, "System.Threading.Channels.") &&
           text_ends_with(method->name, "ReadAsync");
}

/* AsTask() makes one of these of a read that has not ended. An await needs none. */
static bool wraps_pending_value(const struct method *method)
{
    return text_starts_with(method->type,
                            "System.Threading.Tasks.ValueTask`1+ValueTaskSourceAsTask");
}

/* These give tasks that are meant to take long: for a time, a signal or the next item. */
static bool gives_long_tasks(const struct method *method)
{
    return text_starts_with(method->type, "System.Threading.Tasks.Task+DelayPromise") ||
           text_starts_with(method->type, "System.Threading.PeriodicTimer") ||
           reads_channel(method) ||
           (strcmp(method->type, "System.Console") == 0 &&
            strcmp(method->name, "add_CancelKeyPress") == 0) ||
           (strcmp(method->type, "System.Runtime.InteropServices.PosixSignalRegistration") == 0 &&
            strcmp(method->name, "Create") == 0);
}

/* The rundown lists the methods that have ever run. */
static bool has_run(const struct trace *trace, bool (*is_wanted)(const struct method *))
{
    for (size_t i = 0; i < trace->methods.count; i++)
        if (is_wanted(&trace->methods.items[i]))
            return true;
    return false;
}

/*
 * Three things speak for a wait that is meant to last: Main waits in its own body, other code is at
 * work, and the program has a source of long tasks. A program that hangs often shows one of them.
 */
enum main_wait main_wait_judge(const struct tracks *tracks, const struct wait *wait)
{
    struct activity activity = activity_during(tracks, wait);

    if (!tracks->has_running || activity.of_tasks || has_run(tracks->trace, serves_clients))
        return MAIN_RESTS;

    int signs = !(tracks->sites.stacks[wait->slot].facts & FACT_BELOW_MAIN) + activity.of_others +
                has_run(tracks->trace, gives_long_tasks);
    return signs < 2 ? MAIN_HANGS : activity.of_others ? MAIN_RESTS : MAIN_MAY_HANG;
}

bool blocks_on_channels(const struct trace *trace)
{
    return has_run(trace, reads_channel) && has_run(trace, wraps_pending_value);
}

/* Task.Wait and its like give no result, and so no item. */
bool may_await_item(const struct tracks *tracks, const struct wait *wait)
{
    const struct stack_facts *stack = &tracks->sites.stacks[wait->slot];
    struct frame call = tracks_frame(tracks, stack->call);

    return tracks->sites.list.items[stack->site].reason == WAIT_TASK &&
           !(stack->facts & FACT_IN_REQUEST) && call.name && !text_starts_with(call.method, "Wait");
}
