/* The events that start, end and name processes and threads. */
#include "analysis/process_table.h"

#include "base/cursor.h"
#include "base/text.h"
#include "model/command_line.h"

#include <inttypes.h>
#include <stdio.h>

static void give_role(struct process_table *process_table, uint32_t thread, const char *role)
{
    struct thread_facts *facts = &process_table->threads.items[thread];
    const char **name = &process_table->trace->threads.items[thread].name;

    if (facts->role && strcmp(role, IO_WORKER_ROLE) != 0)
        return;
    if (!**name || *name == facts->role)
        *name = role;
    facts->role = role;
}

static void name_process(struct process_table *process_table, uint32_t process, struct bytes image)
{
    const char *path = trace_text(process_table->trace, image);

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

    if (split.program.size == 0)
        return;
    process->command_line = line;
    process->program = trace_text(process_table->trace, split.program);
    process_name_add(&name, program_name(*image ? image : process->program), split.arguments);
    process->name = trace_text(process_table->trace, buffer_bytes(&name));
    buffer_free(&name);
}

static void skip_user(struct cursor *c, size_t pointer_size)
{
    size_t start = c->position;

    if (cursor_u32(c) == 0)
        return;
    cursor_seek(c, start + 2 * pointer_size + 1);
    cursor_skip(c, 6 + 4 * (size_t)cursor_u8(c));
}

static void learn_process(struct process_table *process_table, const struct event *event)
{
    struct cursor c = cursor_over(event->payload);
    enum change change = change_of(event->type);
    uint8_t version = event->type->version;
    int64_t pid = subject_of(event, KIND_PROCESS).pid;

    if (pid == NO_ID)
        return;
    uint32_t index = change == CHANGE_START
                         ? process_table_add_process(process_table, pid, event->time_ms)
                         : process_table_process(process_table, pid, event->time_ms);
    if (index == NONE)
        return;
    struct process *process = &process_table->trace->processes.items[index];
    if (change == CHANGE_END)
        process->end_ms = event->time_ms;

    cursor_skip(&c, event->pointer_size + 16U);
    cursor_skip(&c, (version >= 3 ? event->pointer_size : 0U) + (version >= 4 ? 4U : 0U));
    skip_user(&c, event->pointer_size);
    struct bytes image = cursor_text8(&c), command_line = cursor_text16(&c);
    if (image.size > 0 && !process->name[0])
        name_process(process_table, index, image);
    if (command_line.size > 0 && !process->command_line[0])
        set_command_line(process_table, index, trace_wide_text(process_table->trace, command_line),
                         path_base_name(trace_text(process_table->trace, image)));
}

static void learn_process_info(struct process_table *process_table, const struct event *event)
{
    struct cursor c = cursor_over(event->payload);
    uint32_t process = process_table_process(process_table, event->pid, event->time_ms);

    if (process != NONE)
        set_command_line(process_table, process,
                         trace_wide_text(process_table->trace, cursor_text16(&c)), "");
}

/* The kernel's name for a process is no command line: "Web Content", "kworker/0:1". */
static void set_linux_name(struct process_table *process_table, uint32_t index, const char *name)
{
    struct process *process = &process_table->trace->processes.items[index];

    if (*name)
        process->name = process->command_line = process->program = name;
}

static void learn_universal_process(struct process_table *process_table, const struct event *event)
{
    enum { EXISTING, CREATE, EXIT };
    struct cursor c = cursor_over(event->payload);
    uint32_t index = process_table_process(process_table, event->pid, event->time_ms);

    if (index == NONE)
        return;
    struct process *process = &process_table->trace->processes.items[index];
    if (event->type->id == EXIT) {
        process->end_ms = event->time_ms;
        return;
    }
    if (event->type->id == CREATE && process->end_ms <= event->time_ms) {
        index = process_table_add_process(process_table, event->pid, event->time_ms);
        process_table_add_thread(process_table, event->tid, event->time_ms);
    } else if (event->type->id == CREATE) {
        process->start_ms = event->time_ms;
    }
    (void)cursor_varint(&c);
    set_linux_name(process_table, index,
                   trace_text(process_table->trace, cursor_take(&c, cursor_u16(&c))));
}

static void learn_thread(struct process_table *process_table, const struct event *event,
                         enum event_kind kind)
{
    struct subject subject = subject_of(event, kind);
    struct cursor c = cursor_over(event->payload);
    struct trace *trace = process_table->trace;

    if (kind == KIND_THREAD_START && subject.tid != NO_ID)
        process_table_add_thread(process_table, subject.tid, event->time_ms);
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

    cursor_skip(&c, kind == KIND_THREAD_NAME ? 8 : 16 + 7 * (size_t)event->pointer_size);
    struct bytes name = cursor_text16(&c);
    if (name.size == 0)
        return;
    trace->threads.items[thread].name = trace_wide_text(trace, name);
    if (kind != KIND_THREAD_START && change_of(event->type) != CHANGE_OPENING_RUNDOWN)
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
static void learn_gc_mark(struct process_table *process_table, const struct event *event,
                          uint32_t thread, struct process_facts *facts)
{
    enum { HANDLES = 2 };
    struct cursor c = cursor_over(event->payload);
    uint32_t heap = cursor_u32(&c);

    cursor_skip(&c, 2);
    if (event->type->provider == PROVIDER_CLR && cursor_u32(&c) != HANDLES)
        return;
    if (facts->gc_marker == NONE) {
        facts->gc_marker = thread;
        facts->gc_marker_heap = heap;
    } else if (facts->gc_marker != thread && facts->gc_marker_heap != heap) {
        name_server_gc_thread(process_table, facts->gc_marker, facts->gc_marker_heap);
        name_server_gc_thread(process_table, thread, heap);
    }
}

static void learn_of_own_thread(struct process_table *process_table, const struct event *event,
                                const struct traits *traits, uint32_t thread)
{
    uint32_t process = process_of_thread(process_table->trace, thread);
    struct thread_facts *facts = &process_table->threads.items[thread];
    enum event_kind kind = traits->kind;

    if (traits->role)
        give_role(process_table, thread, traits->role);
    if (event->thread_name && event->thread_name[0] &&
        !*process_table->trace->threads.items[thread].name)
        process_table->trace->threads.items[thread].name =
            trace_text(process_table->trace, bytes_of_text(event->thread_name));

    if (kind == KIND_SAMPLE || kind == KIND_UNIVERSAL_CPU || kind == KIND_THREAD_SAMPLE)
        facts->samples++;
    if (kind == KIND_UNIVERSAL_CPU || (kind == KIND_SAMPLE && !sample_is_idle(event)))
        facts->cpu_samples++;
    if (kind == KIND_GC_START && process != NONE)
        process_table->processes.items[process].gc_marker = NONE;
    if (kind == KIND_GC_MARK && process != NONE)
        learn_gc_mark(process_table, event, thread, &process_table->processes.items[process]);
}

void process_table_learn(struct process_table *process_table, const struct event *event,
                         const struct traits *traits, uint32_t thread)
{
    switch (traits->kind) {
    case KIND_PROCESS:
        learn_process(process_table, event);
        break;
    case KIND_PROCESS_INFO:
        learn_process_info(process_table, event);
        break;
    case KIND_UNIVERSAL_PROCESS:
        learn_universal_process(process_table, event);
        break;
    case KIND_THREAD_START:
    case KIND_THREAD_END:
    case KIND_THREAD_RUNDOWN:
    case KIND_THREAD_NAME:
        learn_thread(process_table, event, traits->kind);
        break;
    case KIND_SWITCH: {
        struct cursor c = cursor_over(event->payload);
        cursor_skip(&c, 4);
        uint32_t old_tid = cursor_u32(&c);
        process_table_thread(process_table, (struct subject){ old_tid ? NO_ID : 0, old_tid },
                             event->time_ms);
        break;
    }
    default:
        if (thread != NONE)
            learn_of_own_thread(process_table, event, traits, thread);
    }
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
        name_process(process_table, process, bytes_of_text(path));
}
