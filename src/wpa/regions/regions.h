/*
 * Regions of interest: the spans of time that WPA's definitions, or the built-in ones, find among
 * the events. A `struct regions` never changes once it is made, so any thread may read it.
 */
#ifndef STACKDIVE_WPA_REGIONS_REGIONS_H
#define STACKDIVE_WPA_REGIONS_REGIONS_H

#include "base/progress.h"
#include "base/texts.h"
#include "model/trace.h"

struct span {
    double start_ms, stop_ms;
};

static inline double span_length(struct span span)
{
    return span.stop_ms - span.start_ms;
}

/* In time order, and not overlapping. */
struct spans {
    const struct span *items;
    size_t count;
};

struct region_instance {
    struct span span;
    int64_t pid, tid, stop_tid; /* `pid` and `tid` are the start's; NO_ID when unknown */
    const char *name; /* "" when the definition gives none */
    uint32_t number; /* from 1 in its region, in order of start; no filter changes it */
    uint32_t parent_number; /* of its parent in the nearest region above with instances; or 0 */
    uint32_t nesting; /* how many of its own region enclose it, under SelfNest */
    bool is_orphan; /* it ought to have a parent, and none encloses it */
    bool is_unmatched; /* its start found no stop */
    bool is_open; /* and nothing else shows that it was over, so it lasts to the end of the trace */
};

struct region_figures {
    uint64_t count;
    uint64_t unmatched; /* how many of those found no stop */
    double sum_ms; /* durations added up, so overlap counts twice */
    double wall_ms; /* the length of `spans` */
    double max_ms;
    struct spans spans; /* the union of the instances */
};

/* How surely the trace would hold an instance, had there been one. */
enum region_coverage {
    REGION_NOT_RECORDED, /* its events were off, or are not as the definition expects */
    REGION_PROVIDER_RECORDED, /* other events of its provider are there */
    REGION_RECORDED, /* its start is an event of the runtime, whose keyword was on */
};

struct region {
    const char *path; /* labels from the root down, joined by "/"; not always unique */
    const char *label, *name; /* FriendlyName, else Name; and Name */
    const char *metadata; /* "key=value; key=value", or "" */
    struct guid guid;
    uint32_t parent; /* NONE for a root */
    uint32_t end; /* its descendants are the regions after it and before this index */
    uint32_t depth;
    bool is_container; /* it has no instances, and totals the nearest descendants that have */

    struct region_figures figures;
    const struct region_instance *instances; /* in order of start */
    size_t instance_count;
    uint64_t orphan_count;
    enum region_coverage coverage;
    const char *why; /* why it is empty, has unmatched starts or may mislead; else NULL */
};

struct regions {
    struct region *items; /* in file order, which is pre-order */
    size_t count;
    double duration_ms; /* of the trace */
    struct span range; /* the part of the trace that was asked for */
    struct region_figures uncovered; /* the gaps in `range` before shutdown that no region covers */
    struct region_figures shutdown, rundown; /* each has a count of 0 or 1 */
    struct warnings warnings; /* about the files and the findings */
    struct arena arena;
    struct regions *origin; /* of a narrowed copy, which shares its text; else NULL */
    atomic_uint copies; /* how many keep it from being freed */
};

struct recording;

/*
 * Evaluates the definition files, or the built-in definitions when there are none, in one pass.
 * `recording` is NULL for a trace without events, whose regions are all empty. Without
 * `shows_arguments`, an instance that is named by a command line has only the program.
 */
struct regions *regions_find(const struct trace *trace, struct recording *recording,
                             struct texts files, bool shows_arguments, struct progress *progress,
                             struct error *error);

/* The built-in regions can share a pass with others. The function is NULL until they have. */
extern const struct collector regions_collector;
const struct regions *regions_collected(const struct recording *recording);

struct region_scope {
    struct span range; /* instances are clipped to it */
    bool (*keeps)(void *context, const struct region_instance *instance); /* NULL keeps all */
    void *context;
};

/* Returns a copy with only what is in scope. It stays valid after `all` has been freed. */
struct regions *regions_narrow(const struct regions *all, const struct region_scope *scope);
void regions_free(struct regions *regions);

enum region_split { SPLIT_BY_NAME, SPLIT_BY_THREAD, SPLIT_BY_INSTANCE };

/* Some of a region's instances. `first` has the name, thread or number that they share. */
struct region_part {
    const struct region_instance *first;
    struct region_figures figures;
};

/* Lists the parts in `arena`: heaviest first, or instances by start. A container has none. */
size_t region_split(const struct region *region, enum region_split by, struct arena *arena,
                    struct region_part **parts);

/* A trace with this provider has one more built-in region, of the iterations that were measured. */
#define BENCHMARK_PROVIDER "BenchmarkDotNet.EngineEventSource"
#define BENCHMARK_REGION "Measured"

/* Returns the first region of that name, or NULL. */
const struct region *regions_named(const struct regions *regions, const char *name);

/* The totals of the built-in definitions, out of a result that was made with no files. */
struct runtime_totals {
    struct region_figures jit, gc_pauses;
};

struct runtime_totals regions_runtime_totals(const struct regions *built_in);

#endif
