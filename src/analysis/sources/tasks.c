#include "analysis/sources/tasks.h"

struct thread_tasks {
    uint32_t top, own; /* 1 + the task, or 0 */
    bool has_woken; /* since it began, or was last parked in the pool */
};

/* A note's `detail` has a byte each for the action, the family and the manner, from the top. */
bool tasks_take(struct tasks *tasks, const struct record *record)
{
    struct note *note = job_note(tasks->job, record);

    note->id = record->task.id;
    note->detail = record->task.action << 16 | record->task.family << 8 | record->task.manner;
    return record->task.is_observation;
}

static struct thread_tasks *tasks_of(struct tasks *tasks, uint32_t thread)
{
    ARRAY_EXTEND(tasks->threads, (size_t)thread + 1);
    return &tasks->threads.items[thread];
}

static uint32_t add_task(struct tasks *tasks, enum task_manner manner, uint32_t thread)
{
    ARRAY_PUSH(tasks->list, (struct task){ .creator = NONE,
                                           .origin = NONE,
                                           .scope = NONE,
                                           .below = NONE,
                                           .thread = thread,
                                           .manner = (uint8_t)manner });
    return (uint32_t)tasks->list.count - 1;
}

struct task *tasks_current(struct tasks *tasks, uint32_t thread)
{
    struct thread_tasks *state = tasks_of(tasks, thread);

    if (!state->own)
        state->own = 1 + add_task(tasks, TASK_OF_THREAD, thread);
    if (!state->top)
        state->top = state->own;
    return &tasks->list.items[state->top - 1];
}

static void update_work(struct tasks *tasks, const struct note *note)
{
    uint32_t scope = scopes_live(&tasks->scopes, tasks_current(tasks, note->thread)->scope);

    scopes_work_for(&tasks->scopes, scope, note->thread, note->time_ms);
}

static void create(struct tasks *tasks, const struct note *note, uint64_t key,
                   enum task_manner manner)
{
    uint32_t creator = (uint32_t)(tasks_current(tasks, note->thread) - tasks->list.items);
    uint32_t index = add_task(tasks, manner, NONE);
    struct task *task = &tasks->list.items[index];

    task->key = key;
    task->created_ms = note->time_ms;
    task->creator = creator;
    task->origin = lineage_of(tasks->lineages, note, tasks->list.items[creator].origin, true);
    task->scope = tasks->list.items[creator].scope;
    task->creators_round = tasks->list.items[creator].await_round;
    map_put(&tasks->by_key, key, index);
}

static void push_task(struct tasks *tasks, uint32_t index, uint32_t thread)
{
    struct thread_tasks *state = tasks_of(tasks, thread);

    tasks->list.items[index].thread = thread;
    tasks->list.items[index].below = state->top - 1;
    state->top = index + 1;
}

/* Ids are addresses that get used again, so a newer task may have taken over the key. */
static void forget(struct tasks *tasks, uint32_t index)
{
    const struct task *task = &tasks->list.items[index];

    if (map_get(&tasks->by_key, task->key) == index)
        map_remove(&tasks->by_key, task->key);
}

/* Ends the thread's tasks from the top down to this one; all of them if it is not among them. */
static void end(struct tasks *tasks, const struct note *note, uint32_t index)
{
    struct thread_tasks *state = tasks_of(tasks, note->thread);

    for (uint32_t top = NONE;
         (top == NONE || top != index) && state->top && state->top != state->own;) {
        top = state->top - 1;
        state->top = tasks->list.items[top].below + 1;
        forget(tasks, top);
        update_work(tasks, note);
    }
    if (index != NONE)
        forget(tasks, index);
    update_work(tasks, note);
}

static void add_await(struct tasks *tasks, const struct note *note, const struct task *wait)
{
    struct job *job = tasks->job;
    struct note frameless = { .time_ms = note->time_ms, .thread = note->thread, .raw_stack = NONE };
    uint32_t scope = scopes_live_at(&tasks->scopes, wait->scope, wait->created_ms);
    uint32_t stack =
        lineage_graft(tasks->lineages, lineage_of(tasks->lineages, &frameless, wait->origin, false),
                      scopes_stack(&tasks->scopes, scope, note->thread));

    stack = resolver_marker(&job->resolver, stack, MARKER_AWAIT_TIME);
    ARRAY_PUSH(job->source->samples,
               (struct sample){ wait->created_ms, note->time_ms - wait->created_ms, stack,
                                tasks->list.items[wait->creator].thread });
    scopes_explain_by_await(&tasks->scopes, scope, wait->created_ms, note->time_ms);
}

static void start(struct tasks *tasks, const struct note *note, uint64_t key, bool ends_wait)
{
    uint32_t top = tasks_of(tasks, note->thread)->top;

    /* No event ends a continuation, but a thread runs only one at a time. */
    if (ends_wait && top && tasks->list.items[top - 1].manner >= TASK_AWAITED)
        end(tasks, note, top - 1);

    uint32_t index = map_get(&tasks->by_key, key);
    if (index == NONE || tasks->list.items[index].thread != NONE)
        return;
    push_task(tasks, index, note->thread);

    const struct task *task = &tasks->list.items[index];
    struct task *creator = &tasks->list.items[task->creator];
    bool is_blocking = task->manner == TASK_BLOCKING;
    if (ends_wait && task->creators_round == creator->await_round) {
        creator->await_round++;
        add_await(tasks, note, task);
    }
    update_work(tasks, note);
    if (is_blocking)
        end(tasks, note, index);
}

static void begin_afresh(struct tasks *tasks, const struct note *note)
{
    push_task(tasks, add_task(tasks, TASK_EXPLICIT, note->thread), note->thread);
    update_work(tasks, note);
}

void tasks_replay(struct tasks *tasks, const struct note *note)
{
    enum task_action action = note->detail >> 16;
    uint32_t process = process_of_thread(tasks->job->trace, note->thread);
    uint64_t key = note->id ^ hash_number(key_of_pair(process, note->detail >> 8 & 0xFF));
    uint32_t index = map_get(&tasks->by_key, key);

    if (action == TASK_CREATE || (action == TASK_CREATE_IF_NEW && index == NONE))
        create(tasks, note, key, (enum task_manner)(note->detail & 0xFF));
    else if (action == TASK_START || action == TASK_RESUME)
        start(tasks, note, key, action == TASK_RESUME);
    else if (action == TASK_END && index != NONE)
        end(tasks, note, index);
    else if (action == TASK_END)
        update_work(tasks, note);
    else if (action == TASK_AFRESH)
        begin_afresh(tasks, note);
}

void tasks_switch_out(struct tasks *tasks, const struct note *note)
{
    if (!tasks_of(tasks, note->thread)->top || !lineage_is_parked(tasks->lineages, note))
        return;
    end(tasks, note, NONE);
    tasks_of(tasks, note->thread)->has_woken = false;
}

void tasks_switch_in(struct tasks *tasks, const struct note *note)
{
    if (tasks_of(tasks, note->thread)->has_woken)
        return;
    tasks_of(tasks, note->thread)->has_woken = true;
    begin_afresh(tasks, note);
}

uint32_t tasks_stack(struct tasks *tasks, const struct note *note, bool with_creators)
{
    const struct task *task = tasks_current(tasks, note->thread);
    uint32_t base =
        scopes_stack(&tasks->scopes, scopes_live(&tasks->scopes, task->scope), note->thread);

    return lineage_graft(
        tasks->lineages,
        lineage_of(tasks->lineages, note, with_creators ? task->origin : NONE, false), base);
}

void tasks_free(struct tasks *tasks)
{
    lineages_free(tasks->lineages);
    scopes_free(&tasks->scopes);
    ARRAY_FREE(tasks->list);
    map_free(&tasks->by_key);
    ARRAY_FREE(tasks->threads);
}
