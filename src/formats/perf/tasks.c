#include "formats/perf/tasks.h"

#include <inttypes.h>

/* The kernel keeps this much of a name. */
enum { LONGEST_NAME = 15 };

struct perf_task {
    int64_t pid, tid;
    const char *name;
    bool is_program; /* the name is that of an executable */
    bool is_renamed; /* a record says that it took this name without an exec */
    uint64_t samples, samples_of_name; /* the second over all threads of its pid */
    uint32_t process, thread; /* indexes in the lists of `struct owners` */
    uint32_t process_frame, thread_frame;
};

/* For each process and each thread, the task that gives it its name. */
struct owners {
    ARRAY(const struct perf_task *) processes, threads;
    struct map process_of_pid; /* its latest */
    struct map thread_of_ids; /* by (process, tid) */
};

static uint32_t add_task(struct perf_tasks *tasks, struct trace *trace, int64_t pid, int64_t tid,
                         struct bytes name)
{
    const int64_t ids[] = { pid, tid };
    buffer_truncate(&tasks->scratch, 0);
    buffer_add(&tasks->scratch, ids, sizeof ids);
    buffer_add(&tasks->scratch, name.data, name.size);
    uint32_t id = intern_add(&tasks->keys, buffer_bytes(&tasks->scratch));
    if (id == tasks->list.count)
        ARRAY_PUSH(tasks->list,
                   (struct perf_task){ .pid = pid, .tid = tid, .name = trace_text(trace, name) });
    return id;
}

uint32_t perf_tasks_add_sample(struct perf_tasks *tasks, struct trace *trace,
                               const struct perf_header *header)
{
    uint32_t named =
        header->has_both_ids ? NONE : map_get(&tasks->named_in_records, (uint64_t)header->tid);
    int64_t pid = named == NONE ? header->pid : tasks->list.items[named].pid;
    uint32_t id = add_task(tasks, trace, pid, header->tid, header->command);
    tasks->list.items[id].samples++;
    return id;
}

void perf_tasks_add_naming(struct perf_tasks *tasks, struct trace *trace,
                           const struct perf_naming *naming)
{
    uint32_t id = add_task(tasks, trace, naming->pid, naming->tid, naming->name);
    tasks->list.items[id].is_program |= naming->is_exec;
    tasks->list.items[id].is_renamed |= naming->is_renaming;
    map_put(&tasks->named_in_records, (uint64_t)naming->tid, id);
}

/* Most text does not say when a program started, but its frames name the executables. */
static void mark_programs(struct perf_tasks *tasks, const struct frames *frames)
{
    struct intern modules = { 0 };
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        const char *module = frames_get(frames, id).module;
        intern_add(&modules, bytes_of(module, strnlen(module, LONGEST_NAME)));
    }
    for (size_t i = 0; i < tasks->list.count; i++) {
        struct perf_task *task = &tasks->list.items[i];
        task->is_program |= intern_find(&modules, bytes_of_text(task->name)) != NONE;
    }
    intern_free(&modules);
}

static void count_samples_of_names(struct perf_tasks *tasks)
{
    struct intern names = { 0 };
    struct map first_of_name = { 0 }; /* by (pid, name) */
    uint32_t *first = allocate(tasks->list.count, sizeof *first);
    struct perf_task *list = tasks->list.items;
    for (uint32_t i = 0; i < tasks->list.count; i++) {
        uint32_t name = intern_add(&names, bytes_of_text(list[i].name));
        first[i] = map_get_or_put(&first_of_name, key_of_pair((uint32_t)list[i].pid, name), i);
        list[first[i]].samples_of_name += list[i].samples;
    }
    for (size_t i = 0; i < tasks->list.count; i++)
        list[i].samples_of_name = list[first[i]].samples_of_name;
    free(first);
    map_free(&first_of_name);
    intern_free(&names);
}

static bool is_main_thread(const struct perf_task *task)
{
    return task->pid == task->tid;
}

/* The main thread names a process before any other, and a program's name before one made up. */
static bool names_process_better(const struct perf_task *later, const struct perf_task *earlier)
{
    if (is_main_thread(later) != is_main_thread(earlier))
        return is_main_thread(later);
    if (later->is_program != earlier->is_program)
        return later->is_program;
    return is_main_thread(later) || later->samples_of_name > earlier->samples_of_name;
}

/*
 * After an exec, or when a pid is used again, the main thread has a new name and is another
 * program. It was only renamed if a record says so, or if just one of the two names is an
 * executable's.
 */
static bool is_another_program(const struct perf_task *later, const struct perf_task *earlier)
{
    /* perf prints the pids 0 and -1 for the idle task and for all that it cannot see. */
    if (later->pid <= 0)
        return true;
    return is_main_thread(later) && is_main_thread(earlier) && !later->is_renamed &&
           later->is_program == earlier->is_program;
}

static void assign_owners(struct owners *owners, struct perf_task *task)
{
    task->process = map_get(&owners->process_of_pid, (uint64_t)task->pid);
    if (task->process == NONE || is_another_program(task, owners->processes.items[task->process])) {
        task->process = (uint32_t)owners->processes.count;
        map_put(&owners->process_of_pid, (uint64_t)task->pid, task->process);
        ARRAY_PUSH(owners->processes, task);
    } else if (names_process_better(task, owners->processes.items[task->process])) {
        owners->processes.items[task->process] = task;
    }

    /* A thread starts under its parent's name, so its last name is its own. */
    uint64_t key = key_of_pair(task->process, (uint32_t)task->tid);
    task->thread = map_get_or_put(&owners->thread_of_ids, key, (uint32_t)owners->threads.count);
    ARRAY_EXTEND(owners->threads, (size_t)task->thread + 1);
    owners->threads.items[task->thread] = task;
}

static void add_owner_frames(struct perf_task *task, const struct owners *owners,
                             struct frames *frames, struct buffer *text)
{
    const char *process = owners->processes.items[task->process]->name;
    const char *thread = owners->threads.items[task->thread]->name;
    buffer_truncate(text, 0);
    buffer_format(text, "Process %s (%" PRId64 ")", process, task->pid);
    task->process_frame = frames_add(
        frames, &(struct frame){ FRAME_PROCESS, text->data, .method = process, .id = task->pid });

    buffer_truncate(text, 0);
    buffer_format(text, "Thread (%" PRId64 ")", task->tid);
    if (*thread && strcmp(thread, process) != 0)
        buffer_format(text, " (%s)", thread);
    task->thread_frame = frames_add(
        frames, &(struct frame){ FRAME_THREAD, text->data, .method = thread, .id = task->tid });
}

static void replace_roots(const struct perf_tasks *tasks, struct source *source)
{
    struct stacks old = source->stacks, *stacks = &source->stacks;
    stacks_seal(&old);
    *stacks = (struct stacks){ 0 };
    uint32_t *moved = allocate(stacks_count(&old), sizeof *moved);
    for (uint32_t id = 0; id < stacks_count(&old); id++) {
        struct stack stack = stacks_get(&old, id);
        if (stack.caller == NONE) {
            const struct perf_task *task = &tasks->list.items[stack.frame];
            uint32_t process = stacks_push(stacks, NONE, task->process_frame);
            moved[id] = stacks_push(stacks, process, task->thread_frame);
        } else {
            moved[id] = stacks_push(stacks, moved[stack.caller], stack.frame);
        }
    }
    for (size_t i = 0; i < source->samples.count; i++)
        source->samples.items[i].stack = moved[source->samples.items[i].stack];
    free(moved);
    stacks_free(&old);
}

void perf_tasks_finish(struct perf_tasks *tasks, struct trace *trace)
{
    struct owners owners = { 0 };
    mark_programs(tasks, &trace->frames);
    count_samples_of_names(tasks);
    for (size_t i = 0; i < tasks->list.count; i++)
        assign_owners(&owners, &tasks->list.items[i]);
    for (size_t i = 0; i < tasks->list.count; i++) {
        if (tasks->list.items[i].samples > 0)
            add_owner_frames(&tasks->list.items[i], &owners, &trace->frames, &tasks->scratch);
    }
    for (size_t i = 0; i < trace->sources.count; i++)
        replace_roots(tasks, trace->sources.items[i]);

    ARRAY_FREE(owners.processes);
    ARRAY_FREE(owners.threads);
    map_free(&owners.process_of_pid);
    map_free(&owners.thread_of_ids);
    intern_free(&tasks->keys);
    ARRAY_FREE(tasks->list);
    map_free(&tasks->named_in_records);
    buffer_free(&tasks->scratch);
}
