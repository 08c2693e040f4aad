/* One way of looking at a sampled trace: weighted stacks, such as its CPU samples or its waits. */
#ifndef STACKDIVE_MODEL_SOURCE_H
#define STACKDIVE_MODEL_SOURCE_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/stacks.h"

struct sample {
    double time_ms; /* when it starts; 0 in a source without times */
    double weight; /* in the source's unit */
    uint32_t stack; /* NONE: no frames, so the weight is ROOT's own */
    uint32_t thread; /* index in the trace's threads, or NONE */
};

/*
 * Once it is computed, only the order of its stacks and samples may change. Frame ids are those of
 * the trace.
 */
struct source {
    char *name; /* "cpu" */
    char *unit; /* "ms", "samples", "count", "bytes", or a file's own */
    const char
        *saved_as; /* the trace's text: what the file calls a source named "stacks", or NULL */
    bool has_times;
    bool is_time_metric; /* a sample covers [time, time + weight] and is clipped to a time range */
    bool is_arranged; /* the stacks are in pre-order, and the samples sorted by stack */
    bool is_variant; /* it only shows the records of another source in another way */
    struct stacks stacks;
    ARRAY(struct sample) samples; /* in no particular order */
    /*
     * This holds each sample's set of the trace's labels, or is empty. Samples with labels never
     * move.
     */
    ARRAY(uint32_t) label_sets;
    /* A reader may leave the samples of a variant packed; document_source() then unpacks them. */
    struct buffer packed;
    size_t packed_count;
    struct warnings warnings; /* what a reader of this source in particular must know */
    /* What the last query left for the next. It is opaque here, and goes with the source. */
    struct query_memo *memo;
    void (*free_memo)(struct query_memo *memo);
};

struct source *source_new(const char *name, const char *unit);
void source_free(struct source *source);

#endif
