#include "model/perf_walk.h"

#include "base/text.h"
#include "base/texts.h"

bool trace_is_from_perf(const struct trace *trace)
{
    return trace->has_periods;
}

static bool starts_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_starts_with(text, starts[i]))
            return true;
    return false;
}

bool frame_starts_program(const struct frame *frame)
{
    static const char *const names[] = { "main",         "_start",   "start_thread",
                                         "thread_start", "clone",    "clone3",
                                         "__clone",      "__clone3", "__GI___clone",
                                         "__GI___clone3" };
    static const char *const starts[] = { "__libc_start_", "_dl_start", "hostfxr_main" };
    return frame->kind == FRAME_CODE &&
           (texts_contain((struct texts){ names, COUNT_OF(names) }, frame->method) ||
            starts_with_any(frame->method, starts, COUNT_OF(starts)) ||
            strstr(frame->name, "!runtime.goexit"));
}

bool frame_is_in_c_runtime(const struct frame *frame)
{
    static const char *const libraries[] = { "libc.so",      "libc-2.",   "libpthread",
                                             "libstdc++.so", "libc++.so", "libgcc_s.so",
                                             "libm.so",      "ld-linux",  "ld-2.",
                                             "ld-musl" };
    return starts_with_any(frame->module, libraries, COUNT_OF(libraries));
}

static bool is_kernel(const struct frame *frame)
{
    static const char *const images[] = { "kernel.", "guest.kernel.", "vmlinux" };
    return starts_with_any(frame->module, images, COUNT_OF(images));
}

struct perf_walk perf_walk_step(struct perf_walk walk, const struct frame *frame)
{
    if (frame->kind != FRAME_CODE && frame->kind != FRAME_NATIVE)
        return walk;
    walk.frames++;
    walk.is_in_kernel |= is_kernel(frame);
    if (walk.is_in_kernel)
        return walk;
    if (walk.user_frames == 0 && frame->kind == FRAME_NATIVE &&
        strcmp(frame->module, "unknown") == 0) {
        walk.has_stray_root = true;
        return walk;
    }
    /* In a stripped C library, the functions that start a thread have no names. */
    if (walk.user_frames++ == 0)
        walk.starts_in_runtime = frame->kind == FRAME_NATIVE && frame_is_in_c_runtime(frame);
    walk.has_start |= frame_starts_program(frame);
    return walk;
}

bool perf_walk_is_broken(struct perf_walk walk)
{
    if (walk.has_start)
        return false;
    if (walk.user_frames == 0)
        return walk.frames == 1;
    return walk.user_frames == 1 || (walk.has_stray_root && !walk.starts_in_runtime);
}
