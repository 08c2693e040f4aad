/* Which operation each thread works for, from one note to the next. */
#include "analysis/operations/timing.h"

static struct thread_work *worker_of(struct timing *timing, uint32_t thread)
{
    while (timing->workers.count <= thread)
        ARRAY_PUSH(timing->workers, (struct thread_work){ { NONE, NONE },
                                                          .work_item = NONE,
                                                          .last_await = NONE,
                                                          .outside = NONE,
                                                          .stray_lineage = NONE });
    return &timing->workers.items[thread];
}

static uint32_t under_process(struct job *job, uint32_t thread, enum marker marker)
{
    return resolver_marker(&job->resolver,
                           resolver_process(&job->resolver, process_of_thread(job->trace, thread)),
                           marker);
}

static uint32_t base_stack(struct timing *timing, uint32_t operation, uint32_t thread)
{
    struct job *job = timing->states.job;
    struct thread_work *worker = worker_of(timing, thread);

    if (operation != NONE)
        return timing->operations[operation].stack;
    if (worker->outside == NONE)
        worker->outside =
            stacks_push(&job->source->stacks, under_process(job, thread, MARKER_NON_ACTIVITIES),
                        process_table_thread_frame(&job->recording->process_table, thread));
    return worker->outside;
}

/* Gives the samples that thread_states has just added to what their threads work for. */
static void own_new_samples(struct timing *timing)
{
    const struct source *source = timing->states.job->source;

    for (size_t i = timing->result.owners.list.count; i < source->samples.count; i++) {
        struct thread_work *worker = worker_of(timing, source->samples.items[i].thread);
        if (worker->stray_lineage != NONE)
            ARRAY_PUSH(worker->strays, (struct stray_sample){ (uint32_t)i, worker->stray_lineage });
        ARRAY_PUSH(timing->result.owners.list, worker->context.operation);
    }
}

/* Ends the thread's sample, no later than its operation stopped. */
static void end_sample(struct timing *timing, uint32_t thread, double time_ms)
{
    struct thread_work *worker = worker_of(timing, thread);
    uint32_t operation = worker->context.operation;

    if (operation != NONE)
        time_ms = MIN(time_ms, operation_at(timing, operation)->stop_ms);
    if (timing->has_time) {
        thread_states_break(&timing->states, thread, time_ms);
        own_new_samples(timing);
    }
    if (operation == NONE || time_ms < worker->since_ms)
        return;
    ARRAY_PUSH(timing->result.stints,
               (struct stint){ worker->since_ms, time_ms, operation, thread });
    if (timing->has_time)
        return;
    uint32_t stack =
        stacks_push(&timing->states.job->source->stacks, timing->operations[operation].stack,
                    timing->states.unmanaged_frame);
    timing_add_sample(
        timing, (struct sample){ worker->since_ms, time_ms - worker->since_ms, stack, thread },
        operation);
}

static void work_for(struct timing *timing, const struct note *note, struct context context)
{
    struct thread_work *worker = worker_of(timing, note->thread);

    end_sample(timing, note->thread, note->time_ms);
    context.operation = timing_open_around(timing, context.operation);
    timing_hold(timing, context.operation, note->time_ms);
    timing_let_go(timing, worker->context.operation, note->time_ms);
    if (context.operation != NONE && context.origin == NONE)
        context.origin = lineage_root(timing->lineages);
    worker->context = context;
    worker->since_ms = note->time_ms;
    worker->last_await = worker->stray_lineage = NONE;
    worker->strays.count = 0;
}

/* Notices that the thread's work item has ended, or that its operation has. */
static struct work_item follow_stack(struct timing *timing, const struct note *note)
{
    struct thread_work *worker = worker_of(timing, note->thread);
    struct work_item item = lineage_work_item(timing->lineages, note);
    uint32_t operation = worker->context.operation;
    /* The pool logs the end of a task's wait in frames of its own, before the task goes on. */
    bool is_parked = item.frame == NONE && !item.is_pooled &&
                     timing->states.job->recording->format->has_runtime_sampler &&
                     worker->context.origin != NONE;

    if (operation != NONE && timing->operations[operation].is_open &&
        operation_at(timing, operation)->stop_ms < note->time_ms)
        timing_close(timing, operation, operation_at(timing, operation)->stop_ms);
    if (item.is_known &&
        (worker->work_item != NONE ? item.frame != worker->work_item : is_parked)) {
        work_for(timing, note, (struct context){ NONE, NONE });
        worker->interrupted.count = 0;
    } else if (operation != NONE && !timing->operations[operation].is_open) {
        work_for(timing, note, (struct context){ NONE, NONE });
    }
    if (item.is_known) {
        worker->work_item = item.frame;
        worker->is_pooled = item.is_pooled;
    }
    return item;
}

/*
 * Most awaits of sockets and pipes log no event, and a recording may have none for tasks at all. So
 * the first event after such an await tells whose work item the thread has been running, and the
 * method that began this work item is the one that awaited.
 */
static void adopt_strays(struct timing *timing, const struct note *note, uint32_t operation)
{
    struct thread_work *worker = worker_of(timing, note->thread);
    struct operation_state *state = &timing->operations[operation];
    struct source *source = timing->states.job->source;

    if (state->busy > 0 || operation_at(timing, operation)->is_guess)
        return;
    if (worker->is_pooled && worker->work_item != NONE &&
        strcmp(frames_get(&timing->states.job->trace->frames, worker->work_item).method,
               "MoveNext") == 0)
        state->resumed = worker->work_item;
    if (worker->stray_lineage == NONE || worker->since_ms < state->idle_since_ms)
        return;
    end_sample(timing, note->thread, note->time_ms);
    timing_end_gap(timing, operation, worker->since_ms);
    state->idle_since_ms = note->time_ms;
    for (size_t i = 0; i < worker->strays.count; i++) {
        struct stray_sample stray = worker->strays.items[i];
        struct sample *sample = &source->samples.items[stray.index];
        uint32_t kind = stacks_get(&source->stacks, sample->stack).frame;
        sample->stack = stacks_push(
            &source->stacks, lineage_graft(timing->lineages, stray.lineage, state->stack), kind);
        timing->result.owners.list.items[stray.index] = operation;
    }
    ARRAY_PUSH(timing->result.stints,
               (struct stint){ worker->since_ms, note->time_ms, operation, note->thread });
}

static void join(struct timing *timing, const struct note *note, uint32_t operation)
{
    struct context old = worker_of(timing, note->thread)->context;

    operation = timing_open_around(timing, operation);
    if (operation == old.operation)
        return;
    if (operation != NONE)
        adopt_strays(timing, note, operation);
    bool is_related = operation != NONE && old.operation != NONE &&
                      (operation_at(timing, old.operation)->parent == operation ||
                       operation_at(timing, operation)->parent == old.operation);
    uint32_t last_await = worker_of(timing, note->thread)->last_await;
    work_for(timing, note, (struct context){ operation, is_related ? old.origin : NONE });
    worker_of(timing, note->thread)->last_await = is_related ? last_await : NONE;
}

/* An operation without an id of its own logs that of the nearest one around it. */
static void follow_id(struct timing *timing, const struct note *note)
{
    uint32_t expected = worker_of(timing, note->thread)->context.operation;

    while (expected != NONE && !operation_at(timing, expected)->has_id)
        expected = operation_at(timing, expected)->parent;
    if (note->detail != UNKNOWN_ID && note->detail != expected)
        join(timing, note, note->detail);
}

static uint32_t lineage_here(struct timing *timing, const struct note *note, bool is_creation)
{
    return lineage_of(timing->lineages, note, worker_of(timing, note->thread)->context.origin,
                      is_creation);
}

uint32_t timing_stack_of(struct job *job, const struct note *note)
{
    struct timing *timing = job->state;
    uint32_t operation = worker_of(timing, note->thread)->context.operation;

    return lineage_graft(timing->lineages, lineage_here(timing, note, false),
                         base_stack(timing, operation, note->thread));
}

static void start_operation(struct timing *timing, const struct note *note, uint32_t index)
{
    struct job *job = timing->states.job;
    uint32_t parent = timing_open_around(timing, operation_at(timing, index)->parent);
    uint32_t base = parent != NONE ? timing->operations[parent].stack
                                   : under_process(job, note->thread, MARKER_ACTIVITIES);
    uint32_t frame = timing->frames[operation_at(timing, index)->group];
    struct operation_state *state = &timing->operations[index];

    if (parent != NONE)
        join(timing, note, parent);
    timing_hold(timing, parent, note->time_ms);
    *state =
        (struct operation_state){ note->time_ms,
                                  stacks_push(&job->source->stacks, base, frame),
                                  .awaits = NONE,
                                  .start_lineage = NONE,
                                  .resumed = NONE,
                                  .is_open = true,
                                  .holds_parent = parent != NONE &&
                                                  parent == operation_at(timing, index)->parent };
    if (!state->holds_parent)
        timing_let_go(timing, parent, note->time_ms);

    /* A call that no operation makes keeps the code that led to it. */
    bool is_call = role_of(timing, index) == OPERATION_CALL;
    uint32_t origin = worker_of(timing, note->thread)->context.origin;
    work_for(timing, note, (struct context){ index, parent != NONE || is_call ? origin : NONE });
    if (is_call)
        state->start_lineage = lineage_here(timing, note, true);
}

static void stop_operation(struct timing *timing, const struct note *note, uint32_t index)
{
    struct context old = worker_of(timing, note->thread)->context;
    uint32_t parent = timing_open_around(timing, operation_at(timing, index)->parent);

    if (old.operation == NONE)
        adopt_strays(timing, note, index);
    timing_close(timing, index, note->time_ms);
    if (parent != NONE && (operation_at(timing, parent)->has_id ||
                           operation_at(timing, parent)->thread == note->thread))
        work_for(timing, note, (struct context){ parent, old.origin });
    else if (timing_open_around(timing, old.operation) != old.operation || old.operation == NONE)
        work_for(timing, note, (struct context){ NONE, NONE });
}

/* Within one turn of a thread the innermost await comes first, and it is the one to blame. */
static void create_task(struct timing *timing, const struct note *note)
{
    struct thread_work *worker = worker_of(timing, note->thread);
    uint32_t index = (uint32_t)timing->tasks.count, operation = worker->context.operation;
    uint32_t last = worker->last_await;
    struct pending_task task = { { operation, lineage_here(timing, note, true) },
                                 note->time_ms,
                                 note->thread,
                                 NONE,
                                 .is_await = note->kind == NOTE_AWAIT,
                                 .is_innermost = last == NONE };

    if (task.is_await && operation != NONE) {
        bool follows = last != NONE && timing->tasks.items[last].context.operation == operation &&
                       !timing->tasks.items[last].is_over;
        uint32_t *link =
            follows ? &timing->tasks.items[last].next : &timing->operations[operation].awaits;
        task.next = *link;
        *link = index;
    }
    if (task.is_await)
        worker->last_await = index;
    ARRAY_PUSH(timing->tasks, task);
    map_put(&timing->tasks_by_key, note->id, index);
}

/*
 * Outside its requests a server only awaits its next client, so those awaits would be most of the
 * source and mean nothing.
 */
static void end_await(struct timing *timing, const struct note *note, uint32_t index)
{
    struct pending_task *task = &timing->tasks.items[index];
    uint32_t operation = task->context.operation;

    if (operation == NONE && task->is_innermost && !timing->has_requests) {
        uint32_t stack = timing_await_stack(timing, task->context.origin,
                                            base_stack(timing, NONE, task->thread));
        timing_add_sample(timing,
                          (struct sample){ task->created_ms, note->time_ms - task->created_ms,
                                           stack, task->thread },
                          NONE);
    } else if (operation != NONE && timing->operations[operation].is_open) {
        uint32_t others = timing->operations[operation].awaits;
        timing->operations[operation].awaits = index;
        timing_end_gap(timing, operation, note->time_ms);
        timing->operations[operation].awaits = others;
    }
}

static void start_task(struct timing *timing, const struct note *note)
{
    struct thread_work *worker = worker_of(timing, note->thread);
    uint32_t index = map_get(&timing->tasks_by_key, note->id);

    if (note->kind == NOTE_TASK_START)
        ARRAY_PUSH(worker->interrupted, worker->context);
    if (index == NONE)
        return;
    map_remove(&timing->tasks_by_key, note->id);
    if (timing->tasks.items[index].is_await)
        end_await(timing, note, index);
    timing->tasks.items[index].is_over = true;
    work_for(timing, note, timing->tasks.items[index].context);
}

static void end_task(struct timing *timing, const struct note *note)
{
    struct thread_work *worker = worker_of(timing, note->thread);

    if (note->kind == NOTE_AFRESH)
        worker->interrupted.count = 0;
    work_for(timing, note,
             worker->interrupted.count > 0 ? worker->interrupted.items[--worker->interrupted.count]
                                           : (struct context){ NONE, NONE });
}

static void replay_event(struct timing *timing, const struct note *note)
{
    uint32_t operation = (uint32_t)note->id;

    if (note->kind >= NOTE_EVENT)
        follow_id(timing, note);
    if (note->kind == NOTE_START && role_of(timing, operation) != OPERATION_BACKDROP)
        start_operation(timing, note, operation);
    else if (note->kind == NOTE_STOP && timing->operations[operation].is_open)
        stop_operation(timing, note, operation);
    else if (note->kind == NOTE_STOP && operation_at(timing, operation)->parent != NONE)
        join(timing, note, operation_at(timing, operation)->parent);
    else if (note->kind == NOTE_TASK_CREATE || note->kind == NOTE_AWAIT)
        create_task(timing, note);
    else if (note->kind == NOTE_TASK_START || note->kind == NOTE_TASK_RESUME)
        start_task(timing, note);
    else if (note->kind == NOTE_TASK_END || note->kind == NOTE_AFRESH)
        end_task(timing, note);
    /* No sample will show that the thread has gone on. */
    if (note->kind == NOTE_AWAIT && !timing->has_time) {
        uint32_t last_await = worker_of(timing, note->thread)->last_await;
        work_for(timing, note, (struct context){ NONE, NONE });
        worker_of(timing, note->thread)->last_await = last_await;
    }
}

static void count_compilation(struct timing *timing, const struct note *note)
{
    uint32_t operation = note->detail < UNKNOWN_ID
                             ? note->detail
                             : worker_of(timing, note->thread)->context.operation;

    for (; operation != NONE; operation = operation_at(timing, operation)->parent)
        timing->result.compiled.items[operation]++;
}

static bool shows_stack(uint8_t kind)
{
    return kind == KIND_SAMPLE || kind == KIND_SWITCH || kind == KIND_WAIT ||
           (kind >= NOTE_OBSERVATION && kind != NOTE_OBSERVATION_END);
}

void timing_replay(struct job *job, const struct note *given)
{
    struct timing *timing = job->state;
    struct note note = *given;
    struct work_item item = { 0 };
    bool is_seen = note.thread != NONE && shows_stack(note.kind);

    if (note.kind == NOTE_COMPILED) {
        count_compilation(timing, &note);
        return;
    }
    if (is_seen)
        item = follow_stack(timing, &note);
    if (note.kind >= NOTE_START) {
        replay_event(timing, &note);
        /* A thread that has finished its work is about to park, which its next sample will show. */
        if (note.kind == NOTE_STOP || note.kind == NOTE_TASK_END || note.kind == NOTE_AFRESH)
            if (worker_of(timing, note.thread)->context.operation == NONE)
                return;
        /* These are logged by whoever runs the task, so its stack is not yet or no longer there. */
        if (note.kind == NOTE_TASK_START || note.kind == NOTE_TASK_RESUME)
            note.raw_stack = NONE;
        note.kind = NOTE_OBSERVATION;
        note.detail = NONE;
    }
    if (!timing->has_time)
        return;
    thread_states_replay(job, &note);
    own_new_samples(timing);

    struct thread_work *worker = is_seen ? worker_of(timing, note.thread) : NULL;
    if (worker && worker->context.operation == NONE && item.is_pooled && item.frame != NONE &&
        job->recording->format->has_runtime_sampler) {
        if (worker->stray_lineage == NONE)
            worker->since_ms = note.time_ms;
        worker->stray_lineage =
            lineage_of(timing->lineages, &note, lineage_root(timing->lineages), false);
    }
}

void timing_end_threads(struct timing *timing)
{
    own_new_samples(timing);
    for (uint32_t thread = 0; thread < timing->workers.count; thread++) {
        uint32_t operation = timing->workers.items[thread].context.operation;
        if (operation != NONE)
            end_sample(timing, thread, operation_at(timing, operation)->stop_ms);
    }
}
