#include "analysis/process_table.h"

#include "base/cursor.h"
#include "base/text.h"
#include "model/command_line.h"

#include <inttypes.h>
#include <math.h>

struct bytes program_name(const char *path)
{
    const char *name = path_base_name(path);
    bool has_suffix =
        text_ends_with_any_case(name, ".exe") || text_ends_with_any_case(name, ".dll");

    return bytes_of(name, strlen(name) - (has_suffix ? strlen(".exe") : 0));
}

bool is_c_library(const char *module)
{
    static const char *const prefixes[] = { "libc.", "libc-", "libpthread", "ld-musl-",
                                            "ld-linux" };

    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(module, prefixes[i]))
            return true;
    return strcmp(module, "libc") == 0;
}

const char *trace_wide_text(struct trace *trace, struct bytes utf16)
{
    struct buffer text = { 0 };

    utf8_add_utf16(&text, utf16);
    const char *copy = intern_copy(&trace->strings, buffer_text(&text));
    buffer_free(&text);
    return copy;
}

static bool is_id(int64_t id)
{
    return id != NO_ID && id != UINT32_MAX;
}

/* A history counts in whole numbers, and 0 is before the trace. */
static uint64_t moment_of(double time_ms)
{
    const double ns_per_ms = 1e6, latest_ms = 1e12;

    return time_ms < 0 ? 0 : (uint64_t)(MIN(time_ms, latest_ms) * ns_per_ms) + 1;
}

/* The last to take the id by then, else the first; NONE for an unknown id. */
static uint32_t holder_of(struct history *ids, int64_t id, double time_ms)
{
    const struct history_entry *entry = history_before(ids, (uint64_t)id, moment_of(time_ms));

    if (!entry)
        entry = history_after(ids, (uint64_t)id, 0);
    return entry ? entry->value : NONE;
}

static uint32_t add_holder(struct history *ids, int64_t id, double start_ms, size_t count)
{
    history_add(ids, (uint64_t)id, moment_of(start_ms), (uint32_t)count - 1);
    return (uint32_t)count - 1;
}

uint32_t process_table_add_process(struct process_table *process_table, int64_t pid,
                                   double start_ms)
{
    ARRAY_PUSH(process_table->trace->processes,
               (struct process){ pid, "", "", isinf(start_ms) ? NAN : start_ms, NAN, 0, NULL });
    ARRAY_PUSH(process_table->processes, (struct process_facts){ .gc_marker = NONE });
    return add_holder(&process_table->pids, pid, start_ms, process_table->processes.count);
}

static struct recent_thread *recent_with(struct process_table *process_table, int64_t tid)
{
    return &process_table->recent[(uint32_t)tid % RECENT_THREADS];
}

uint32_t process_table_add_thread(struct process_table *process_table, int64_t tid, double start_ms)
{
    recent_with(process_table, tid)->thread = 0;
    ARRAY_PUSH(process_table->trace->threads,
               (struct thread){ .process = NONE, .tid = tid, .name = "" });
    ARRAY_PUSH(process_table->threads, (struct thread_facts){ 0 });
    return add_holder(&process_table->tids, tid, start_ms, process_table->threads.count);
}

uint32_t process_table_process(struct process_table *process_table, int64_t pid, double time_ms)
{
    if (!is_id(pid))
        return NONE;
    uint32_t process = holder_of(&process_table->pids, pid, time_ms);
    return process != NONE || process_table->is_sealed
               ? process
               : process_table_add_process(process_table, pid, -INFINITY);
}

uint32_t process_table_thread(struct process_table *process_table, struct subject subject,
                              double time_ms)
{
    if (!is_id(subject.tid))
        return NONE;
    uint32_t thread = holder_of(&process_table->tids, subject.tid, time_ms);
    if (process_table->is_sealed)
        return thread;
    if (thread == NONE)
        thread = process_table_add_thread(process_table, subject.tid, -INFINITY);
    if (process_of_thread(process_table->trace, thread) == NONE) {
        uint32_t process = process_table_process(process_table, subject.pid, time_ms);
        process_table->trace->threads.items[thread].process = process;
    }
    return thread;
}

struct owner process_table_find(struct process_table *process_table, struct subject subject,
                                double time_ms)
{
    struct owner owner = { NONE, NONE };

    if (is_id(subject.tid))
        owner.thread = holder_of(&process_table->tids, subject.tid, time_ms);
    owner.process = process_of_thread(process_table->trace, owner.thread);
    if (owner.process == NONE && is_id(subject.pid))
        owner.process = holder_of(&process_table->pids, subject.pid, time_ms);
    return owner;
}

static int64_t id_at(const struct event *event, size_t offset, int64_t otherwise)
{
    struct cursor c = cursor_over(event->payload);

    cursor_skip(&c, offset);
    uint32_t id = cursor_u32(&c);
    return cursor_ok(&c) ? id : otherwise;
}

static struct subject thread_at(const struct event *event, size_t offset)
{
    int64_t tid = id_at(event, offset, event->tid);

    return (struct subject){ tid == 0 ? 0 : tid == event->tid ? event->pid : NO_ID, tid };
}

struct subject subject_of(const struct event *event, enum event_kind kind)
{
    size_t pointer = event->pointer_size;

    switch (kind) {
    case KIND_SWITCH:
        return thread_at(event, 0);
    case KIND_SAMPLE:
    case KIND_DISK_INIT:
        return thread_at(event, pointer);
    case KIND_DISK_DONE:
        return thread_at(event, 32 + 2 * pointer);
    case KIND_HARD_FAULT:
        return thread_at(event, 16 + 2 * pointer);
    case KIND_STACK:
    case KIND_KERNEL_KEY:
    case KIND_USER_KEY:
        return (struct subject){ id_at(event, 8, NO_ID), id_at(event, 12, NO_ID) };
    case KIND_THREAD_START:
    case KIND_THREAD_END:
    case KIND_THREAD_RUNDOWN:
    case KIND_THREAD_NAME:
        return (struct subject){ id_at(event, 0, NO_ID), id_at(event, 4, NO_ID) };
    case KIND_PROCESS:
        return (struct subject){ id_at(event, pointer, NO_ID), NO_ID };
    case KIND_IMAGE: {
        int64_t pid = id_at(event, 2 * pointer, NO_ID);
        return (struct subject){ pid, pid == event->pid ? event->tid : NO_ID };
    }
    case KIND_TCP_RECEIVE:
        return (struct subject){ id_at(event, 0, NO_ID), NO_ID };
    default:
        return (struct subject){ event->pid, event->tid };
    }
}

static uint32_t thread_of_kernel_event(struct process_table *process_table,
                                       const struct event *event, enum event_kind kind)
{
    /* One thread logs these about another thread, or about a process. */
    const uint64_t about_others = KIND_BIT(KIND_THREAD_START) | KIND_BIT(KIND_THREAD_END) |
                                  KIND_BIT(KIND_THREAD_NAME) | KIND_BIT(KIND_PROCESS) |
                                  KIND_BIT(KIND_IMAGE) | KIND_BIT(KIND_TCP_RECEIVE) |
                                  KIND_BIT(KIND_DISK_INIT);
    struct subject logger = { event->pid, event->tid };

    return process_table_thread(process_table,
                                about_others & KIND_BIT(kind) ? logger : subject_of(event, kind),
                                event->time_ms);
}

/* Without the kernel's thread events, another process is the only sign of a reused id. */
static uint32_t thread_in_process(struct process_table *process_table, struct subject subject,
                                  double time_ms)
{
    uint32_t thread = process_table_thread(process_table, subject, time_ms);

    if (thread == NONE || !is_id(subject.pid) ||
        pid_of_thread(process_table->trace, thread) == subject.pid)
        return thread;
    process_table_add_thread(process_table, subject.tid, time_ms);
    return process_table_thread(process_table, subject, time_ms);
}

uint32_t process_table_thread_of(struct process_table *process_table, const struct event *event,
                                 enum event_kind kind)
{
    struct subject subject = { event->pid, event->tid };

    if (kind == KIND_IMAGE_ID || kind == KIND_THREAD_RUNDOWN)
        return NONE;
    if (event->type->provider == PROVIDER_KERNEL)
        return thread_of_kernel_event(process_table, event, kind);
    if (process_table->is_sealed)
        return process_table_thread(process_table, subject, event->time_ms);

    struct recent_thread *recent = recent_with(process_table, subject.tid);
    if (!recent->thread || recent->subject.tid != subject.tid || recent->subject.pid != subject.pid)
        *recent = (struct recent_thread){ subject, 1 + thread_in_process(process_table, subject,
                                                                         event->time_ms) };
    return recent->thread - 1;
}

void process_table_seal(struct process_table *process_table, double sample_interval_ms)
{
    struct trace *trace = process_table->trace;

    for (size_t i = 0; i < trace->threads.count; i++) {
        struct thread *thread = &trace->threads.items[i];
        thread->cpu_ms = (double)process_table->threads.items[i].cpu_samples * sample_interval_ms;
        if (thread->process != NONE)
            trace->processes.items[thread->process].samples +=
                process_table->threads.items[i].samples;
    }
    process_table->is_sealed = true;
}

void process_table_free(struct process_table *process_table)
{
    history_free(&process_table->pids);
    history_free(&process_table->tids);
    ARRAY_FREE(process_table->processes);
    ARRAY_FREE(process_table->threads);
}

/* PerfView repeats a command line that has no arguments. */
static const char *arguments_of(const struct process *process)
{
    const char *command_line = process->command_line;
    bool is_quoted = command_line[0] == '"';
    const char *end = is_quoted ? strchr(command_line + 1, '"') : strchr(command_line, ' ');

    return end && command_line != process->program ? end + 1 : command_line;
}

static bool is_64_bit(const struct process_table *process_table, uint32_t process)
{
    if (process == NONE || !process_table->processes.items[process].has_images)
        return process_table->is_64_bit;
    return process_table->processes.items[process].has_high_image;
}

uint32_t process_table_process_frame(const struct process_table *process_table, uint32_t index)
{
    struct process process = { .pid = NO_ID, .name = "", .command_line = "" };
    struct buffer name = { 0 };
    struct arena arena = { 0 };

    if (index != NONE)
        process = process_table->trace->processes.items[index];
    bool is_unnamed = !process.name[0] && process.pid > 0;
    if (is_unnamed)
        process.name = arena_format(&arena, "Process(%" PRId64 ")", process.pid);
    buffer_format(&name, "Process%d %s (%" PRId64 ")", is_64_bit(process_table, index) ? 64 : 32,
                  process_name_program(process.name), process.pid);

    struct frame frame = { .kind = FRAME_PROCESS, .method = process.name, .id = process.pid };
    frame.is_unnamed = is_unnamed;
    frame.stem = arena_copy(&arena, buffer_bytes(&name));
    frame.with_arguments =
        arena_format(&arena, "%s" ARGUMENTS_MARK " %s", frame.stem, arguments_of(&process));
    frame_add_assembly(&name, process.name);
    frame.name = buffer_text(&name);

    uint32_t id = frames_add(&process_table->trace->frames, &frame);
    buffer_free(&name);
    arena_free(&arena);
    return id;
}

uint32_t process_table_thread_frame(const struct process_table *process_table, uint32_t index)
{
    const struct thread *thread = &process_table->trace->threads.items[index];
    const char *role = process_table->threads.items[index].role;
    struct buffer text = { 0 };

    buffer_format(&text, "Thread (%" PRId64 ")", thread->tid);
    if (thread->cpu_ms > 0)
        buffer_format(&text, " CPU=%.0fms", round(thread->cpu_ms));
    if (role)
        buffer_format(&text, " (%s)", role);

    uint32_t frame =
        frames_add(&process_table->trace->frames, &(struct frame){ .kind = FRAME_THREAD,
                                                                   .name = buffer_text(&text),
                                                                   .method = thread->name,
                                                                   .id = thread->tid });
    buffer_free(&text);
    return frame;
}
