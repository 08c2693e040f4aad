/*
 * Named stretches of time on threads: how they are joined from starts and ends, and become stacks.
 */
#ifndef STACKDIVE_FORMATS_CHROME_SPANS_H
#define STACKDIVE_FORMATS_CHROME_SPANS_H

#include "base/progress.h"
#include "formats/stacks/packed.h"

/*
 * The times of trace events. Files give microseconds, often since 1970, which a double holds only
 * to a quarter of one. So they are kept as whole nanoseconds from the first time that is read.
 */

/* About 126 years. The sum or difference of two times within this limit cannot overflow. */
#define TRACE_TIME_LIMIT INT64_C(4000000000000000000)

/* Leaves `time` as it is when the sum would be past the limit. */
static inline bool trace_time_add(int64_t *time, int64_t duration)
{
    if (llabs(*time + duration) > TRACE_TIME_LIMIT)
        return false;
    *time += duration;
    return true;
}

enum span_role {
    SPAN_PLAIN,
    SPAN_CROSSES, /* it may begin inside another span and end outside it, as a C header does */
    SPAN_RUNS_SCRIPT, /* it is how a browser calls JavaScript */
    SPAN_COLLECTS, /* it is a garbage collection */
};

/* Past half of this many spans, orders repeat. That can only swap spans with the same times. */
enum { LAST_ORDER = (1 << 30) - 1 };

/* A file has millions of these, and they are most of what reading it needs. */
struct trace_span {
    int64_t start, end;
    uint32_t track; /* spans nest only with those of their own track */
    uint32_t frame, detailed_frame;
    uint32_t order : 30; /* of two with the same times, the lower is the caller; never 0 */
    uint32_t role : 2; /* an enum span_role */
};

/*
 * An edge is the start or the end of a span, at the time `start`, and has one of these as its
 * `end`. An end whose frame is NONE closes the innermost span.
 */
enum { EDGE_STARTS, EDGE_ENDS };

struct trace_spans {
    ARRAY(struct trace_span) list, edges;
    /* By track, indexes in the trace's threads. Without them, a track is such an index itself. */
    ARRAY(uint32_t) threads;
    const struct progress *progress; /* once cancelled, each step leaves its work unfinished */
};

/* Joins the edges, in whatever order they came, into spans. Returns how many had no partner. */
size_t spans_join_edges(struct trace_spans *spans);
/* By track, callers first. */
void spans_sort(struct trace_spans *spans);
/* The earliest start, or `limit` if that is earlier. */
int64_t spans_earliest(const struct trace_spans *spans, int64_t limit);
void spans_free(struct trace_spans *spans);

/*
 * Turns spans into stacks by what contains what. Samples of JavaScript join those stacks as in
 * Chrome's DevTools: beneath the span that called the script, and above the spans that it caused.
 */

enum script_state {
    SCRIPT_RUNS,
    SCRIPT_RESTS, /* the thread is idle or in the browser's own code */
    SCRIPT_COLLECTS, /* the stack is one frame for the collector, whatever it interrupted */
    SCRIPT_UNKNOWN, /* the profile has ended */
};

/* What a thread does from `time` until its next sample. */
struct script_sample {
    int64_t time;
    uint32_t thread, stack;
    enum script_state state;
    uint32_t order; /* settles ties */
};

struct script_samples {
    ARRAY(struct script_sample) list; /* by thread, then by time */
    const struct stacks *stacks;
};

struct span_stacks_request {
    const struct trace_spans *spans; /* sorted */
    const struct script_samples *scripts; /* may be NULL; else the tracks must be threads */
    bool detailed;
};

struct span_stacks_outcome {
    size_t overlaps; /* spans that another outlasts, and that were ended where that one starts */
    bool is_too_tangled; /* the source lacks the rest, which would be out of all proportion */
};

/* Adds the self time of each stack to the packer's source. */
struct span_stacks_outcome span_stacks_add(struct span_stacks_request request,
                                           struct packer packer);

#endif
