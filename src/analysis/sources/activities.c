/*
 * The source "activities" under --verbatim, as PerfView computes it: each activity has a tree of
 * its own, with tasks under their creators. The tidy one is in operations/operation_time.c.
 */
#include "analysis/operations/kinds.h"
#include "analysis/sources/table.h"
#include "analysis/sources/tasks.h"
#include "analysis/sources/thread_states.h"
#include "decode/activity_path.h"

#include "events/fields.h"
#include "model/command_line.h"

/* `id` is the pair of the activity's id and its parent's. */
enum { NOTE_START = NOTE_TRACE_END + 1, NOTE_STOP, NOTE_FRAMELESS_OBSERVATION };

struct activities {
    struct thread_states states; /* first, since its functions take the job's state for it */
    struct tasks tasks;
    struct intern ids; /* a pid and a GUID each */
    ARRAY(uint32_t) live; /* by id: 1 + the scope, or 0 */
    ARRAY(uint32_t) id_of_scope; /* NONE for a catch block */
    ARRAY(uint32_t) handling; /* by thread: 1 + the scope of the catch block that it is in, or 0 */
};

static uint32_t stack_of(struct job *job, const struct note *note)
{
    struct activities *activities = job->state;

    return tasks_stack(&activities->tasks, note, note->kind != NOTE_TRACE_END);
}

static bool begin(struct job *job, struct error *error)
{
    struct activities *activities = job->state;

    activities->states.stack_of = stack_of;
    activities->tasks = (struct tasks){ job, lineages_new(job, false), .scopes.job = job };
    return thread_states_begin(job, error);
}

static uint32_t id_of(struct activities *activities, const struct event *event,
                      const struct guid *guid)
{
    uint8_t key[sizeof event->pid + sizeof *guid];

    memcpy(key, &event->pid, sizeof event->pid);
    memcpy(key + sizeof event->pid, guid, sizeof *guid);
    return intern_add(&activities->ids, bytes_of(key, sizeof key));
}

/* Such as "Activity Request(/#4412/1/2/,/url=/items)". */
static uint32_t activity_label(struct job *job, const struct record *record)
{
    const struct event *event = record->event;
    enum record_kind kind = record->kind;
    struct buffer *text = &job->text;
    struct field_reader reader = field_reader_of(event);
    struct field first;
    const char *name = kind == KIND_CATCH ? "ExceptionHandling" : event->type->name;
    const char *without_arguments = NULL;
    struct frame frame = marker_frame(MARKER_ACTIVITY);
    struct arena arena = { 0 };

    buffer_truncate(text, 0);
    frame.stem = arena_format(&arena, "%s%.*s", frame.name, (int)strcspn(name, "/"), name);
    buffer_format(text, "%s(", frame.stem);
    activity_add_path(text, &event->activity, event->pid);
    size_t field_start = text->size + strlen(",");
    if (kind == KIND_CATCH) {
        buffer_add_char(text, ',');
        record_add_text(record, record->handler, text);
    } else if (field_next(&reader, &first) && first.kind == FIELD_TEXT) {
        if (is_command_line_field(first.name))
            without_arguments = arena_format(&arena, "%s)", buffer_text(text));
        buffer_format(text, ",/%s=", first.name);
        size_t value_start = text->size;
        field_add_text(&first, SPELL_PLAIN, text);
        if (!without_arguments)
            remove_url_secrets(text, value_start);
    }
    buffer_add_char(text, ')');

    frame.name = buffer_text(text);
    if (without_arguments) {
        frame.with_arguments = frame.name;
        frame.name = without_arguments;
    } else if (text->size > field_start) {
        frame.stem = arena_format(&arena, "%s(%s", frame.stem, frame.name + field_start);
    }
    uint32_t label = job_label_frame(job, NONE, &frame);
    arena_free(&arena);
    return label;
}

static void note_activity(struct job *job, const struct record *record, uint8_t kind)
{
    const struct event *event = record->event;
    uint32_t label = kind == NOTE_START || kind == KIND_CATCH ? activity_label(job, record) : NONE;
    struct note *note = job_note(job, record);

    note->kind = kind;
    note->detail = label;
    if (kind == NOTE_START || kind == NOTE_STOP)
        note->id = key_of_pair(id_of(job->state, event, &event->activity),
                               id_of(job->state, event, &event->related_activity));
}

/* The event that starts or stops an activity is observed inside it. */
static void take_event_source_event(struct job *job, const struct record *record)
{
    const struct event *event = record->event;
    bool is_path = activity_is_path(&event->activity, event->pid);

    if (is_path && event->type->opcode == OPCODE_START)
        note_activity(job, record, NOTE_START);
    thread_states_take(job, record);
    if (is_path && event->type->opcode == OPCODE_STOP)
        note_activity(job, record, NOTE_STOP);
}

static void take(struct job *job, const struct record *record)
{
    struct activities *activities = job->state;
    enum record_kind kind = record->kind;

    if (KIND_BIT(kind) & (THREAD_TIME_KINDS & ~KIND_BIT(KIND_EVENT_SOURCE)) ||
        kind == KIND_PROCESS_INFO)
        thread_states_take(job, record);
    else if (record->thread == NONE)
        return;
    else if (kind == KIND_EVENT_SOURCE)
        take_event_source_event(job, record);
    else if (kind != KIND_TASK)
        note_activity(job, record, (uint8_t)kind);
    else if (tasks_take(&activities->tasks, record))
        thread_states_observe(job, record,
                              record->task.action == TASK_RESUME ? NOTE_FRAMELESS_OBSERVATION
                                                                 : NOTE_OBSERVATION);
}

static uint32_t *live_with_id(struct activities *activities, uint32_t id)
{
    ARRAY_EXTEND(activities->live, intern_count(&activities->ids));
    return &activities->live.items[id];
}

/* `first` and `second` are ids. */
static bool are_siblings(const struct activities *activities, uint32_t first, uint32_t second)
{
    struct guid guids[2];
    int64_t pid;

    memcpy(&pid, intern_bytes(&activities->ids, first).data, sizeof pid);
    memcpy(&guids[0], intern_bytes(&activities->ids, first).data + sizeof pid, sizeof *guids);
    memcpy(&guids[1], intern_bytes(&activities->ids, second).data + sizeof pid, sizeof *guids);
    return activity_are_siblings(&guids[0], &guids[1], pid);
}

/*
 * Returns 1 + the scope. `id` is NONE for a catch block. Without a parent of its own it goes under
 * its task's activity, unless their paths say that they were only started one after the other.
 */
static uint32_t start(struct activities *activities, const struct note *note, uint32_t id,
                      uint32_t parent)
{
    struct tasks *tasks = &activities->tasks;
    struct task *task = tasks_current(tasks, note->thread);

    if (parent == NONE) {
        parent = scopes_live(&tasks->scopes, task->scope);
        uint32_t other = parent == NONE ? NONE : activities->id_of_scope.items[parent];
        if (id != NONE && other != NONE && are_siblings(activities, id, other))
            parent = scopes_live(&tasks->scopes, scopes_parent(&tasks->scopes, parent));
    }
    task->scope = scopes_start(&tasks->scopes, note, parent);
    ARRAY_PUSH(activities->id_of_scope, id);
    return task->scope + 1;
}

static void stop(struct activities *activities, const struct note *note, uint32_t *live)
{
    struct tasks *tasks = &activities->tasks;

    if (!*live)
        return;
    scopes_stop(&tasks->scopes, *live - 1, note);
    tasks_current(tasks, note->thread)->scope = scopes_parent(&tasks->scopes, *live - 1);
    *live = 0;
}

/* A catch block that is left by a throw logs no end, so the next catch ends it too. */
static void replay_handling(struct activities *activities, const struct note *note)
{
    ARRAY_EXTEND(activities->handling, (size_t)note->thread + 1);
    uint32_t *handling = &activities->handling.items[note->thread];

    stop(activities, note, handling);
    if (note->kind == KIND_CATCH)
        *handling = start(activities, note, NONE, NONE);
}

static void replay(struct job *job, const struct note *given)
{
    struct activities *activities = job->state;
    struct note note = *given;

    switch (note.kind) {
    case KIND_TASK:
        tasks_replay(&activities->tasks, &note);
        return;
    case NOTE_START: {
        uint32_t parent = *live_with_id(activities, (uint32_t)note.id) - 1;
        uint32_t id = (uint32_t)(note.id >> 32);
        *live_with_id(activities, id) = start(activities, &note, id, parent);
        return;
    }
    case NOTE_STOP:
        stop(activities, &note, live_with_id(activities, (uint32_t)(note.id >> 32)));
        return;
    case KIND_CATCH:
    case KIND_CATCH_END:
        replay_handling(activities, &note);
        return;
    case NOTE_FRAMELESS_OBSERVATION:
        note.kind = NOTE_OBSERVATION;
        note.raw_stack = NONE;
        break;
    case NOTE_SWITCH_OUT:
        tasks_switch_out(&activities->tasks, &note);
        break;
    case KIND_SWITCH:
        tasks_switch_in(&activities->tasks, &note);
        break;
    default:
        break;
    }
    thread_states_replay(job, &note);
}

static bool has_data(const struct event_stats *stats)
{
    return thread_states_has_data(stats) &&
           (event_stats_has(stats, KIND_TASK) || event_stats_has(stats, KIND_EVENT_SOURCE));
}

static bool finish(struct job *job, struct error *error)
{
    struct activities *activities = job->state;
    struct warnings *warnings = &job->source->warnings;
    bool ok = thread_states_finish(job, error);

    if (job->source->samples.count > 0 && activities->tasks.scopes.list.count == 0)
        warn_file(
            warnings, WARNING_INCOMPLETE, job->recording->label,
            " has no start-stop activities. They need the program's own EventSource, and "
            "System.Threading.Tasks.TplEventSource with the keywords 0x1C3, which also give tasks "
            "and awaits");
    if (lineages_were_cut(activities->tasks.lineages))
        warn(warnings, WARNING_NOTE,
             "a chain of tasks grew hundreds of frames deep, so its middle is left out");
    return ok;
}

static void free_activities(struct job *job)
{
    struct activities *activities = job->state;

    thread_states_free(job);
    tasks_free(&activities->tasks);
    intern_free(&activities->ids);
    ARRAY_FREE(activities->live);
    ARRAY_FREE(activities->handling);
    ARRAY_FREE(activities->id_of_scope);
}

const struct analysis activities_analysis = {
    .name = "activities",
    .description = "thread time by request or other activity, across tasks and awaits",
    .unit = "ms",
    .kinds = THREAD_TIME_KINDS | KIND_BIT(KIND_TASK) | KIND_BIT(KIND_CATCH) |
             KIND_BIT(KIND_CATCH_END) | KIND_BIT(KIND_PROCESS_INFO),
    .reads_fields = true,
    .state_size = sizeof(struct activities),
    .has_data = has_data,
    .empty_advice = ADVICE_NO_THREAD_TIME,
    .begin = begin,
    .take = take,
    .prepare = thread_states_prepare_waking,
    .replay = replay,
    .finish = finish,
    .free = free_activities,
};
