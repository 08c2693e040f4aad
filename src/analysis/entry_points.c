#include "analysis/entry_points.h"

#include "base/text.h"

#include <strings.h>

/* The C library's start-up code may have a frame or two of the program below it. */
enum { FRAMES_TO_THE_LIBRARY = 3 };

static bool starts_in_own_program(const struct process *process, const struct frame *root)
{
    return process && root->module[0] && strcasecmp(root->module, process->name) == 0;
}

static bool reaches_on_windows(const struct process *process, const struct frame *root,
                               bool strictly)
{
    bool is_kernel = process && (process->pid == 0 || process->pid == 4);

    if (strcasecmp(root->module, "ntdll") == 0)
        return true;
    return !strictly && (starts_in_own_program(process, root) ||
                         (is_kernel && strcasecmp(root->module, "ntoskrnl") == 0));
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
    return strcasecmp(root->method, "main") == 0;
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

bool reaches_entry_point(const struct recording *recording, uint32_t process,
                         struct resolved_path path, bool strictly)
{
    const struct trace *trace = recording->trace;
    const struct process *owner = process == NONE ? NULL : &trace->processes.items[process];
    struct frame root = frames_get(&trace->frames, path.steps[0].frame);

    if (recording->events->is_etl || strcasecmp(root.module, "ntdll") == 0)
        return reaches_on_windows(owner, &root, strictly);
    if (reaches_on_linux(&trace->frames, path))
        return true;
    /* A static program brings its own entry points, and the idle process has the kernel's. */
    return !strictly && owner &&
           (owner->pid == 0 || (!recording->process_table.processes.items[process].has_c_library &&
                                starts_in_own_program(owner, &root)));
}
