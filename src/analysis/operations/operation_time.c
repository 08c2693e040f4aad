/* The job of the tidy source "activities": its notes during the pass, its start and its end. */
#include "analysis/operations/operation_time.h"

#include "analysis/operations/kinds.h"
#include "analysis/operations/timing.h"

const struct operation_time *operation_time_of(const struct collected *collected)
{
    return &((const struct timing *)collected->state)->result;
}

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

static bool begin(struct job *job, struct error *error)
{
    struct timing *timing = job->state;
    const struct event_stats *stats = &job->recording->stats;

    timing->states.stack_of = timing_stack_of;
    timing->states.clips_later = true;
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

    timing_end_threads(timing);
    for (size_t i = 0; i < timing->states.rounds.stalls.count; i++)
        ARRAY_PUSH(timing->result.stalls, timing->states.rounds.stalls.items[i]);
    for (uint32_t i = (uint32_t)operations->list.count; i-- > 0;)
        if (timing->operations[i].is_open)
            timing_close(timing, i, operation_at(timing, i)->stop_ms);
    bursts_clip(&job->recording->stats.bursts, job->source, &timing->result.owners,
                job->trace->duration_ms);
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
    ARRAY_FREE(result->owners.list);
    ARRAY_FREE(result->stints);
    ARRAY_FREE(result->stalls);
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
                  .replay = timing_replay,
                  .finish = finish,
                  .free = free_timing },
    .release = release,
};
