#include "query/diff/measure.h"

#include "formats/perf/events.h"

/* Our own names for sources, and those that profilers give their sample types. */
static const struct {
    const char *name;
    enum measure_kind kind;
} known_names[] = {
    { "cpu", MEASURE_CPU_TIME },
    { "cpu-time", MEASURE_CPU_TIME },
    { "cpu_time", MEASURE_CPU_TIME },
    { "thread-time", MEASURE_THREAD_TIME },
    { "ready-thread", MEASURE_THREAD_TIME },
    { "activities", MEASURE_THREAD_TIME },
    { "wall", MEASURE_THREAD_TIME },
    { "wall-time", MEASURE_THREAD_TIME },
    { "wall_time", MEASURE_THREAD_TIME },
    { "stacks", MEASURE_UNKNOWN },
    { "details", MEASURE_UNKNOWN },
    { "spans", MEASURE_UNKNOWN },
    { "javascript", MEASURE_UNKNOWN },
    { "async", MEASURE_UNKNOWN },
    { "calls", MEASURE_UNKNOWN },
    { "sample", MEASURE_UNKNOWN },
    { "samples", MEASURE_UNKNOWN },
    { "time", MEASURE_UNKNOWN },
    { "before", MEASURE_UNKNOWN },
    { "after", MEASURE_UNKNOWN },
};

static struct measure measure_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(known_names); i++) {
        if (strcmp(name, known_names[i].name) == 0)
            return (struct measure){ .kind = known_names[i].kind };
    }
    struct perf_event event = perf_event_named(bytes_of_text(name));
    bool has_user = bytes_contain(event.modifiers, "u");
    bool has_kernel = bytes_contain(event.modifiers, "k");
    return (struct measure){
        .kind = perf_event_is_clock(event) ? MEASURE_CPU_TIME : MEASURE_EVENT,
        .event = event.counted,
        .lacks_user_mode = has_kernel && !has_user,
        .lacks_kernel_mode = has_user && !has_kernel,
    };
}

/* Saved thread time ends each stack in a frame for its kind of time. */
static bool has_time_off_the_cpu(const struct frames *frames)
{
    for (uint32_t id = 0; id < frames_count(frames); id++) {
        if (frames_kind(frames, id) == FRAME_TIME_KIND &&
            frames_marker(frames, id) != MARKER_CPU_TIME)
            return true;
    }
    return false;
}

struct measure measure_of(const struct trace *trace, const char *name)
{
    const struct source *source = trace_find_source(trace, name);
    struct measure measure = measure_named(source && source->saved_as ? source->saved_as : name);
    if (measure.kind == MEASURE_EVENT && trace->has_loose_names)
        measure = (struct measure){ 0 };
    if (measure.kind == MEASURE_UNKNOWN && source &&
        (has_time_off_the_cpu(&trace->frames) ||
         (trace->has_spans && strcmp(source->unit, "ms") == 0)))
        return (struct measure){ .kind = MEASURE_THREAD_TIME, .is_inferred = true };
    return measure;
}

static bool may_be_the_waits_of(struct measure inferred, struct measure named)
{
    return inferred.is_inferred && bytes_are(named.event, "contention");
}

bool measures_agree(struct measure a, struct measure b)
{
    if (a.kind == MEASURE_UNKNOWN || b.kind == MEASURE_UNKNOWN || may_be_the_waits_of(a, b) ||
        may_be_the_waits_of(b, a))
        return true;
    return a.kind == b.kind && a.lacks_user_mode == b.lacks_user_mode &&
           (a.kind != MEASURE_EVENT || bytes_equal(a.event, b.event));
}

const char *measure_text(struct arena *arena, struct measure measure)
{
    const char *what = measure.kind == MEASURE_CPU_TIME      ? "CPU time"
                       : measure.kind == MEASURE_THREAD_TIME ? "thread time"
                       : measure.kind == MEASURE_EVENT       ? arena_copy(arena, measure.event)
                                                             : "";
    return arena_format(arena, "%s%s", what, measure.lacks_user_mode ? " in the kernel" : "");
}
