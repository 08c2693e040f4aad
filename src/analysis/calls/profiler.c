/*
 * Each thread has a stack of open calls: an entry pushes, and a return, tail call or unwind pops.
 * Threads interleave, so the calls are collected in time order and sorted at the end.
 */
#include "analysis/calls/profiler.h"

#include "base/number.h"

#include <inttypes.h>

/* The names that DebugTools' profiler gives to methods and threads, kept apart by process. */
struct profiler_names {
    struct trace *trace;
    struct calls *calls; /* receives the list of methods */

    struct intern method_keys; /* (process, FunctionID), giving an index in `methods` */
    ARRAY(struct profiled_method) methods;
    ARRAY(bool) is_listed; /* by frame */
    struct map thread_name_of; /* (process, thread number), giving an index in `thread_names` */
    ARRAY(const char *) thread_names;
    struct buffer text;
};

struct profiled_method {
    uint32_t pid;
    uint32_t frame; /* NONE until it is named */
    uint32_t nameless_frame; /* NONE unless it was called before that */
    bool was_named_first;
};

static struct profiled_method *method_of(struct profiler_names *names, int64_t pid,
                                         uint64_t function_id, bool is_being_named)
{
    const uint64_t key[] = { (uint64_t)pid, function_id };
    uint32_t index = intern_add(&names->method_keys, bytes_of(key, sizeof key));
    if (index == names->methods.count)
        ARRAY_PUSH(names->methods,
                   (struct profiled_method){ (uint32_t)pid, NONE, NONE, is_being_named });
    return &names->methods.items[index];
}

static uint32_t list_method(struct profiler_names *names, struct call_method method)
{
    ARRAY_EXTEND(names->is_listed, (size_t)method.frame + 1);
    if (!names->is_listed.items[method.frame])
        ARRAY_PUSH(names->calls->methods, method);
    names->is_listed.items[method.frame] = true;
    return method.frame;
}

static void profiler_name_method(struct profiler_names *names, const struct record *record)
{
    uint64_t function_id = record->traced_method.function_id;
    const char *name = record_text(record, record->traced_method.name, names->trace, &names->text);
    const char *type = record_text(record, record->traced_method.type, names->trace, &names->text);
    const char *path = record_text(record, record->traced_method.path, names->trace, &names->text);
    struct call_method method = { .token = record->traced_method.token,
                                  .has_token = record->traced_method.has_token };
    method.frame = calls_method_frame(&names->trace->frames, function_id, path, type, name);
    method_of(names, record->subject.pid, function_id, true)->frame = list_method(names, method);
}

static void profiler_name_thread(struct profiler_names *names, const struct record *record)
{
    const char *name = record_text(record, record->traced_thread.name, names->trace, &names->text);
    map_put(&names->thread_name_of,
            key_of_pair((uint32_t)record->subject.pid, record->traced_thread.number),
            (uint32_t)names->thread_names.count);
    ARRAY_PUSH(names->thread_names, name);
}

/* Whether the method has been met, with or without a name. */
static bool profiler_method_is_known(const struct profiler_names *names, int64_t pid,
                                     uint64_t function_id)
{
    const uint64_t key[] = { (uint64_t)pid, function_id };
    return intern_find(&names->method_keys, bytes_of(key, sizeof key)) != NONE;
}

/* Whether the method had a name when it was first met. */
static bool profiler_method_is_named(struct profiler_names *names, int64_t pid,
                                     uint64_t function_id)
{
    return method_of(names, pid, function_id, false)->was_named_first;
}

/* A method without a name gets a frame that shows its id. */
static uint32_t profiler_method_frame(struct profiler_names *names, int64_t pid,
                                      uint64_t function_id)
{
    struct profiled_method *method = method_of(names, pid, function_id, false);
    if (method->frame == NONE && method->nameless_frame == NONE) {
        uint32_t frame = calls_method_frame(&names->trace->frames, function_id, "", "", "");
        method->nameless_frame = list_method(names, (struct call_method){ .frame = frame });
    }
    return method->frame != NONE ? method->frame : method->nameless_frame;
}

/* Returns "" for a thread without a name. */
static const char *profiler_thread_name(const struct profiler_names *names, int64_t pid,
                                        uint32_t number)
{
    uint32_t index = map_get(&names->thread_name_of, key_of_pair((uint32_t)pid, number));
    return index == NONE ? "" : names->thread_names.items[index];
}

/* Processes share the frame of a nameless id, so `renamed` goes by process and frame. */
static void rename_calls(struct calls *calls, const struct map *renamed)
{
    uint32_t *pids = allocate(calls->count, sizeof *pids);
    for (size_t i = 0; i < calls->threads.count; i++)
        pids[calls->threads.items[i].call] = (uint32_t)calls->threads.items[i].pid;
    for (uint32_t call = 0; call < calls->count; call++) {
        if (calls->parent[call] != NONE)
            pids[call] = pids[calls->parent[call]];
        uint32_t frame = map_get(renamed, key_of_pair(pids[call], calls->frame[call]));
        if (frame != NONE)
            calls->frame[call] = frame;
    }
    free(pids);
}

/* Keeps a nameless frame in the list of methods only if some process still lacks its name. */
static void unlist_renamed(struct profiler_names *names)
{
    const struct profiled_method *methods = names->methods.items;
    struct calls *calls = names->calls;
    size_t kept = 0;
    for (size_t i = 0; i < names->methods.count; i++)
        if (methods[i].nameless_frame != NONE)
            names->is_listed.items[methods[i].nameless_frame] = false;
    for (size_t i = 0; i < names->methods.count; i++) {
        uint32_t frame = methods[i].frame != NONE ? methods[i].frame : methods[i].nameless_frame;
        if (frame != NONE)
            names->is_listed.items[frame] = true;
    }
    for (size_t i = 0; i < calls->methods.count; i++)
        if (names->is_listed.items[calls->methods.items[i].frame])
            calls->methods.items[kept++] = calls->methods.items[i];
    calls->methods.count = kept;
}

/* Names the calls that came before their method's name. Returns how many methods still lack one. */
static uint64_t profiler_names_settle(struct profiler_names *names)
{
    struct map renamed = { 0 };
    uint64_t nameless = 0;
    for (size_t i = 0; i < names->methods.count; i++) {
        const struct profiled_method *method = &names->methods.items[i];
        if (method->nameless_frame != NONE && method->frame != NONE)
            map_put(&renamed, key_of_pair(method->pid, method->nameless_frame), method->frame);
        nameless += method->nameless_frame != NONE && method->frame == NONE;
    }
    if (renamed.count > 0) {
        rename_calls(names->calls, &renamed);
        unlist_renamed(names);
    }
    map_free(&renamed);
    return nameless;
}

static void profiler_names_free(struct profiler_names *names)
{
    intern_free(&names->method_keys);
    ARRAY_FREE(names->methods);
    ARRAY_FREE(names->is_listed);
    map_free(&names->thread_name_of);
    ARRAY_FREE(names->thread_names);
    buffer_free(&names->text);
}

/* How far up the stack a return looks for its call, once events have been lost. */
enum { SEARCH_DEPTH = 1024 };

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

static void push(struct profiler *profiler, struct profiled_thread *thread,
                 const struct record *record)
{
    enum call_kind kind = record->call.kind;
    struct calls *calls = &profiler->calls;
    struct open_call open = { .function_id = record->call.function_id };
    if (call_is_transition(kind) &&
        !profiler_method_is_named(&profiler->names, thread->pid, record->call.function_id)) {
        profiler->hidden_transitions++;
        open.call = current_call(thread);
        open.is_hidden = true;
        ARRAY_PUSH(thread->stack, open);
        return;
    }
    if (thread->root == NONE) {
        thread->root =
            calls_add_thread(calls, frame_of_thread(profiler, thread), thread->pid, thread->tid);
        calls->span[thread->root].start_ms = record->event->time_ms;
    }
    uint32_t caller = current_call(thread);
    uint32_t frame = profiler_method_frame(&profiler->names, thread->pid, record->call.function_id);
    open.call = calls_add(calls, caller == NONE ? thread->root : caller, frame,
                          (int64_t)record->call.sequence, kind);
    calls->span[open.call].start_ms = record->event->time_ms;
    if (kind == CALL_DETAILED)
        calls->values[open.call].enter = calls_add_blob(calls, record->call.values);
    ARRAY_PUSH(thread->stack, open);
}

static void pop(struct profiler *profiler, struct profiled_thread *thread,
                const struct record *record)
{
    struct calls *calls = &profiler->calls;
    size_t count = thread->stack.count, passed = 0;
    if (count == 0)
        return; /* the recording began inside this call */
    while (passed < MIN(count, SEARCH_DEPTH) &&
           thread->stack.items[count - 1 - passed].function_id != record->call.function_id)
        passed++;
    profiler->strays += passed > 0;
    if (passed == MIN(count, SEARCH_DEPTH))
        return;

    thread->stack.count -= passed + 1;
    struct open_call open = thread->stack.items[thread->stack.count];
    if (open.is_hidden)
        return;
    calls->span[open.call].end_ms = record->event->time_ms;
    if (calls->kind[open.call] == CALL_DETAILED)
        calls->values[open.call].leave = calls_add_blob(calls, record->call.values);
}

static void check_sequence(struct profiler *profiler, struct profiled_thread *thread,
                           const struct record *record)
{
    /* The counter has 32 bits, and wraps. */
    if (thread->has_sequence && (uint32_t)(record->call.sequence - thread->sequence) != 1 &&
        profiler->gaps++ == 0) {
        profiler->first_gap_tid = thread->tid;
        profiler->first_gap_ms = record->event->time_ms;
    }
    thread->sequence = record->call.sequence;
    thread->has_sequence = true;
}

static void take_step(struct profiler *profiler, struct profiled_thread *thread,
                      const struct record *record)
{
    profiler->failed_captures += record->call.has_lost_values;
    profiler->unread += record->call.has_cut_values;
    check_sequence(profiler, thread, record);
    if (record->kind == KIND_CALL)
        push(profiler, thread, record);
    else
        pop(profiler, thread, record);
}

static void take_exception(struct profiler *profiler, const struct profiled_thread *thread,
                           const struct record *record)
{
    uint64_t number = record->traced_throw.number;
    uint64_t key = key_of_pair((uint32_t)(thread - profiler->threads.items), (uint32_t)number);
    if (record->kind == KIND_TRACED_OUTCOME) {
        uint32_t index = map_get(&profiler->open_exceptions, key);
        if (index == NONE)
            return;
        profiler->exceptions.items[index].status = record->traced_throw.status;
        profiler->exceptions.items[index].handled_call = current_call(thread);
        map_remove(&profiler->open_exceptions, key);
        return;
    }
    struct exception exception = {
        .pid = thread->pid,
        .tid = thread->tid,
        .time_ms = record->event->time_ms,
        .sequence = (int64_t)number,
        .type =
            record_text(record, record->traced_throw.type, profiler->trace, &profiler->names.text),
        .status = EXCEPTION_INCOMPLETE,
        .stack = NONE,
        .thrown_call = current_call(thread),
        .handled_call = NONE,
    };
    map_put(&profiler->open_exceptions, key, (uint32_t)profiler->exceptions.count);
    ARRAY_PUSH(profiler->exceptions, exception);
}

static void take_thread_change(struct profiler *profiler, const struct record *record)
{
    uint32_t tid = record->traced_thread.tid;
    thread_of(profiler, record->subject.pid, tid)->number = record->traced_thread.number;
    if (record->type->change == CHANGE_END)
        map_remove(&profiler->thread_of_id, key_of_pair((uint32_t)record->subject.pid, tid));
}

bool profiler_is_ready_for(struct profiler *profiler, const struct record *record)
{
    struct subject subject = record->subject;
    if ((record->kind != KIND_CALL && record->kind != KIND_RETURN) || !record->is_whole)
        return true;

    bool needs_name = record->kind == KIND_CALL || call_is_transition(record->call.kind);
    uint64_t latest = thread_of(profiler, subject.pid, subject.tid)->sequence;
    return (uint32_t)(record->call.sequence - latest) == 1 &&
           (!needs_name ||
            profiler_method_is_known(&profiler->names, subject.pid, record->call.function_id));
}

void profiler_take(struct profiler *profiler, const struct record *record)
{
    struct subject subject = record->subject;
    enum record_kind kind = record->kind;
    if (!(KIND_BIT(kind) & PROFILER_KINDS))
        return;
    if (!record->is_whole || profiler->calls.count >= CALLS_LIMIT - 1)
        profiler->unread++;
    else if (kind == KIND_CALL || kind == KIND_RETURN)
        take_step(profiler, thread_of(profiler, subject.pid, subject.tid), record);
    else if (kind == KIND_TRACED_THROW || kind == KIND_TRACED_OUTCOME)
        take_exception(profiler, thread_of(profiler, subject.pid, subject.tid), record);
    else if (kind == KIND_TRACED_METHOD)
        profiler_name_method(&profiler->names, record);
    else if (kind == KIND_TRACED_THREAD)
        take_thread_change(profiler, record);
    else
        profiler_name_thread(&profiler->names, record);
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

/* Moves an exception's call to its sorted place, and returns its name. A thread is no frame. */
static const char *settle_call(const struct profiler *profiler, const uint32_t *place,
                               uint32_t *call)
{
    if (*call != NONE)
        *call = place[*call];
    if (*call != NONE && profiler->calls.kind[*call] == CALL_THREAD)
        *call = NONE;
    return *call == NONE ? NULL
                         : frames_name(&profiler->trace->frames, profiler->calls.frame[*call]);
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
    for (size_t i = 0; i < profiler->exceptions.count; i++) {
        struct exception exception = profiler->exceptions.items[i];
        exception.thrown_frame = settle_call(profiler, place, &exception.thrown_call);
        exception.handled_frame = settle_call(profiler, place, &exception.handled_call);
        ARRAY_PUSH(trace->exceptions, exception);
    }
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
