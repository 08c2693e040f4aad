#include "analysis/process_table.h"

#include "base/text.h"
#include "model/command_line.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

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

static uint32_t add_process(struct process_table *process_table, int64_t pid, double start_ms)
{
    ARRAY_PUSH(process_table->trace->processes,
               (struct process){ pid, "", "", isinf(start_ms) ? NAN : start_ms, NAN, 0, NULL });
    ARRAY_PUSH(process_table->processes, (struct process_facts){ .gc_marker = NONE });
    return add_holder(&process_table->pids, pid, start_ms, process_table->processes.count);
}

static uint32_t add_thread(struct process_table *process_table, int64_t tid, double start_ms)
{
    process_table->recent[(uint32_t)tid % RECENT_THREADS].thread = 0;
    process_table->holders[(uint32_t)tid % RECENT_THREADS].until = 0;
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
    return process != NONE ? process : add_process(process_table, pid, -INFINITY);
}

/* Finds or adds the thread that has the id at that time, and the moments between which it does. */
static struct recent_holder find_holder(struct process_table *process_table, int64_t tid,
                                        double time_ms)
{
    uint32_t thread = holder_of(&process_table->tids, tid, time_ms);
    uint64_t moment = moment_of(time_ms);

    if (thread == NONE)
        thread = add_thread(process_table, tid, -INFINITY);
    const struct history_entry *next = history_after(&process_table->tids, (uint64_t)tid, moment);
    return (struct recent_holder){ tid, moment, next ? next->when : UINT64_MAX, thread };
}

uint32_t process_table_thread(struct process_table *process_table, struct subject subject,
                              double time_ms)
{
    if (!is_id(subject.tid))
        return NONE;
    struct recent_holder *holder = &process_table->holders[(uint32_t)subject.tid % RECENT_THREADS];
    uint64_t moment = moment_of(time_ms);
    if (holder->tid != subject.tid || moment < holder->since || moment >= holder->until)
        *holder = find_holder(process_table, subject.tid, time_ms);

    uint32_t thread = holder->thread;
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

/* Without the kernel's thread events, another process is the only sign of a reused id. */
static uint32_t thread_in_process(struct process_table *process_table, struct subject subject,
                                  double time_ms)
{
    uint32_t thread = process_table_thread(process_table, subject, time_ms);

    if (thread == NONE || !is_id(subject.pid) ||
        pid_of_thread(process_table->trace, thread) == subject.pid)
        return thread;
    add_thread(process_table, subject.tid, time_ms);
    return process_table_thread(process_table, subject, time_ms);
}

uint32_t process_table_meet_actor(struct process_table *process_table, const struct record *record)
{
    struct subject actor = record->actor;
    uint32_t thread = thread_in_process(process_table, actor, record->event->time_ms);

    process_table->recent[(uint32_t)actor.tid % RECENT_THREADS] =
        (struct recent_thread){ actor, thread + 1 };
    return thread;
}

static void give_role(struct process_table *process_table, uint32_t thread, const char *role)
{
    struct thread_facts *facts = &process_table->threads.items[thread];
    const char **name = &process_table->trace->threads.items[thread].name;

    if (facts->role && strcmp(role, IO_WORKER_ROLE) != 0)
        return;
    if (!**name || *name == facts->role || facts->system_name)
        *name = role;
    facts->role = role;
}

static const char *text_of(struct process_table *process_table, const struct record *record,
                           struct raw_text text)
{
    return record_text(record, text, process_table->trace, &process_table->text);
}

static void name_process(struct process_table *process_table, uint32_t process, const char *path)
{
    process_table->trace->processes.items[process].name =
        trace_text(process_table->trace, program_name(path));
}

/* `image` is the program's file name where the kernel gives it, and otherwise "". */
static void set_command_line(struct process_table *process_table, uint32_t index, const char *line,
                             const char *image)
{
    struct process *process = &process_table->trace->processes.items[index];
    struct command_line split = command_line_split(line, image);
    struct buffer name = { 0 };

    if (!*line || split.program.size == 0)
        return;
    process->command_line = line;
    process->program = trace_text(process_table->trace, split.program);
    process_name_add(&name, program_name(*image ? image : process->program), split.arguments);
    process->name = trace_text(process_table->trace, buffer_bytes(&name));
    buffer_free(&name);
}

/* Returns the process that the record is about, which may be a new one; or NONE. */
static uint32_t follow_process(struct process_table *process_table, const struct record *record)
{
    struct subject subject = record->subject;
    double time_ms = record->event->time_ms;
    enum lifetime_change change = record->type->change;

    if (change == CHANGE_START && !record->process.may_be_running && subject.pid != NO_ID)
        return add_process(process_table, subject.pid, time_ms);
    uint32_t index = process_table_process(process_table, subject.pid, time_ms);
    if (index == NONE)
        return NONE;

    struct process *process = &process_table->trace->processes.items[index];
    if (change == CHANGE_START && process->end_ms <= time_ms) {
        add_thread(process_table, subject.tid, time_ms);
        return add_process(process_table, subject.pid, time_ms);
    }
    if (change == CHANGE_START)
        process->start_ms = time_ms;
    else if (change == CHANGE_END)
        process->end_ms = time_ms;
    return index;
}

static void learn_process(struct process_table *process_table, const struct record *record)
{
    uint32_t index = follow_process(process_table, record);

    if (index == NONE)
        return;
    struct process *process = &process_table->trace->processes.items[index];
    const char *image = text_of(process_table, record, record->process.image);
    const char *title = text_of(process_table, record, record->process.title);
    if (*title)
        process->name = process->command_line = process->program = title;
    if (*image && !process->name[0])
        name_process(process_table, index, image);
    if (record->kind == KIND_PROCESS_INFO || !process->command_line[0])
        set_command_line(process_table, index,
                         text_of(process_table, record, record->process.command_line),
                         path_base_name(image));
}

static void learn_thread(struct process_table *process_table, const struct record *record)
{
    const struct event *event = record->event;
    struct subject subject = record->subject;
    enum record_kind kind = record->kind;
    struct trace *trace = process_table->trace;

    if (kind == KIND_THREAD_START && subject.tid != NO_ID)
        add_thread(process_table, subject.tid, event->time_ms);
    uint32_t thread = process_table_thread(process_table, subject, event->time_ms);
    uint32_t process = process_table_process(process_table, subject.pid, event->time_ms);
    if (thread == NONE || process == NONE)
        return;
    /* The kernel's word replaces what was guessed from a header. */
    if (pid_of_thread(trace, thread) != subject.pid)
        trace->threads.items[thread].process = process;

    struct process_facts *facts = &process_table->processes.items[process];
    if (kind == KIND_THREAD_START && !facts->has_started_thread &&
        trace->processes.items[process].start_ms <= event->time_ms) {
        facts->has_started_thread = true;
        give_role(process_table, thread, "Startup Thread");
    }

    if (record->thread_name.bytes.size == 0)
        return;
    trace->threads.items[thread].name = text_of(process_table, record, record->thread_name);
    if (kind != KIND_THREAD_START && record->type->change != CHANGE_OPENING_RUNDOWN)
        give_role(process_table, thread, trace->threads.items[thread].name);
}

static void name_server_gc_thread(struct process_table *process_table, uint32_t thread,
                                  uint32_t heap)
{
    char role[64];

    snprintf(role, sizeof role, ".NET Server GC Thread(%" PRIu32 ")", heap);
    give_role(process_table, thread, intern_copy(&process_table->trace->strings, role));
}

/* Only the server collector marks the handles of several heaps in one collection. */
static void learn_gc_mark(struct process_table *process_table, const struct record *record,
                          struct process_facts *facts)
{
    uint32_t thread = record->thread, heap = record->gc_mark.heap;

    if (!record->gc_mark.marks_handles)
        return;
    if (facts->gc_marker == NONE) {
        facts->gc_marker = thread;
        facts->gc_marker_heap = heap;
    } else if (facts->gc_marker != thread && facts->gc_marker_heap != heap) {
        name_server_gc_thread(process_table, facts->gc_marker, facts->gc_marker_heap);
        name_server_gc_thread(process_table, thread, heap);
    }
}

static void learn_thread_cpu(struct process_table *process_table, const struct record *record,
                             uint32_t process)
{
    struct thread_facts *facts = &process_table->threads.items[record->thread];

    if (!record->is_whole || process == NONE)
        return;
    facts->measured_cpu_ms += record->thread_cpu.cpu_ms;
    facts->system_name = text_of(process_table, record, record->thread_cpu.name);
    if (record->actor.tid == record->actor.pid)
        process_table->processes.items[process].main_thread_name = facts->system_name;
}

static void learn_of_own_thread(struct process_table *process_table, const struct record *record)
{
    const struct event *event = record->event;
    uint32_t thread = record->thread;
    uint32_t process = process_of_thread(process_table->trace, thread);
    struct thread_facts *facts = &process_table->threads.items[thread];
    enum record_kind kind = record->kind;

    if (record->type->role)
        give_role(process_table, thread, record->type->role);
    if (event->thread_name && event->thread_name[0] &&
        !*process_table->trace->threads.items[thread].name)
        process_table->trace->threads.items[thread].name =
            trace_text(process_table->trace, bytes_of_text(event->thread_name));

    if (kind == KIND_SAMPLE || kind == KIND_THREAD_SAMPLE)
        facts->samples++;
    if (kind == KIND_SAMPLE && !record->is_bookkeeping)
        facts->cpu_samples++;
    if (kind == KIND_COLLECTION && process != NONE)
        process_table->processes.items[process].gc_marker = NONE;
    if (kind == KIND_THREAD_CPU)
        learn_thread_cpu(process_table, record, process);
    if (kind == KIND_GC_MARK && process != NONE)
        learn_gc_mark(process_table, record, &process_table->processes.items[process]);
}

void process_table_learn(struct process_table *process_table, const struct record *record)
{
    if (record->kind == KIND_PROCESS || record->kind == KIND_PROCESS_INFO) {
        learn_process(process_table, record);
    } else if (KIND_BIT(record->kind) & KIND_RANGE(KIND_THREAD_START, KIND_THREAD_NAME)) {
        learn_thread(process_table, record);
    } else if (record->kind == KIND_SWITCH) {
        uint32_t tid = record->context_switch.old_tid;
        process_table_thread(process_table, (struct subject){ tid ? NO_ID : 0, tid },
                             record->event->time_ms);
    } else if (record->thread != NONE) {
        learn_of_own_thread(process_table, record);
    }
    if (record->kind == KIND_METHOD &&
        process_of_thread(process_table->trace, record->thread) != NONE)
        process_table->processes.items[process_of_thread(process_table->trace, record->thread)]
            .is_managed = true;
}

void process_table_learn_image(struct process_table *process_table, uint32_t process, uint64_t base,
                               const char *path)
{
    struct process_facts *facts = &process_table->processes.items[process];
    const struct process *entry = &process_table->trace->processes.items[process];

    /* A 32-bit process on a 64-bit machine has the 64-bit ntdll too. */
    facts->has_images = true;
    if (base > UINT32_MAX && !text_ends_with_any_case(path, "ntdll.dll"))
        facts->has_high_image = true;
    if (!entry->name[0] && entry->pid != 0 && text_ends_with_any_case(path, ".exe"))
        name_process(process_table, process, path);
}

/* A thread that nobody named has the name of its program, which says nothing of it. */
static void take_system_name(struct process_table *process_table, struct thread *thread,
                             const struct thread_facts *facts)
{
    if (!facts->system_name || facts->role)
        return;
    const char *inherited = process_table->processes.items[thread->process].main_thread_name;
    bool is_main = thread->tid == process_table->trace->processes.items[thread->process].pid;
    bool is_named = !inherited || strcmp(facts->system_name, inherited) != 0;
    thread->name = is_main || is_named ? facts->system_name : "";
}

void process_table_publish(struct process_table *process_table, double sample_interval_ms)
{
    struct trace *trace = process_table->trace;

    for (size_t i = 0; i < trace->processes.count; i++)
        trace->processes.items[i].samples = 0;
    for (size_t i = 0; i < trace->threads.count; i++) {
        struct thread *thread = &trace->threads.items[i];
        thread->cpu_ms = (double)process_table->threads.items[i].cpu_samples * sample_interval_ms +
                         process_table->threads.items[i].measured_cpu_ms;
        take_system_name(process_table, thread, &process_table->threads.items[i]);
        if (thread->process != NONE)
            trace->processes.items[thread->process].samples +=
                process_table->threads.items[i].samples;
    }
}

void process_table_free(struct process_table *process_table)
{
    history_free(&process_table->pids);
    history_free(&process_table->tids);
    ARRAY_FREE(process_table->processes);
    ARRAY_FREE(process_table->threads);
    buffer_free(&process_table->text);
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
