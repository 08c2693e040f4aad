/* Named stretches of time on threads, nested into stacks by what contains what. */
#ifndef STACKDIVE_FORMATS_STACKS_SPANS_H
#define STACKDIVE_FORMATS_STACKS_SPANS_H

#include "base/progress.h"
#include "model/source.h"

/* Times are in microseconds. */
struct span {
    double start, end;
    uint32_t thread; /* index in the trace's threads */
    uint32_t frame, detailed_frame;
    int64_t order; /* of two with the same times, the lower is the caller */
};

/* The start or the end of a span. An end whose frame is NONE closes the innermost one. */
struct span_edge {
    struct span span; /* its time is `start` */
    bool is_end;
};

struct spans {
    ARRAY(struct span) list;
    ARRAY(struct span_edge) edges;
    const struct progress *progress; /* once cancelled, each step leaves its work unfinished */
};

/* Joins the edges, in whatever order they came, into spans. Returns how many had no partner. */
size_t spans_join_edges(struct spans *spans);
/* By thread, callers first. */
void spans_sort(struct spans *spans);
/*
 * Adds the self time of sorted spans to `source`, in ms from the earliest. A span that another
 * outlasts ends where that one starts; returns how many did.
 */
size_t spans_nest(const struct spans *spans, bool detailed, struct source *source);
void spans_free(struct spans *spans);

#endif
