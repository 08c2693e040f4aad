#include "analysis/resolver.h"

#include "base/text.h"

#include <math.h>

/* The last answer for an address; most addresses occur in one process and one role. */
struct known_address {
    double valid_until_ms;
    uint32_t process, frame;
    bool is_kernel, is_return_address;
};

/* The last answer for a raw stack, which spares most samples a look-up in the memo. */
struct known_raw_stack {
    double valid_until_ms;
    uint32_t thread;
    uint32_t stack; /* 1 + the stack, or 0 */
};

struct memo_entry *memo_entry(struct memo *memo, uint32_t base, uint32_t raw_stack)
{
    uint32_t fresh = (uint32_t)memo->entries.count;
    uint32_t index = map_get_or_put(&memo->index, key_of_pair(base, raw_stack), fresh);

    if (index == fresh)
        ARRAY_PUSH(memo->entries, (struct memo_entry){ -INFINITY, NONE });
    return &memo->entries.items[index];
}

void memo_free(struct memo *memo)
{
    map_free(&memo->index);
    ARRAY_FREE(memo->entries);
}

uint32_t resolver_process(struct resolver *resolver, uint32_t process)
{
    size_t slot = process == NONE ? 0 : (size_t)process + 1;

    ARRAY_EXTEND(resolver->process_stacks, slot + 1);
    if (!resolver->process_stacks.items[slot]) {
        uint32_t frame = process_table_process_frame(&resolver->recording->process_table, process);
        resolver->process_stacks.items[slot] = 1 + stacks_push(resolver->stacks, NONE, frame);
    }
    return resolver->process_stacks.items[slot] - 1;
}

uint32_t resolver_thread(struct resolver *resolver, uint32_t thread)
{
    if (thread == NONE)
        return resolver_process(resolver, NONE);
    ARRAY_EXTEND(resolver->thread_stacks, (size_t)thread + 1);
    if (!resolver->thread_stacks.items[thread]) {
        const struct recording *recording = resolver->recording;
        uint32_t process = resolver_process(resolver, process_of_thread(recording->trace, thread));
        uint32_t frame = process_table_thread_frame(&recording->process_table, thread);
        resolver->thread_stacks.items[thread] = 1 + stacks_push(resolver->stacks, process, frame);
    }
    return resolver->thread_stacks.items[thread] - 1;
}

uint32_t resolver_marker(struct resolver *resolver, uint32_t stack, enum marker marker)
{
    return stacks_push(resolver->stacks, stack,
                       frames_add_marker(&resolver->recording->trace->frames, marker));
}

static void learn_address(struct resolver *resolver, struct known_address *known,
                          struct place place)
{
    known->valid_until_ms = INFINITY;
    known->process = place.process;
    known->is_return_address = place.is_return_address;
    known->frame = code_frame(&resolver->recording->code, place, &known->valid_until_ms);
    if (!resolver->met_unknown_code)
        resolver->met_unknown_code =
            frames_kind(&resolver->recording->trace->frames, known->frame) == FRAME_NATIVE;
}

static void meet_new_addresses(struct resolver *resolver)
{
    const struct raw_stacks *raw_stacks = resolver->raw_stacks;
    unsigned pointer_size = resolver->recording->events->pointer_size;

    ARRAY_RESERVE(resolver->addresses, raw_stacks->addresses.count);
    for (size_t id = resolver->addresses.count; id < raw_stacks->addresses.count; id++)
        ARRAY_PUSH(resolver->addresses,
                   (struct known_address){ .valid_until_ms = -INFINITY,
                                           .is_kernel = is_kernel_address(
                                               raw_stacks->addresses.items[id], pointer_size) });
}

/* Fills in the addresses of the steps, and starts to fetch what is known of them. */
static size_t list_addresses(struct resolver *resolver, uint32_t raw_stack)
{
    struct raw_stack_half halves[2];

    raw_stacks_halves(resolver->raw_stacks, raw_stacks_settle(resolver->raw_stacks, raw_stack),
                      halves);
    size_t count = (size_t)halves[0].count + halves[1].count, step = count;
    ARRAY_EXTEND(resolver->steps, count);
    for (size_t half = 0; half < COUNT_OF(halves); half++) {
        for (size_t i = 0; i < halves[half].count; i++) {
            resolver->steps.items[--step].address = halves[half].items[i];
            __builtin_prefetch(&resolver->addresses.items[halves[half].items[i]]);
        }
    }
    return count;
}

struct resolved_path resolver_path(struct resolver *resolver, const struct note *note)
{
    uint32_t process = process_of_thread(resolver->recording->trace, note->thread);
    double time_ms = note->time_ms, valid_until_ms = INFINITY;
    bool callee_is_kernel = false;

    meet_new_addresses(resolver);
    size_t count = list_addresses(resolver, note->raw_stack);
    for (size_t i = count; i-- > 0;) {
        struct resolved_frame *step = &resolver->steps.items[i];
        struct known_address *known = &resolver->addresses.items[step->address];

        /* The first user frame above the kernel's may have been interrupted, not have called. */
        bool is_return_address = i + 1 < count && known->is_kernel == callee_is_kernel;
        callee_is_kernel = known->is_kernel;

        if (known->valid_until_ms < time_ms || known->process != process ||
            known->is_return_address != is_return_address)
            learn_address(resolver, known,
                          (struct place){ process,
                                          resolver->raw_stacks->addresses.items[step->address],
                                          time_ms, is_return_address });
        valid_until_ms = MIN(valid_until_ms, known->valid_until_ms);
        step->frame = known->frame;
    }
    return (struct resolved_path){ resolver->steps.items, count, valid_until_ms };
}

/* The C library's start-up code may have a frame or two of the program below it. */
enum { FRAMES_TO_THE_LIBRARY = 3 };

static bool starts_in_own_program(const struct process *process, const struct frame *root)
{
    return process && root->module[0] && compare_any_case(root->module, process->name) == 0;
}

static bool reaches_on_windows(const struct process *process, const struct frame *root,
                               bool strictly)
{
    bool is_kernel = process && (process->pid == 0 || process->pid == 4);

    if (compare_any_case(root->module, "ntdll") == 0)
        return true;
    return !strictly && (starts_in_own_program(process, root) ||
                         (is_kernel && compare_any_case(root->module, "ntoskrnl") == 0));
}

/* These are the first functions of programs, of goroutines and of the kernel's own threads. */
static bool is_linux_entry(const struct frame *root)
{
    static const char *const names[] = {
        "_start",        "runtime.goexit",    "runtime.mstart",       "runtime.rt0_go",
        "ret_from_fork", "common_startup_64", "secondary_startup_64", "__secondary_switched",
    };
    const char *mark = strchr(root->name, '!');

    for (size_t i = 0; mark && i < COUNT_OF(names); i++)
        if (text_starts_with(mark + 1, names[i]))
            return true;
    return compare_any_case(root->method, "main") == 0;
}

/* Such as __libc_start_main, start_thread, __clone3 and the loader's _dl_start. */
static bool is_library_entry(const struct frame *frame)
{
    return is_c_library(frame->module) &&
           (strstr(frame->method, "start") || strstr(frame->method, "clone"));
}

static bool reaches_on_linux(const struct frames *frames, struct resolved_path path)
{
    struct frame root = frames_get(frames, path.steps[0].frame);

    for (size_t i = 0; i < MIN(path.count, FRAMES_TO_THE_LIBRARY); i++) {
        struct frame frame = frames_get(frames, path.steps[i].frame);
        if (is_library_entry(&frame))
            return true;
    }
    /* A stripped C library has no name for the code that starts a thread. */
    return is_linux_entry(&root) ||
           (root.kind == FRAME_NATIVE && is_c_library(root.module) && path.count > 1);
}

static bool reaches_entry_point(const struct recording *recording, uint32_t process,
                                struct resolved_path path, bool strictly)
{
    const struct trace *trace = recording->trace;
    const struct process *owner = process == NONE ? NULL : &trace->processes.items[process];
    struct frame root = frames_get(&trace->frames, path.steps[0].frame);

    if (recording->format->is_of_windows || compare_any_case(root.module, "ntdll") == 0)
        return reaches_on_windows(owner, &root, strictly);
    if (reaches_on_linux(&trace->frames, path))
        return true;
    /* A static program brings its own entry points, and the idle process has the kernel's. */
    return !strictly && owner &&
           (owner->pid == 0 || (!recording->process_table.processes.items[process].has_c_library &&
                                starts_in_own_program(owner, &root)));
}

bool resolver_is_broken(const struct resolver *resolver, uint32_t thread, struct resolved_path path,
                        bool strictly)
{
    const struct recording *recording = resolver->recording;

    /* The runtime's own stacks hold managed frames only, so none has an entry point. */
    if (path.count == 0 ||
        !(recording->format->has_native_stacks || event_stats_has(&recording->stats, KIND_MAPPING)))
        return false;
    return !reaches_entry_point(recording, process_of_thread(recording->trace, thread), path,
                                strictly);
}

static struct memo_entry build_stack(struct resolver *resolver, const struct note *note)
{
    uint32_t stack = resolver_thread(resolver, note->thread);
    struct resolved_path path = resolver_path(resolver, note);

    if (resolver_is_broken(resolver, note->thread, path, false))
        stack = resolver_marker(resolver, stack, MARKER_BROKEN);
    for (size_t i = 0; i < path.count; i++)
        stack = stacks_push(resolver->stacks, stack, path.steps[i].frame);
    return (struct memo_entry){ path.valid_until_ms, stack };
}

uint32_t resolver_stack(struct resolver *resolver, const struct note *note)
{
    if (note->raw_stack == NONE)
        return resolver_thread(resolver, note->thread);
    ARRAY_EXTEND(resolver->known_raw_stacks, (size_t)note->raw_stack + 1);

    struct known_raw_stack *known = &resolver->known_raw_stacks.items[note->raw_stack];
    if (known->stack && known->thread == note->thread && known->valid_until_ms >= note->time_ms)
        return known->stack - 1;

    struct memo_entry *entry = memo_entry(&resolver->memo, note->thread,
                                          raw_stacks_settle(resolver->raw_stacks, note->raw_stack));
    if (entry->valid_until_ms < note->time_ms)
        *entry = build_stack(resolver, note);
    *known = (struct known_raw_stack){ entry->valid_until_ms, note->thread, entry->stack + 1 };
    return entry->stack;
}

void resolver_prefetch(const struct resolver *resolver, const struct note *note)
{
    if (note->raw_stack < resolver->known_raw_stacks.count)
        __builtin_prefetch(&resolver->known_raw_stacks.items[note->raw_stack]);
}

void resolver_free(struct resolver *resolver)
{
    ARRAY_FREE(resolver->addresses);
    ARRAY_FREE(resolver->known_raw_stacks);
    ARRAY_FREE(resolver->process_stacks);
    ARRAY_FREE(resolver->thread_stacks);
    ARRAY_FREE(resolver->steps);
    memo_free(&resolver->memo);
}
