/* The source "exceptions", which also lists each exception and access violation in the trace. */
#include "analysis/sources/table.h"

#include "base/number.h"
#include "base/text.h"
#include "model/methods.h"

#include <inttypes.h>
#include <math.h>

/*
 * Follows each exception from its throw to its last handler. The runtime's events do not say which
 * exception they are about, so each thread has a stack of those in flight. A catch block that is
 * left by a throw logs no end, and a bare `throw;` may log nothing but the next catch.
 */

/* Far above what a runtime records. Many throws may share one stack, so none may cost its depth. */
enum { MOST_FRAMES_SEARCHED = 1024 };

/* It sets the status and handled frame of the trace's exceptions. */
struct exception_tracker {
    struct trace *trace;
    const struct stacks *stacks; /* that the exceptions' `stack` refers to */
    ARRAY(struct open_throw) list;
    ARRAY(uint32_t) tops; /* by thread: 1 + the open throw, or 0 */
    bool met_deep_stack; /* and so could not place a handler in it */
};

enum phase { SEARCHING, IN_FILTER, IN_FINALLY, IN_CATCH, PHASE_COUNT };

/* Only a thread's innermost open throw changes its phase, so `enclosing` never goes stale. */
struct open_throw {
    size_t exception;
    uint32_t outer; /* 1 + the open throw during which it was thrown, or 0 */
    uint32_t enclosing[PHASE_COUNT]; /* 1 + the nearest outer open throw in each phase, or 0 */
    uint32_t again; /* 1 + the open throw that threw it again, or 0 */
    uint32_t handler_depth; /* in its stack, from the root; 0 when unknown */
    enum phase phase;
};

static uint32_t *top_of(struct exception_tracker *tracker, uint32_t thread)
{
    ARRAY_EXTEND(tracker->tops, (size_t)thread + 1);
    return &tracker->tops.items[thread];
}

static struct open_throw *open_throw_at(const struct exception_tracker *tracker, uint32_t link)
{
    return link ? &tracker->list.items[link - 1] : NULL;
}

static struct exception *exception_of(const struct exception_tracker *tracker,
                                      const struct open_throw *open)
{
    return &tracker->trace->exceptions.items[open->exception];
}

/* The link to that open throw or the nearest outer one that is in `phase`; or 0. */
static uint32_t nearest_in(const struct exception_tracker *tracker, uint32_t link, enum phase phase)
{
    const struct open_throw *open = open_throw_at(tracker, link);

    return !open || open->phase == phase ? link : open->enclosing[phase];
}

static void set_outer(const struct exception_tracker *tracker, struct open_throw *open,
                      uint32_t link)
{
    open->outer = link;
    for (enum phase phase = SEARCHING; phase < PHASE_COUNT; phase++)
        open->enclosing[phase] = nearest_in(tracker, link, phase);
}

/* The trace's last exception has just been thrown. */
static void exception_tracker_throw(struct exception_tracker *tracker, uint32_t thread,
                                    unsigned flags)
{
    uint32_t *top = top_of(tracker, thread), link = (uint32_t)tracker->list.count + 1;
    struct open_throw *outer = open_throw_at(tracker, *top);
    struct open_throw open = { .exception = tracker->trace->exceptions.count - 1 };

    set_outer(tracker, &open, *top);
    if (outer && outer->phase == IN_CATCH && (flags & THROW_AGAIN) &&
        exception_of(tracker, outer)->type == ARRAY_LAST(tracker->trace->exceptions).type) {
        outer->again = link;
        set_outer(tracker, &open, outer->outer);
    } else if (outer && outer->phase == SEARCHING && !(flags & THROW_NESTED)) {
        /* The thread lives on, though no managed code caught that one. */
        exception_of(tracker, outer)->status = EXCEPTION_UNMANAGED_CAUGHT;
    } else if (outer && (outer->phase == IN_CATCH || outer->phase == IN_FINALLY)) {
        /* Until the end of its block proves otherwise. */
        exception_of(tracker, outer)->status = EXCEPTION_SUPERSEDED;
    }
    ARRAY_PUSH(tracker->list, open);
    *top = link;
}

/* Of the innermost frame of that method; 0 if the stack has none, or is too deep to search. */
static uint32_t depth_of(struct exception_tracker *tracker, uint32_t stack, const char *method)
{
    uint32_t depth = 0;

    for (int i = 0; stack != NONE && i < MOST_FRAMES_SEARCHED; i++) {
        uint32_t id = stacks_get(tracker->stacks, stack).frame;
        if (depth > 0) {
            depth++;
        } else if (frames_kind(&tracker->trace->frames, id) == FRAME_CODE) {
            struct frame frame = frames_get(&tracker->trace->frames, id);
            depth = frame_is_method(&frame, method);
        }
        stack = stacks_get(tracker->stacks, stack).caller;
    }
    tracker->met_deep_stack |= stack != NONE;
    return stack == NONE ? depth : 0;
}

/* `handler` is Namespace.Type.Method, and belongs to the trace; or NULL. */
static void exception_tracker_catch(struct exception_tracker *tracker, uint32_t thread,
                                    const char *handler)
{
    struct open_throw *open = open_throw_at(tracker, *top_of(tracker, thread)), *outer;

    if (!open)
        return;
    struct exception *exception = exception_of(tracker, open);
    exception->status = EXCEPTION_CAUGHT;
    exception->handled_frame = handler;
    open->phase = IN_CATCH;
    open->handler_depth = handler ? depth_of(tracker, exception->stack, handler) : 0;

    /* A handler further out than that of an earlier exception has unwound its catch block. */
    while ((outer = open_throw_at(tracker, open->outer)) && open->handler_depth > 0 &&
           outer->phase == IN_CATCH && open->handler_depth < outer->handler_depth)
        set_outer(tracker, open, outer->outer);
}

/* The innermost open throw in that phase, which those thrown since have not outlived. */
static struct open_throw *unwind_to(struct exception_tracker *tracker, uint32_t *top,
                                    enum phase phase)
{
    uint32_t link = nearest_in(tracker, *top, phase);

    if (link)
        *top = link;
    return open_throw_at(tracker, link);
}

static void end_filter(struct exception_tracker *tracker, uint32_t *top)
{
    struct open_throw *inner = open_throw_at(tracker, *top),
                      *open = unwind_to(tracker, top, IN_FILTER);

    if (!open)
        return;
    open->phase = SEARCHING;
    for (; inner != open; inner = open_throw_at(tracker, inner->outer))
        if (exception_of(tracker, inner)->status == EXCEPTION_INCOMPLETE)
            exception_of(tracker, inner)->status = EXCEPTION_UNHANDLED_IN_FILTER;
}

/* The end of a catch block, or the start or end of a finally block or a filter. */
static void exception_tracker_step(struct exception_tracker *tracker, uint32_t thread,
                                   enum record_kind kind)
{
    uint32_t *top = top_of(tracker, thread);
    struct open_throw *open = open_throw_at(tracker, *top);

    if (!open)
        return;
    if (kind == KIND_FILTER || kind == KIND_FINALLY) {
        open->phase = kind == KIND_FILTER ? IN_FILTER : IN_FINALLY;
        exception_of(tracker, open)->status = EXCEPTION_INCOMPLETE;
    } else if (kind == KIND_FILTER_END) {
        end_filter(tracker, top);
    } else if (kind == KIND_FINALLY_END && (open = unwind_to(tracker, top, IN_FINALLY))) {
        open->phase = SEARCHING;
        exception_of(tracker, open)->status = EXCEPTION_INCOMPLETE;
    } else if (kind == KIND_CATCH_END && (open = unwind_to(tracker, top, IN_CATCH))) {
        exception_of(tracker, open)->status = EXCEPTION_CAUGHT;
        *top = open->outer;
    }
}

/*
 * The thread's process has died. A catch block that never ended may have been left by a bare
 * `throw;` that nothing caught, so its exception no longer counts as caught.
 */
static void exception_tracker_end_thread(struct exception_tracker *tracker, uint32_t thread)
{
    const struct open_throw *open = open_throw_at(tracker, *top_of(tracker, thread));

    if (open && open->phase == IN_CATCH && exception_of(tracker, open)->status == EXCEPTION_CAUGHT)
        exception_of(tracker, open)->status = EXCEPTION_INCOMPLETE;
}

/* Gives an exception that was thrown again the outcome of its last throw. */
static void exception_tracker_conclude(struct exception_tracker *tracker, size_t first_exception)
{
    for (size_t i = tracker->list.count; i-- > 0;) {
        const struct open_throw *open = &tracker->list.items[i];
        if (open->exception < first_exception)
            return;
        if (!open->again)
            continue;
        struct exception *first = exception_of(tracker, open);
        const struct exception *last = exception_of(tracker, open_throw_at(tracker, open->again));
        first->status = last->status;
        if (last->handled_frame)
            first->handled_frame = last->handled_frame;
    }
}

/* Such a violation is in the source, but the list has only the exception that it became. */
enum { NOTE_MANAGED_VIOLATION = KIND_COUNT };

struct exceptions {
    struct exception_tracker tracker;
    ARRAY(int64_t) thrown; /* by thread: how many so far */
    struct map logs_handlers; /* the processes, by pid, that have any event of handling */
    size_t first; /* in the trace's list; earlier ones are a profiler's */
    bool met_deep_stack; /* and so found no thrower in it */
    const char *printed_thrower; /* of the exception that a dying runtime printed */
    bool has_printed; /* a process dies once */
};

static bool has_data(const struct event_stats *stats)
{
    return event_stats_has(stats, KIND_THROW) || event_stats_has(stats, KIND_ACCESS_VIOLATION);
}

static uint32_t string_id(struct job *job, const struct record *record, struct raw_text raw)
{
    return intern_add(&job->trace->strings, bytes_of_text(job_text(job, record, raw)));
}

/* From "instance void [Assembly] Namespace.Type::Method(int32)" to "Namespace.Type.Method". */
static uint32_t handler_id(struct job *job, const struct record *record, struct raw_text raw)
{
    const char *text = intern_text(&job->trace->strings, string_id(job, record, raw));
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

static void take(struct job *job, const struct record *record)
{
    struct note *note = job_note(job, record);

    if (record->kind == KIND_THROW) {
        uint32_t type = string_id(job, record, record->thrown.type);
        note->id = key_of_pair(type, string_id(job, record, record->thrown.message));
        note->detail = record->thrown.flags;
        if (record->thrown.flags & THROW_PRINTED)
            ((struct exceptions *)job->state)->printed_thrower =
                intern_text(&job->trace->strings, string_id(job, record, record->thrown.method));
    } else if (record->kind == KIND_ACCESS_VIOLATION) {
        note->id = record->fault_address;
    } else if (record->kind == KIND_CATCH) {
        note->detail = handler_id(job, record, record->handler);
    }
}

/* The runtime turns an access violation in managed code into the thread's next exception. */
static void find_managed_violations(struct job *job, struct notes *notes)
{
    bool *throws_next = allocate(job->trace->threads.count, sizeof *throws_next);

    for (size_t i = notes->list.count; i-- > 0;) {
        struct note *note = &notes->list.items[i];
        if (note->job != job->number || note->thread == NONE)
            continue;
        if (note->kind == KIND_ACCESS_VIOLATION && throws_next[note->thread])
            note->kind = NOTE_MANAGED_VIOLATION;
        const char *type = note->kind == KIND_THROW
                               ? intern_text(&job->trace->strings, (uint32_t)(note->id >> 32))
                               : "";
        throws_next[note->thread] = strcmp(type, "System.NullReferenceException") == 0 ||
                                    strcmp(type, "System.AccessViolationException") == 0;
    }
    free(throws_next);
}

static void prepare(struct job *job, struct notes *notes)
{
    struct exceptions *exceptions = job->state;

    if (event_stats_has(&job->recording->stats, KIND_ACCESS_VIOLATION))
        find_managed_violations(job, notes);
    if (exceptions->tracker.list.count == 0)
        exceptions->first = job->trace->exceptions.count;
    exceptions->tracker.trace = job->trace;
    exceptions->tracker.stacks = &job->source->stacks;
}

static const char *thrower_of(struct job *job, uint32_t stack)
{
    struct exceptions *exceptions = job->state;

    for (int i = 0; stack != NONE && i < MOST_FRAMES_SEARCHED; i++) {
        struct stack inner = stacks_get(&job->source->stacks, stack);
        struct frame frame = frames_get(&job->trace->frames, inner.frame);
        stack = inner.caller;
        if (frame.kind != FRAME_CODE || !frame.type[0] || frame_is_dispatch(&frame))
            continue;
        buffer_truncate(&job->text, 0);
        buffer_format(&job->text, "%s.%s", frame.type, frame.method);
        return trace_text(job->trace, buffer_bytes(&job->text));
    }
    exceptions->met_deep_stack |= stack != NONE;
    return NULL;
}

/* Adds the note's sample, and an exception of that type and message to the trace's list. */
static struct exception *add_exception(struct job *job, const struct note *note, const char *type,
                                       const char *message)
{
    struct trace *trace = job->trace;

    job_add_sample(job, note, 1);
    struct exception exception = {
        .pid = pid_of_thread(trace, note->thread),
        .tid = note->thread == NONE ? NO_ID : trace->threads.items[note->thread].tid,
        .time_ms = note->time_ms,
        .type = type,
        .message = message,
        .status = EXCEPTION_STATUS_UNKNOWN,
        .stack = ARRAY_LAST(job->source->samples).stack,
        .thrown_call = NONE,
        .handled_call = NONE,
    };
    exception.thrown_frame = thrower_of(job, exception.stack);
    ARRAY_PUSH(trace->exceptions, exception);
    return &ARRAY_LAST(trace->exceptions);
}

static void replay_throw(struct job *job, struct note note)
{
    struct exceptions *exceptions = job->state;
    const char *type = intern_text(&job->trace->strings, (uint32_t)(note.id >> 32));
    const char *message = intern_text(&job->trace->strings, (uint32_t)note.id);
    unsigned flags = note.detail;

    buffer_truncate(&job->text, 0);
    buffer_format(&job->text, "Throw(%s) %s", type, message);
    note.detail = job_label_frame(
        job, NONE,
        &(struct frame){ .kind = FRAME_THROW, .name = buffer_text(&job->text), .type = type });
    struct exception *exception = add_exception(job, &note, type, message);
    exception->status = EXCEPTION_INCOMPLETE;
    exception->sequence = 1;
    if (note.thread == NONE)
        return;
    ARRAY_EXTEND(exceptions->thrown, (size_t)note.thread + 1);
    exception->sequence = ++exceptions->thrown.items[note.thread];
    exception_tracker_throw(&exceptions->tracker, note.thread, flags);
}

/* A printed message has only its first line. */
static bool is_throw_of(const struct exception *exception, const char *type, const char *message)
{
    return exception->status == EXCEPTION_INCOMPLETE && strcmp(exception->type, type) == 0 &&
           text_starts_with(exception->message, message);
}

/* What the runtime printed is certain, but is listed only if its throw was lost. */
static void replay_printed(struct job *job, const struct note *note)
{
    struct exceptions *exceptions = job->state;
    struct trace *trace = job->trace;
    const char *type = intern_text(&trace->strings, (uint32_t)(note->id >> 32));
    const char *message = intern_text(&trace->strings, (uint32_t)note->id);
    size_t at = trace->exceptions.count;

    if (exceptions->has_printed)
        return;
    exceptions->has_printed = true;
    map_put(&exceptions->logs_handlers, (uint64_t)pid_of_thread(trace, note->thread), 1);
    while (at > exceptions->first && !is_throw_of(&trace->exceptions.items[at - 1], type, message))
        at--;
    if (at == exceptions->first) {
        replay_throw(job, *note);
        ARRAY_LAST(trace->exceptions).tid = NO_ID;
        ARRAY_LAST(trace->exceptions).thrown_frame =
            *exceptions->printed_thrower ? exceptions->printed_thrower : NULL;
    }
}

/* The runtime does not count an access violation, so it keeps the sequence number 0. */
static void replay_violation(struct job *job, struct note note)
{
    struct intern *strings = &job->trace->strings;

    note.detail = job_label(job, NONE, MARKER_ACCESS_VIOLATION, "(ADDR=%" PRIx64 ")", note.id);
    if (note.kind == NOTE_MANAGED_VIOLATION) {
        job_add_sample(job, &note, 1);
        return;
    }
    buffer_truncate(&job->text, 0);
    buffer_format(&job->text, "ADDR=%" PRIx64, note.id);
    add_exception(job, &note, intern_copy(strings, "AccessViolation"),
                  intern_copy(strings, buffer_text(&job->text)));
}

static void replay(struct job *job, const struct note *note)
{
    struct exceptions *exceptions = job->state;

    if (recording_is_idle(job->recording, note->thread))
        return;
    if (note->kind == KIND_THROW && (note->detail & THROW_PRINTED)) {
        replay_printed(job, note);
    } else if (note->kind == KIND_THROW) {
        replay_throw(job, *note);
    } else if (note->kind == KIND_ACCESS_VIOLATION || note->kind == NOTE_MANAGED_VIOLATION) {
        replay_violation(job, *note);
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

/* A nettrace is cut when its process dies, and an ETL file logs the end of a process. */
static bool process_has_died(const struct job *job, uint32_t thread)
{
    uint32_t process = process_of_thread(job->trace, thread);

    if (!job->recording->format->is_system_wide)
        return job->recording->events->is_cut;
    return process != NONE && !isnan(job->trace->processes.items[process].end_ms);
}

static bool finish(struct job *job, struct error *error)
{
    struct exceptions *exceptions = job->state;
    /* A live window may end between a throw and its catch, while the process runs on. */
    bool is_window = job->recording->stats.bursts.list.count > 0 && !job->recording->events->is_cut;

    (void)error;
    for (uint32_t thread = 0; thread < exceptions->thrown.count; thread++)
        if (process_has_died(job, thread))
            exception_tracker_end_thread(&exceptions->tracker, thread);
    exception_tracker_conclude(&exceptions->tracker, exceptions->first);
    for (size_t i = exceptions->first; i < job->trace->exceptions.count; i++) {
        struct exception *exception = &job->trace->exceptions.items[i];
        if (map_get(&exceptions->logs_handlers, (uint64_t)exception->pid) == NONE ||
            (is_window && exception->status == EXCEPTION_INCOMPLETE))
            exception->status = EXCEPTION_STATUS_UNKNOWN;
    }
    if (exceptions->met_deep_stack || exceptions->tracker.met_deep_stack)
        warn_file(&job->source->warnings, WARNING_INCOMPLETE, job->recording->label,
                  "some throwing stacks are deeper than the limit of %s frames that are searched, "
                  "so a thrower may be missing, or the status of a nested exception wrong",
                  number_grouped(MOST_FRAMES_SEARCHED, 0).text);
    return true;
}

static void free_exceptions(struct job *job)
{
    struct exceptions *exceptions = job->state;

    ARRAY_FREE(exceptions->tracker.list);
    ARRAY_FREE(exceptions->tracker.tops);
    ARRAY_FREE(exceptions->thrown);
    map_free(&exceptions->logs_handlers);
}

const struct analysis exceptions_analysis = {
    .name = "exceptions",
    .description = "where exceptions were thrown",
    .unit = "count",
    .kinds = KIND_RANGE(KIND_THROW, KIND_FILTER_END) | KIND_BIT(KIND_ACCESS_VIOLATION),
    .state_size = sizeof(struct exceptions),
    .has_data = has_data,
    .empty_reason = "nothing was thrown",
    .take = take,
    .prepare = prepare,
    .replay = replay,
    .finish = finish,
    .free = free_exceptions,
};
