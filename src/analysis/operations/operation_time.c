/*
 * A thread works for an operation from its Start, from any event that has its activity id, and
 * while it runs a task that the operation created. It stops when one of those says otherwise, or
 * when its stack shows another work item. Time in which an operation has neither such a thread nor
 * an open operation inside it is a gap, which goes to the await that is pending. So an operation
 * that does one thing at a time adds up to its duration.
 */
#include "analysis/operations/operation_time.h"

#include "analysis/operations/kinds.h"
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
    bool is_open, holds_parent;
};

struct stray_sample {
    uint32_t index, lineage;
};

struct worker {
    struct context context;
    double since_ms;
    uint32_t work_item; /* a frame; NONE until a stack has shown it */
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
    ARRAY(struct worker) workers;
    ARRAY(struct pending_task) tasks;
    struct map tasks_by_key;
};

const struct operation_time *operation_time_of(const struct collected *collected)
{
    return &((const struct timing *)collected->state)->result;
}

/* The first functions take notes during the pass. */

static struct note *add_note(struct job *job, const struct record *record, uint8_t kind)
{
    struct timing *timing = job->state;
    const struct event *event = record->event;
    struct note *note =
        kind == NOTE_COMPILED ? job_note(job, record) : thread_states_observe(job, record, kind);

    if (kind >= NOTE_EVENT && !guid_is_zero(&event->activity))
        note->detail = MIN(operations_with_id(&timing->result.operations, event), UNKNOWN_ID);
    note->kind = kind;
    return note;
}

static void take_task(struct job *job, const struct record *record)
{
    static const uint8_t kinds[] = {
        [TASK_CREATE] = NOTE_TASK_CREATE, [TASK_CREATE_IF_NEW] = NOTE_TASK_CREATE,
        [TASK_START] = NOTE_TASK_START,   [TASK_RESUME] = NOTE_TASK_RESUME,
        [TASK_END] = NOTE_TASK_END,       [TASK_AFRESH] = NOTE_AFRESH,
    };
    const struct task_record *task = &record->task;
    uint8_t kind = kinds[task->action];

    /* A wait that blocks is its thread's time, and no await. */
    if (task->action == TASK_CREATE && task->family == TASK_WAITED_FOR)
        kind = task->manner == TASK_BLOCKING ? NOTE_EVENT : NOTE_AWAIT;
    add_note(job, record, kind)->id =
        task->id ^
        hash_number(key_of_pair(process_of_thread(job->trace, record->thread), task->family));
}

static void take(struct job *job, const struct record *record)
{
    struct timing *timing = job->state;
    const struct event_type *type = record->event->type;

    if (operations_take_type(type)) {
        uint32_t operation = operations_take(&timing->result.operations, record);
        if (operation != NONE && record->thread != NONE)
            add_note(job, record, type->opcode == OPCODE_START ? NOTE_START : NOTE_STOP)->id =
                operation;
    } else if (record->kind == KIND_TASK || record->kind == KIND_EVENT_SOURCE) {
        if (record->thread != NONE && record->kind == KIND_TASK)
            take_task(job, record);
        else if (record->thread != NONE)
            add_note(job, record, NOTE_EVENT);
    } else {
        if (record->kind == KIND_METHOD && record->type->change == CHANGE_START &&
            record->code.is_jitted && record->thread != NONE)
            add_note(job, record, NOTE_COMPILED);
        if (timing->has_time)
            thread_states_take(job, record);
    }
}

/* The next functions keep the accounts of operations. */

static const struct operation *operation_at(const struct timing *timing, uint32_t index)
{
    return &timing->result.operations.list.items[index];
}

static enum operation_role role_of(const struct timing *timing, uint32_t index)
{
    return timing->result.operations.groups.items[operation_at(timing, index)->group].role;
}

/* Returns the operation or the nearest that it is inside, if that is open; else NONE. */
static uint32_t open_around(const struct timing *timing, uint32_t index)
{
    while (index != NONE && !timing->operations[index].is_open)
        index = operation_at(timing, index)->parent;
    return index;
}

static struct worker *worker_of(struct timing *timing, uint32_t thread)
{
    while (timing->workers.count <= thread)
        ARRAY_PUSH(timing->workers, (struct worker){ { NONE, NONE },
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
    struct worker *worker = worker_of(timing, thread);

    if (operation != NONE)
        return timing->operations[operation].stack;
    if (worker->outside == NONE)
        worker->outside =
            stacks_push(&job->source->stacks, under_process(job, thread, MARKER_NON_ACTIVITIES),
                        process_table_thread_frame(&job->recording->process_table, thread));
    return worker->outside;
}

static void add_sample(struct timing *timing, struct sample sample, uint32_t operation)
{
    if (sample.weight <= 0)
        return;
    ARRAY_PUSH(timing->states.job->source->samples, sample);
    ARRAY_PUSH(timing->result.owners, operation);
}

static uint32_t await_stack(struct timing *timing, uint32_t lineage, uint32_t base)
{
    return resolver_marker(&timing->states.job->resolver,
                           lineage_graft(timing->lineages, lineage, base), MARKER_AWAIT_TIME);
}

static void end_gap(struct timing *timing, uint32_t index, double time_ms)
{
    struct operation_state *state = &timing->operations[index];
    const struct pending_task *tasks = timing->tasks.items;

    if (state->busy > 0 || time_ms <= state->idle_since_ms)
        return;
    while (state->awaits != NONE && tasks[state->awaits].is_over)
        state->awaits = tasks[state->awaits].next;

    uint32_t lineage =
        state->awaits != NONE ? tasks[state->awaits].context.origin : state->start_lineage;
    uint32_t stack = lineage != NONE ? await_stack(timing, lineage, state->stack)
                                     : resolver_marker(&timing->states.job->resolver, state->stack,
                                                       MARKER_UNKNOWN_ASYNC);
    add_sample(timing,
               (struct sample){ state->idle_since_ms, time_ms - state->idle_since_ms, stack,
                                operation_at(timing, index)->thread },
               index);
    state->idle_since_ms = time_ms;
}

static void hold(struct timing *timing, uint32_t index, double time_ms)
{
    if (index == NONE)
        return;
    end_gap(timing, index, time_ms);
    timing->operations[index].busy++;
}

static void let_go(struct timing *timing, uint32_t index, double time_ms)
{
    if (index != NONE && --timing->operations[index].busy == 0)
        timing->operations[index].idle_since_ms = time_ms;
}

/* The next functions follow the threads. */

/* Gives the samples that thread_states has just added to what their threads work for. */
static void own_new_samples(struct timing *timing)
{
    const struct source *source = timing->states.job->source;

    for (size_t i = timing->result.owners.count; i < source->samples.count; i++) {
        struct worker *worker = worker_of(timing, source->samples.items[i].thread);
        if (worker->stray_lineage != NONE)
            ARRAY_PUSH(worker->strays, (struct stray_sample){ (uint32_t)i, worker->stray_lineage });
        ARRAY_PUSH(timing->result.owners, worker->context.operation);
    }
}

/* Ends the thread's sample, no later than its operation stopped. */
static void end_sample(struct timing *timing, uint32_t thread, double time_ms)
{
    struct worker *worker = worker_of(timing, thread);
    uint32_t operation = worker->context.operation;

    if (operation != NONE && !operation_at(timing, operation)->is_unfinished)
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
    add_sample(timing,
               (struct sample){ worker->since_ms, time_ms - worker->since_ms, stack, thread },
               operation);
}

static void work_for(struct timing *timing, const struct note *note, struct context context)
{
    struct worker *worker = worker_of(timing, note->thread);

    end_sample(timing, note->thread, note->time_ms);
    context.operation = open_around(timing, context.operation);
    hold(timing, context.operation, note->time_ms);
    let_go(timing, worker->context.operation, note->time_ms);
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
    struct worker *worker = worker_of(timing, note->thread);
    struct work_item item = lineage_work_item(timing->lineages, note);
    uint32_t operation = worker->context.operation;
    /* The pool logs the end of a task's wait in frames of its own, before the task goes on. */
    bool is_parked = item.frame == NONE && !item.is_pooled &&
                     timing->states.job->recording->format->has_runtime_sampler &&
                     worker->context.origin != NONE;

    if (item.is_known &&
        (worker->work_item != NONE ? item.frame != worker->work_item : is_parked)) {
        work_for(timing, note, (struct context){ NONE, NONE });
        worker->interrupted.count = 0;
    } else if (operation != NONE && !timing->operations[operation].is_open) {
        work_for(timing, note, (struct context){ NONE, NONE });
    }
    if (item.is_known)
        worker->work_item = item.frame;
    return item;
}

/*
 * Most awaits of sockets and pipes log no event, and a recording may have none for tasks at all. So
 * the first event after such an await tells whose work item the thread has been running.
 */
static void adopt_strays(struct timing *timing, const struct note *note, uint32_t operation)
{
    struct worker *worker = worker_of(timing, note->thread);
    struct operation_state *state = &timing->operations[operation];
    struct source *source = timing->states.job->source;

    if (worker->stray_lineage == NONE || state->busy > 0 || worker->since_ms < state->idle_since_ms)
        return;
    end_sample(timing, note->thread, note->time_ms);
    end_gap(timing, operation, worker->since_ms);
    state->idle_since_ms = note->time_ms;
    for (size_t i = 0; i < worker->strays.count; i++) {
        struct stray_sample stray = worker->strays.items[i];
        struct sample *sample = &source->samples.items[stray.index];
        uint32_t kind = stacks_get(&source->stacks, sample->stack).frame;
        sample->stack = stacks_push(
            &source->stacks, lineage_graft(timing->lineages, stray.lineage, state->stack), kind);
        timing->result.owners.items[stray.index] = operation;
    }
    ARRAY_PUSH(timing->result.stints,
               (struct stint){ worker->since_ms, note->time_ms, operation, note->thread });
}

static void join(struct timing *timing, const struct note *note, uint32_t operation)
{
    struct context old = worker_of(timing, note->thread)->context;

    operation = open_around(timing, operation);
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

static uint32_t stack_of(struct job *job, const struct note *note)
{
    struct timing *timing = job->state;
    uint32_t operation = worker_of(timing, note->thread)->context.operation;

    return lineage_graft(timing->lineages, lineage_here(timing, note, false),
                         base_stack(timing, operation, note->thread));
}

static void start_operation(struct timing *timing, const struct note *note, uint32_t index)
{
    struct job *job = timing->states.job;
    uint32_t parent = open_around(timing, operation_at(timing, index)->parent);
    uint32_t base = parent != NONE ? timing->operations[parent].stack
                                   : under_process(job, note->thread, MARKER_ACTIVITIES);
    uint32_t frame = timing->frames[operation_at(timing, index)->group];
    struct operation_state *state = &timing->operations[index];

    if (parent != NONE)
        join(timing, note, parent);
    hold(timing, parent, note->time_ms);
    *state = (struct operation_state){
        note->time_ms,
        stacks_push(&job->source->stacks, base, frame),
        .awaits = NONE,
        .start_lineage = NONE,
        .is_open = true,
        .holds_parent = parent != NONE && parent == operation_at(timing, index)->parent
    };
    if (!state->holds_parent)
        let_go(timing, parent, note->time_ms);

    /* A call that no operation makes keeps the code that led to it. */
    bool is_call = role_of(timing, index) == OPERATION_CALL;
    uint32_t origin = worker_of(timing, note->thread)->context.origin;
    work_for(timing, note, (struct context){ index, parent != NONE || is_call ? origin : NONE });
    if (is_call)
        state->start_lineage = lineage_here(timing, note, true);
}

static void close_operation(struct timing *timing, uint32_t index, double time_ms)
{
    struct operation_state *state = &timing->operations[index];

    end_gap(timing, index, time_ms);
    state->is_open = false;
    if (state->holds_parent)
        let_go(timing, operation_at(timing, index)->parent, time_ms);
}

static void stop_operation(struct timing *timing, const struct note *note, uint32_t index)
{
    struct context old = worker_of(timing, note->thread)->context;
    uint32_t parent = open_around(timing, operation_at(timing, index)->parent);

    if (old.operation == NONE)
        adopt_strays(timing, note, index);
    close_operation(timing, index, note->time_ms);
    if (parent != NONE && (operation_at(timing, parent)->has_id ||
                           operation_at(timing, parent)->thread == note->thread))
        work_for(timing, note, (struct context){ parent, old.origin });
    else if (open_around(timing, old.operation) != old.operation || old.operation == NONE)
        work_for(timing, note, (struct context){ NONE, NONE });
}

/* Within one turn of a thread the innermost await comes first, and it is the one to blame. */
static void create_task(struct timing *timing, const struct note *note)
{
    struct worker *worker = worker_of(timing, note->thread);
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
        uint32_t stack =
            await_stack(timing, task->context.origin, base_stack(timing, NONE, task->thread));
        add_sample(timing,
                   (struct sample){ task->created_ms, note->time_ms - task->created_ms, stack,
                                    task->thread },
                   NONE);
    } else if (operation != NONE && timing->operations[operation].is_open) {
        uint32_t others = timing->operations[operation].awaits;
        timing->operations[operation].awaits = index;
        end_gap(timing, operation, note->time_ms);
        timing->operations[operation].awaits = others;
    }
}

static void start_task(struct timing *timing, const struct note *note)
{
    struct worker *worker = worker_of(timing, note->thread);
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
    struct worker *worker = worker_of(timing, note->thread);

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

static void replay(struct job *job, const struct note *given)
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

    struct worker *worker = is_seen ? worker_of(timing, note.thread) : NULL;
    if (worker && worker->context.operation == NONE && item.is_pooled && item.frame != NONE &&
        job->recording->format->has_runtime_sampler) {
        if (worker->stray_lineage == NONE)
            worker->since_ms = note.time_ms;
        worker->stray_lineage =
            lineage_of(timing->lineages, &note, lineage_root(timing->lineages), false);
    }
}

static bool begin(struct job *job, struct error *error)
{
    struct timing *timing = job->state;
    const struct event_stats *stats = &job->recording->stats;

    timing->states.stack_of = stack_of;
    timing->lineages = lineages_new(job, true);
    timing->has_time = thread_states_has_data(stats) || event_stats_has(stats, KIND_SAMPLE);
    bool ok = thread_states_begin(job, error);
    job->kinds |= KIND_BIT(KIND_METHOD);
    return ok;
}

static void prepare(struct job *job, struct notes *notes)
{
    struct timing *timing = job->state;
    struct operations *operations = &timing->result.operations;

    operations_settle(operations, job->recording);
    timing->operations = allocate(operations->list.count, sizeof *timing->operations);
    ARRAY_EXTEND(timing->result.compiled, operations->list.count);
    timing->frames = allocate(operations->groups.count, sizeof *timing->frames);
    for (size_t i = 0; i < operations->groups.count; i++) {
        struct frame frame = marker_frame(MARKER_ACTIVITY);
        frame.name = operations->groups.items[i].name;
        timing->frames[i] = frames_add(&job->trace->frames, &frame);
        timing->has_requests |= operations->groups.items[i].role == OPERATION_REQUEST;
    }
    if (timing->has_time)
        thread_states_prepare_waking(job, notes);
}

static bool finish(struct job *job, struct error *error)
{
    struct timing *timing = job->state;
    const struct operations *operations = &timing->result.operations;
    bool ok = !timing->has_time || thread_states_finish(job, error);

    own_new_samples(timing);
    for (uint32_t thread = 0; thread < timing->workers.count; thread++) {
        uint32_t operation = timing->workers.items[thread].context.operation;
        if (operation != NONE)
            end_sample(timing, thread, operation_at(timing, operation)->stop_ms);
    }
    for (uint32_t i = (uint32_t)operations->list.count; i-- > 0;)
        if (timing->operations[i].is_open)
            close_operation(timing, i, operation_at(timing, i)->stop_ms);
    if (operations->list.count == 0)
        warn_file(&job->source->warnings, WARNING_INCOMPLETE, job->recording->label,
                  " has no start-stop activities. " OPERATIONS_ADVICE);
    else if (!timing->has_time)
        warn(&job->source->warnings, WARNING_NOTE,
             "the recording has no samples, so this shows only the operations and their awaits");
    return ok;
}

static void free_timing(struct job *job)
{
    struct timing *timing = job->state;

    thread_states_free(job);
    lineages_free(timing->lineages);
    free(timing->operations);
    free(timing->frames);
    for (size_t i = 0; i < timing->workers.count; i++) {
        ARRAY_FREE(timing->workers.items[i].interrupted);
        ARRAY_FREE(timing->workers.items[i].strays);
    }
    ARRAY_FREE(timing->workers);
    ARRAY_FREE(timing->tasks);
    map_free(&timing->tasks_by_key);
}

static void release(void *state)
{
    struct operation_time *result = &((struct timing *)state)->result;

    operations_free(&result->operations);
    ARRAY_FREE(result->owners);
    ARRAY_FREE(result->stints);
    ARRAY_FREE(result->compiled);
}

const struct collector operation_time_collector = {
    .analysis = { .name = "activities",
                  .unit = "ms",
                  .kinds = THREAD_TIME_KINDS | KIND_BIT(KIND_TASK),
                  .takes_type = operations_take_type,
                  .reads_fields = true,
                  .state_size = sizeof(struct timing),
                  .begin = begin,
                  .take = take,
                  .prepare = prepare,
                  .replay = replay,
                  .finish = finish,
                  .free = free_timing },
    .release = release,
};
