/*
 * Each thread has a stack of open calls: an entry pushes, and a return, tail call or unwind pops.
 * Threads interleave, so the calls are collected in time order and sorted at the end.
 */
#include "analysis/calls/profiler.h"

#include "analysis/calls/profiler_names.h"
#include "base/cursor.h"
#include "base/number.h"

#include <inttypes.h>

enum profiler_event_id {
    EVENT_ENTER = 1,
    EVENT_LEAVE,
    EVENT_TAIL_CALL,
    EVENT_ENTER_DETAILED,
    EVENT_LEAVE_DETAILED,
    EVENT_TAIL_CALL_DETAILED,
    EVENT_TO_UNMANAGED,
    EVENT_TO_MANAGED,
    EVENT_THROWN,
    EVENT_UNWOUND,
    EVENT_COMPLETED,
    EVENT_METHOD = 13,
    EVENT_METHOD_DETAILED,
    EVENT_THREAD_CREATED = 16,
    EVENT_THREAD_DESTROYED,
    EVENT_THREAD_NAMED,
};

/* How far up the stack a return looks for its call, once events have been lost. */
enum { SEARCH_DEPTH = 1024, REASON_CALL = 0 };

struct open_call {
    uint64_t function_id;
    uint32_t call; /* for a hidden transition, that of its caller */
    bool is_hidden;
};

struct profiled_thread {
    int64_t pid, tid;
    uint32_t number; /* the profiler's own, by which it names threads; NONE until it is told */
    uint32_t root; /* NONE until its first call */
    uint64_t sequence;
    bool has_sequence;
    ARRAY(struct open_call) stack;
};

struct profiler {
    struct trace *trace;
    struct calls calls;
    struct profiler_names names;
    ARRAY(struct profiled_thread) threads;
    struct map thread_of_id; /* (pid, tid), while the thread lives */
    ARRAY(struct exception) exceptions;
    size_t exceptions_taken;
    struct map open_exceptions; /* (thread, number) */
    uint64_t gaps, strays, failed_captures, hidden_transitions, unread;
    int64_t first_gap_tid;
    double first_gap_ms;
};

struct profiler *profiler_new(struct trace *trace)
{
    struct profiler *profiler = allocate(1, sizeof *profiler);
    profiler->trace = profiler->names.trace = trace;
    profiler->names.calls = &profiler->calls;
    calls_keep_times(&profiler->calls);
    return profiler;
}

struct calls *profiler_calls(struct profiler *profiler)
{
    return &profiler->calls;
}

static struct profiled_thread *thread_of(struct profiler *profiler, int64_t pid, int64_t tid)
{
    uint32_t fresh = (uint32_t)profiler->threads.count;
    uint32_t index =
        map_get_or_put(&profiler->thread_of_id, key_of_pair((uint32_t)pid, (uint32_t)tid), fresh);
    if (index == fresh)
        ARRAY_PUSH(profiler->threads, (struct profiled_thread){
                                          .pid = pid, .tid = tid, .number = NONE, .root = NONE });
    return &profiler->threads.items[index];
}

static uint32_t frame_of_thread(struct profiler *profiler, const struct profiled_thread *thread)
{
    const char *name = profiler_thread_name(&profiler->names, thread->pid, thread->number);
    return calls_thread_frame(&profiler->trace->frames, thread->tid, name);
}

static uint32_t current_call(const struct profiled_thread *thread)
{
    return thread->stack.count > 0 ? ARRAY_LAST(thread->stack).call : thread->root;
}

/* What the events that push and pop have in common. */
struct resolved_frame {
    uint64_t function_id, sequence;
    uint32_t code; /* an HRESULT, a transition's reason, or the kind of an unwound frame */
    struct bytes blob;
    double time_ms;
};

static void push(struct profiler *profiler, struct profiled_thread *thread,
                 const struct resolved_frame *step, enum call_kind kind)
{
    struct calls *calls = &profiler->calls;
    struct open_call open = { .function_id = step->function_id };
    if (call_is_transition(kind) &&
        !profiler_method_is_named(&profiler->names, thread->pid, step->function_id)) {
        profiler->hidden_transitions++;
        open.call = current_call(thread);
        open.is_hidden = true;
        ARRAY_PUSH(thread->stack, open);
        return;
    }
    if (thread->root == NONE) {
        thread->root =
            calls_add_thread(calls, frame_of_thread(profiler, thread), thread->pid, thread->tid);
        calls->span[thread->root].start_ms = step->time_ms;
    }
    uint32_t caller = current_call(thread);
    uint32_t frame = profiler_method_frame(&profiler->names, thread->pid, step->function_id);
    open.call = calls_add(calls, caller == NONE ? thread->root : caller, frame,
                          (int64_t)step->sequence, kind);
    calls->span[open.call].start_ms = step->time_ms;
    if (kind == CALL_DETAILED)
        calls->values[open.call].enter = calls_add_blob(calls, step->blob);
    ARRAY_PUSH(thread->stack, open);
}

static void pop(struct profiler *profiler, struct profiled_thread *thread,
                const struct resolved_frame *step)
{
    struct calls *calls = &profiler->calls;
    size_t count = thread->stack.count, passed = 0;
    if (count == 0)
        return; /* the recording began inside this call */
    while (passed < MIN(count, SEARCH_DEPTH) &&
           thread->stack.items[count - 1 - passed].function_id != step->function_id)
        passed++;
    profiler->strays += passed > 0;
    if (passed == MIN(count, SEARCH_DEPTH))
        return;

    thread->stack.count -= passed + 1;
    struct open_call open = thread->stack.items[thread->stack.count];
    if (open.is_hidden)
        return;
    calls->span[open.call].end_ms = step->time_ms;
    if (calls->kind[open.call] == CALL_DETAILED)
        calls->values[open.call].leave = calls_add_blob(calls, step->blob);
}

static void check_sequence(struct profiler *profiler, struct profiled_thread *thread,
                           const struct resolved_frame *step)
{
    /* The counter has 32 bits, and wraps. */
    if (thread->has_sequence && (uint32_t)(step->sequence - thread->sequence) != 1 &&
        profiler->gaps++ == 0) {
        profiler->first_gap_tid = thread->tid;
        profiler->first_gap_ms = step->time_ms;
    }
    thread->sequence = step->sequence;
    thread->has_sequence = true;
}

static void take_step(struct profiler *profiler, const struct event *event, struct cursor *c)
{
    uint32_t id = event->type->id;
    struct resolved_frame step = { .time_ms = event->time_ms };
    step.function_id = cursor_u64(c);
    step.sequence = cursor_u64(c);
    step.code = cursor_u32(c);
    if (!cursor_ok(c))
        return;
    if (id == EVENT_ENTER_DETAILED || id == EVENT_LEAVE_DETAILED) {
        profiler->failed_captures += step.code != 0;
        if (step.code == 0)
            step.blob = cursor_take(c, cursor_u32(c));
    }

    struct profiled_thread *thread = thread_of(profiler, event->pid, event->tid);
    check_sequence(profiler, thread, &step);
    if (id == EVENT_ENTER || id == EVENT_ENTER_DETAILED)
        push(profiler, thread, &step, id == EVENT_ENTER ? CALL_PLAIN : CALL_DETAILED);
    else if (id == EVENT_TO_UNMANAGED && step.code == REASON_CALL)
        push(profiler, thread, &step, CALL_MANAGED_TO_UNMANAGED);
    else if (id == EVENT_TO_MANAGED && step.code == REASON_CALL)
        push(profiler, thread, &step, CALL_UNMANAGED_TO_MANAGED);
    else
        pop(profiler, thread, &step);
}

static void take_exception(struct profiler *profiler, const struct event *event, struct cursor *c)
{
    struct profiled_thread *thread = thread_of(profiler, event->pid, event->tid);
    uint64_t number = cursor_u64(c);
    uint64_t key = key_of_pair((uint32_t)(thread - profiler->threads.items), (uint32_t)number);
    if (event->type->id == EVENT_COMPLETED) {
        uint32_t status = cursor_u32(c), index = map_get(&profiler->open_exceptions, key);
        if (!cursor_ok(c) || index == NONE)
            return;
        profiler->exceptions.items[index].status = MIN(status, EXCEPTION_STATUS_UNKNOWN);
        profiler->exceptions.items[index].handled_call = current_call(thread);
        map_remove(&profiler->open_exceptions, key);
        return;
    }
    struct exception exception = {
        .pid = event->pid,
        .tid = event->tid,
        .time_ms = event->time_ms,
        .sequence = (int64_t)number,
        .type = profiler_read_text(&profiler->names, c),
        .status = EXCEPTION_INCOMPLETE,
        .stack = NONE,
        .thrown_call = current_call(thread),
        .handled_call = NONE,
    };
    if (cursor_ok(c)) {
        map_put(&profiler->open_exceptions, key, (uint32_t)profiler->exceptions.count);
        ARRAY_PUSH(profiler->exceptions, exception);
    }
}

static void take_thread_change(struct profiler *profiler, const struct event *event,
                               struct cursor *c)
{
    uint32_t number = cursor_u32(c), tid = cursor_u32(c);
    if (!cursor_ok(c))
        return;
    thread_of(profiler, event->pid, tid)->number = number;
    if (event->type->id == EVENT_THREAD_DESTROYED)
        map_remove(&profiler->thread_of_id, key_of_pair((uint32_t)event->pid, tid));
}

static bool is_step(uint32_t id)
{
    return (id >= EVENT_ENTER && id <= EVENT_TO_MANAGED) || id == EVENT_UNWOUND;
}

bool profiler_is_ready_for(struct profiler *profiler, const struct event *event)
{
    uint32_t id = event->type->id;
    struct cursor c = cursor_over(event->payload);
    uint64_t function_id = cursor_u64(&c);
    if (event->type->provider != PROVIDER_DEBUGTOOLS || !cursor_ok(&c))
        return true;
    if (!is_step(id)) /* nothing tells whether a thread's last calls have come */
        return id != EVENT_THREAD_DESTROYED;

    bool needs_name = id == EVENT_ENTER || id == EVENT_ENTER_DETAILED || id == EVENT_TO_UNMANAGED ||
                      id == EVENT_TO_MANAGED;
    uint64_t latest = thread_of(profiler, event->pid, event->tid)->sequence;
    return (uint32_t)(cursor_u64(&c) - latest) == 1 &&
           (!needs_name || profiler_method_is_known(&profiler->names, event->pid, function_id));
}

void profiler_event(struct profiler *profiler, const struct event *event)
{
    if (event->type->provider != PROVIDER_DEBUGTOOLS)
        return;
    struct cursor c = cursor_over(event->payload);
    uint32_t id = event->type->id;
    if (profiler->calls.count >= CALLS_LIMIT - 1)
        cursor_fail(&c);
    else if (is_step(id))
        take_step(profiler, event, &c);
    else if (id == EVENT_THROWN || id == EVENT_COMPLETED)
        take_exception(profiler, event, &c);
    else if (id == EVENT_METHOD || id == EVENT_METHOD_DETAILED)
        profiler_read_method(&profiler->names, event->pid, &c, id == EVENT_METHOD_DETAILED);
    else if (id == EVENT_THREAD_CREATED || id == EVENT_THREAD_DESTROYED)
        take_thread_change(profiler, event, &c);
    else if (id == EVENT_THREAD_NAMED)
        profiler_read_thread_name(&profiler->names, event->pid, &c);
    profiler->unread += !cursor_ok(&c);
}

static void warn_of_losses(const struct profiler *profiler, uint64_t nameless, const char *label)
{
    struct warnings *warnings = &profiler->trace->warnings;
    if (profiler->gaps > 0)
        warn_file(
            warnings, WARNING_INCOMPLETE, label,
            "%s gap%s in the profiler's sequence numbers, the first on thread %" PRId64
            " at %s ms; calls are missing there, and later ones may stand under the wrong caller. "
            "Record with larger buffers and the exception keyword 0x10",
            number_grouped((double)profiler->gaps, 0).text, plural((double)profiler->gaps),
            profiler->first_gap_tid, number_grouped(profiler->first_gap_ms, 3).text);
    const struct {
        uint64_t count;
        enum warning_kind kind;
        const char *thing, *outcome;
    } losses[] = {
        { profiler->strays, WARNING_PLAIN, "return",
          "did not match the open call; the calls passed over have no duration" },
        { nameless, WARNING_PLAIN, "method",
          "compiled before the recording began, so shown by id; start recording first" },
        { profiler->failed_captures, WARNING_NOTE, "set",
          "of values that the profiler could not capture, shown as <Error>" },
        { profiler->hidden_transitions, WARNING_NOTE, "transition",
          "through nameless stubs left out, as DebugTools does" },
        { profiler->unread, WARNING_DAMAGE, "profiler event", "could not be read" },
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        double count = (double)losses[i].count;
        if (count > 0)
            warn_file(warnings, losses[i].kind, label, "%s %s%s %s", number_grouped(count, 0).text,
                      losses[i].thing, plural(count), losses[i].outcome);
    }
}

/*
 * Moves an exception's call to its sorted place, unless that is NULL, and returns its name. A
 * thread is no frame.
 */
static const char *settle_call(const struct profiler *profiler, const uint32_t *place,
                               uint32_t *call)
{
    if (*call != NONE && place)
        *call = place[*call];
    if (*call != NONE && profiler->calls.kind[*call] == CALL_THREAD)
        *call = NONE;
    return *call == NONE ? NULL
                         : frames_name(&profiler->trace->frames, profiler->calls.frame[*call]);
}

static struct exception next_exception(struct profiler *profiler, const uint32_t *place)
{
    struct exception exception = profiler->exceptions.items[profiler->exceptions_taken++];
    exception.thrown_frame = settle_call(profiler, place, &exception.thrown_call);
    exception.handled_frame = settle_call(profiler, place, &exception.handled_call);
    return exception;
}

bool profiler_has_open_exception(const struct profiler *profiler)
{
    for (size_t i = profiler->exceptions_taken; i < profiler->exceptions.count; i++)
        if (profiler->exceptions.items[i].status == EXCEPTION_INCOMPLETE)
            return true;
    return false;
}

bool profiler_take_exception(struct profiler *profiler, struct exception *exception)
{
    if (profiler->exceptions_taken == profiler->exceptions.count)
        return false;
    *exception = next_exception(profiler, NULL);
    exception->thrown_call = exception->handled_call = NONE;
    return true;
}

void profiler_finish(struct profiler *profiler, const char *label)
{
    struct trace *trace = profiler->trace;
    struct calls *calls = &profiler->calls;
    for (size_t i = 0; i < profiler->threads.count; i++)
        if (profiler->threads.items[i].root != NONE)
            calls->frame[profiler->threads.items[i].root] =
                frame_of_thread(profiler, &profiler->threads.items[i]);
    warn_of_losses(profiler, profiler_names_settle(&profiler->names), label);

    uint32_t *place = calls_sort(calls);
    while (profiler->exceptions_taken < profiler->exceptions.count)
        ARRAY_PUSH(trace->exceptions, next_exception(profiler, place));
    free(place);
    if (calls->count > 0) {
        trace->calls = memcpy(allocate(1, sizeof *calls), calls, sizeof *calls);
        *calls = (struct calls){ 0 };
    }
}

void profiler_free(struct profiler *profiler)
{
    if (!profiler)
        return;
    for (size_t i = 0; i < profiler->threads.count; i++)
        ARRAY_FREE(profiler->threads.items[i].stack);
    ARRAY_FREE(profiler->threads);
    ARRAY_FREE(profiler->exceptions);
    map_free(&profiler->thread_of_id);
    map_free(&profiler->open_exceptions);
    profiler_names_free(&profiler->names);
    calls_free(&profiler->calls);
    free(profiler);
}
