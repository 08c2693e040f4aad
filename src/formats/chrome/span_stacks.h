/*
 * Turns spans into stacks by what contains what. Samples of JavaScript join those stacks as in
 * Chrome's DevTools: beneath the span that called the script, and above the spans that it caused.
 */
#ifndef STACKDIVE_FORMATS_CHROME_SPAN_STACKS_H
#define STACKDIVE_FORMATS_CHROME_SPAN_STACKS_H

#include "formats/chrome/spans.h"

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
    int64_t origin; /* the time that becomes 0 ms */
};

struct span_stacks_outcome {
    size_t overlaps; /* spans that another outlasts, and that were ended where that one starts */
    bool is_too_tangled; /* the source lacks the rest, which would be out of all proportion */
};

/* Adds the self time of each stack to `source`, in ms. */
struct span_stacks_outcome span_stacks_add(struct span_stacks_request request,
                                           struct source *source);

#endif
