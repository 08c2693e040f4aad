/* Named stretches of time on threads, and the starts and ends that they are joined from. */
#ifndef STACKDIVE_FORMATS_CHROME_SPANS_H
#define STACKDIVE_FORMATS_CHROME_SPANS_H

#include "base/progress.h"
#include "model/source.h"

enum span_role {
    SPAN_PLAIN,
    SPAN_CROSSES, /* it may begin inside another span and end outside it, as a C header does */
    SPAN_RUNS_SCRIPT, /* it is how a browser calls JavaScript */
    SPAN_COLLECTS, /* it is a garbage collection */
};

/* Times are those of trace_time.h. */
struct trace_span {
    int64_t start, end;
    uint32_t track; /* spans nest only with those of their own track */
    uint32_t frame, detailed_frame;
    enum span_role role;
    int64_t order; /* of two with the same times, the lower is the caller */
};

/* The start or the end of a span. An end whose frame is NONE closes the innermost one. */
struct span_edge {
    struct trace_span span; /* its time is `start` */
    bool is_end;
};

struct trace_spans {
    ARRAY(struct trace_span) list;
    ARRAY(struct span_edge) edges;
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

#endif
