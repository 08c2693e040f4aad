/* The frames of `perf script` text as frames of a trace, and why some have no name. */
#ifndef STACKDIVE_FORMATS_PERF_FRAMES_H
#define STACKDIVE_FORMATS_PERF_FRAMES_H

#include "base/buffer.h"
#include "formats/perf/lines.h"
#include "model/trace.h"

/* Each kind of code has its own cure when perf cannot name it. */
enum perf_code { PERF_CODE_NATIVE, PERF_CODE_JITTED, PERF_CODE_PRECOMPILED, PERF_CODE_COUNT };

/* A zeroed struct is ready. */
struct perf_frames {
    struct intern texts; /* a file and a symbol */
    ARRAY(uint32_t) frame_of_text;
    ARRAY(uint8_t) traits; /* by frame id */
    struct buffer scratch;
    bool has_dotnet;
    uint64_t samples, unnamed_samples[PERF_CODE_COUNT];
};

uint32_t perf_frames_get(struct perf_frames *frames, struct trace *trace, struct perf_frame frame);
/* Counts a sample, whose frames came from perf_frames_get(). */
void perf_frames_count_sample(struct perf_frames *frames, const uint32_t *leaf_first, size_t count);
/* Says how to name each kind of code that many of the counted samples lack names for. */
void perf_frames_warn(const struct perf_frames *frames, const char *label,
                      struct warnings *warnings);
void perf_frames_free(struct perf_frames *frames);

/* Appends PerfView's long name for the frame, "directory/module!symbol". */
void perf_add_frame_name(struct buffer *out, struct perf_frame frame);

#endif
