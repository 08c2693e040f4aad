/* The source "exceptions", which also lists each managed exception in the trace. */
#include "analysis/sources/exception_tracker.h"
#include "analysis/sources/table.h"

#include "base/cursor.h"
#include "base/number.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

#define HANDLING_KINDS \
    (KIND_BIT(KIND_CATCH) | KIND_BIT(KIND_CATCH_END) | KIND_BIT(KIND_FINALLY) | \
     KIND_BIT(KIND_FINALLY_END) | KIND_BIT(KIND_FILTER) | KIND_BIT(KIND_FILTER_END))

struct exceptions {
    struct exception_tracker tracker;
    ARRAY(int64_t) thrown; /* by thread: how many so far */
    struct map logs_handlers; /* the processes, by pid, that have any event of handling */
    size_t first; /* in the trace's list; earlier ones are a profiler's */
    bool met_deep_stack; /* and so found no thrower in it */
};

static bool has_data(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_THROW) || event_stats_has(stats, KIND_ACCESS_VIOLATION);
}

static uint32_t string_id(struct job *job, struct bytes utf16)
{
    buffer_truncate(&job->text, 0);
    utf8_add_utf16(&job->text, utf16);
    return intern_add(&job->trace->strings, buffer_bytes(&job->text));
}

static void take_throw(struct job *job, const struct sighting *sighting)
{
    struct cursor c = cursor_over(sighting->event->payload);
    uint32_t type = string_id(job, cursor_text16(&c)), message = string_id(job, cursor_text16(&c));
    struct note *note = job_note(job, sighting);

    cursor_skip(&c, sighting->event->pointer_size + 4U);
    note->detail = cursor_u16(&c);
    note->id = key_of_pair(type, message);
}

/* From "instance void [Assembly] Namespace.Type::Method(int32)" to "Namespace.Type.Method". */
static uint32_t handler_id(struct job *job, struct bytes utf16)
{
    const char *text = intern_text(&job->trace->strings, string_id(job, utf16));
    const char *colons = strstr(text, "::"), *type = colons;

    for (int depth = 0; type && type > text && (depth > 0 || type[-1] != ' '); type--)
        depth += (type[-1] == ']' || type[-1] == '>') - (type[-1] == '[' || type[-1] == '<');
    if (colons) {
        buffer_truncate(&job->text, 0);
        buffer_format(&job->text, "%.*s.%.*s", (int)(colons - type), type,
                      (int)strcspn(colons + 2, "("), colons + 2);
    }
    return intern_add(&job->trace->strings, buffer_bytes(&job->text));
}

static void take(struct job *job, const struct sighting *sighting)
{
    struct cursor c = cursor_over(sighting->event->payload);

    if (sighting->kind == KIND_THROW) {
        take_throw(job, sighting);
    } else if (sighting->kind == KIND_ACCESS_VIOLATION) {
        uint64_t address = cursor_pointer(&c, sighting->event->pointer_size);
        uint32_t label =
            job_label(job, NONE, MARKER_ACCESS_VIOLATION, "(ADDR=%" PRIx64 ")", address);
        job_note(job, sighting)->detail = label;
    } else if (sighting->kind == KIND_CATCH) {
        cursor_skip(&c, 16);
        uint32_t handler = handler_id(job, cursor_text16(&c));
        job_note(job, sighting)->detail = handler;
    } else {
        job_note(job, sighting);
    }
}

static void prepare(struct job *job, struct notes *notes)
{
    struct exceptions *exceptions = job->state;

    (void)notes;
    if (exceptions->tracker.list.count == 0)
        exceptions->first = job->trace->exceptions.count;
    exceptions->tracker.trace = job->trace;
    exceptions->tracker.stacks = &job->source->stacks;
}

/* The runtime raises an exception, and passes that of a task on, in managed code of its own. */
static bool is_dispatch(const struct frame *frame)
{
    return strcmp(frame->type, "System.Runtime.EH") == 0 ||
           text_starts_with(frame->type, "System.Runtime.ExceptionServices.") ||
           (text_starts_with(frame->type, "System.Runtime.CompilerServices.") &&
            strstr(frame->type, "Await"));
}

static const char *thrower_of(struct job *job, uint32_t stack)
{
    struct exceptions *exceptions = job->state;

    for (int i = 0; stack != NONE && i < MOST_FRAMES_SEARCHED; i++) {
        struct stack inner = stacks_get(&job->source->stacks, stack);
        struct frame frame = frames_get(&job->trace->frames, inner.frame);
        stack = inner.caller;
        if (frame.kind != FRAME_CODE || !frame.type[0] || is_dispatch(&frame))
            continue;
        buffer_truncate(&job->text, 0);
        buffer_format(&job->text, "%s.%s", frame.type, frame.method);
        return trace_text(job->trace, buffer_bytes(&job->text));
    }
    exceptions->met_deep_stack |= stack != NONE;
    return NULL;
}

static void replay_throw(struct job *job, struct note note)
{
    struct exceptions *exceptions = job->state;
    struct trace *trace = job->trace;
    unsigned flags = note.detail;
    struct exception exception = {
        .pid = pid_of_thread(trace, note.thread),
        .tid = note.thread == NONE ? NO_ID : trace->threads.items[note.thread].tid,
        .time_ms = note.time_ms,
        .sequence = 1,
        .type = intern_text(&trace->strings, (uint32_t)(note.id >> 32)),
        .message = intern_text(&trace->strings, (uint32_t)note.id),
        .status = EXCEPTION_INCOMPLETE,
        .thrown_call = NONE,
        .handled_call = NONE,
    };

    buffer_truncate(&job->text, 0);
    buffer_format(&job->text, "Throw(%s) %s", exception.type, exception.message);
    note.detail = job_label_frame(job, NONE,
                                  &(struct frame){ .kind = FRAME_THROW,
                                                   .name = buffer_text(&job->text),
                                                   .type = exception.type });
    job_add_sample(job, &note, 1);
    exception.stack = ARRAY_LAST(job->source->samples).stack;
    exception.thrown_frame = thrower_of(job, exception.stack);
    if (note.thread != NONE) {
        ARRAY_EXTEND(exceptions->thrown, (size_t)note.thread + 1);
        exception.sequence = ++exceptions->thrown.items[note.thread];
    }
    ARRAY_PUSH(trace->exceptions, exception);
    if (note.thread != NONE)
        exception_tracker_throw(&exceptions->tracker, note.thread, flags);
}

static void replay(struct job *job, const struct note *note)
{
    struct exceptions *exceptions = job->state;

    if (job_is_idle(job, note->thread))
        return;
    if (note->kind == KIND_THROW) {
        replay_throw(job, *note);
    } else if (note->kind == KIND_ACCESS_VIOLATION) {
        job_add_sample(job, note, 1);
    } else if (note->thread != NONE) {
        map_put(&exceptions->logs_handlers, (uint64_t)pid_of_thread(job->trace, note->thread), 1);
        if (note->kind != KIND_CATCH) {
            exception_tracker_step(&exceptions->tracker, note->thread, note->kind);
            return;
        }
        const char *handler = intern_text(&job->trace->strings, note->detail);
        exception_tracker_catch(&exceptions->tracker, note->thread, handler[0] ? handler : NULL);
    }
}

void exceptions_conclude(struct job *job, size_t first)
{
    struct exceptions *exceptions = job->state;

    exception_tracker_conclude(&exceptions->tracker, first);
    for (size_t i = first; i < job->trace->exceptions.count; i++) {
        struct exception *exception = &job->trace->exceptions.items[i];
        if (map_get(&exceptions->logs_handlers, (uint64_t)exception->pid) == NONE)
            exception->status = EXCEPTION_STATUS_UNKNOWN;
    }
    if (exceptions->met_deep_stack || exceptions->tracker.met_deep_stack)
        warn_file(&job->source->warnings, WARNING_INCOMPLETE, job->recording->label,
                  "some throwing stacks are deeper than the limit of %s frames that are searched, "
                  "so a thrower may be missing, or the status of a nested exception wrong",
                  number_grouped(MOST_FRAMES_SEARCHED, 0).text);
}

/* A nettrace is cut when its process dies, and an ETL file logs the end of a process. */
static bool process_has_died(const struct job *job, uint32_t thread)
{
    uint32_t process = process_of_thread(job->trace, thread);

    if (!job_is_etl(job))
        return job->recording->events->is_cut;
    return process != NONE && !isnan(job->trace->processes.items[process].end_ms);
}

static bool finish(struct job *job, struct error *error)
{
    struct exceptions *exceptions = job->state;

    (void)error;
    for (uint32_t thread = 0; thread < exceptions->thrown.count; thread++)
        if (process_has_died(job, thread))
            exception_tracker_end_thread(&exceptions->tracker, thread);
    exceptions_conclude(job, exceptions->first);
    return true;
}

static void free_exceptions(struct job *job)
{
    struct exceptions *exceptions = job->state;

    exception_tracker_free(&exceptions->tracker);
    ARRAY_FREE(exceptions->thrown);
    map_free(&exceptions->logs_handlers);
}

const struct analysis exceptions_analysis = {
    .name = "exceptions",
    .description = "where exceptions were thrown",
    .unit = "count",
    .kinds = KIND_BIT(KIND_THROW) | KIND_BIT(KIND_ACCESS_VIOLATION) | HANDLING_KINDS,
    .state_size = sizeof(struct exceptions),
    .has_data = has_data,
    .etl_missing_reason = "nothing was thrown, or that was not recorded. Record "
                          "Microsoft-Windows-DotNETRuntime with the Exception and Stack keywords "
                          "(0x40008000)",
    .nettrace_missing_reason =
        "nothing was thrown, or that was not recorded. Record "
        "Microsoft-Windows-DotNETRuntime with the Exception keyword (0x8000)",
    .take = take,
    .prepare = prepare,
    .replay = replay,
    .finish = finish,
    .free = free_exceptions,
};
