/*
 * perf does not say whether it reached the start of a thread, and without frame pointers it mostly
 * does not. This judges that from the frames of a stack, which stays as it was recorded.
 */
#ifndef STACKDIVE_MODEL_PERF_WALK_H
#define STACKDIVE_MODEL_PERF_WALK_H

#include "model/trace.h"

#define PERF_WALK_CURE \
    "record with perf record --call-graph dwarf, or with -g after building with -fno-omit-frame-pointer"

/* What is known of a stack from its outermost frames. A zeroed struct is the empty stack. */
struct perf_walk {
    uint32_t frames; /* of code */
    uint32_t user_frames; /* those before the kernel's, less the stray ones */
    bool has_stray_root; /* its outermost address lies in no file, as when a walk runs into data */
    bool starts_in_runtime; /* the first of `user_frames` is in a library that starts threads */
    bool has_start, is_in_kernel;
};

bool trace_is_from_perf(const struct trace *trace);
/* Returns the walk of the stack that goes on with `frame`. */
struct perf_walk perf_walk_step(struct perf_walk walk, const struct frame *frame);
/* Whether the stack surely lacks callers. One that lost only some of them looks whole. */
bool perf_walk_is_broken(struct perf_walk walk);

/* Whether nothing but a launcher or the C library ever calls this function. */
bool frame_starts_program(const struct frame *frame);
/* Whether the frame lies in the C or C++ library of a Unix system. */
bool frame_is_in_c_runtime(const struct frame *frame);

#endif
