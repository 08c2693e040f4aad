/* What the passes over an event stream have learnt, and the sources that they can compute. */
#ifndef STACKDIVE_ANALYSIS_RECORDING_H
#define STACKDIVE_ANALYSIS_RECORDING_H

#include "analysis/bursts.h"
#include "analysis/code.h"
#include "analysis/source_choice.h"

/* What the first pass saw, which tells what each source would hold without computing it. */
struct event_stats {
    uint64_t kinds; /* the set of those that occur */
    ARRAY(bool) has_stacks; /* by event type */
    bool has_busy_samples; /* of a thread that was not idle or, in a nettrace, ran managed code */
    bool has_visible_events, has_visible_stacks; /* outside process 0, and not bookkeeping */
    bool has_method_rundown;
    double sample_interval_ms;
    bool has_stated_interval;
    double last_sample_ms, rundown_ms; /* NAN until seen */
    /* When a task last began, awaited or ended, and when a thread pool last had work; or 0. */
    double last_task_ms, last_pool_work_ms;
    struct bursts bursts;

    /* What the trace says about how it was recorded. Each is 0 when it does not say. */
    uint64_t stated_keywords; /* of the .NET runtime's provider */
    uint64_t kernel_flags; /* the first two group masks of the kernel's session */
    unsigned runtime_version; /* the major version of CoreCLR */
};

/* From this time on the recording holds only shutdown and rundown. It may be NAN. */
double event_stats_shutdown_ms(const struct event_stats *stats);

static inline bool event_stats_has(const struct event_stats *stats, enum record_kind kind)
{
    return stats->kinds & KIND_BIT(kind);
}

struct computed_source {
    char *key; /* its name, and for a source of chosen events their whole description */
    const struct source *source;
};

struct collector;

/* What one pass is to compute. Either list ends at its first NULL. */
enum { MOST_NEEDS = 12 };

struct needs {
    const char *sources[MOST_NEEDS]; /* the names of those in sources/table.c */
    const struct collector *collectors[MOST_NEEDS];
};

struct recording {
    struct trace *trace;
    struct event_stream *events;
    const struct event_format *format; /* that of `events` */
    const char *label; /* the file, for messages */
    ARRAY(const struct record_type *) types; /* by event type; NULL until it is met */
    struct process_table process_table;
    struct code code;
    struct event_stats stats;
    ARRAY(struct computed_source) computed;
    ARRAY(struct collected *) collected;
    struct growth *growth; /* NULL unless it is read as its file grows */
};

/* It borrows all three. */
struct recording *recording_new(struct trace *trace, struct event_stream *events,
                                const char *label);
void recording_free(struct recording *recording);

/*
 * Reads a stream that has ended. That one pass also computes the calls, the exceptions, and the
 * wanted or else the default source.
 */
bool recording_read(struct recording *recording, const struct source_choice *wanted,
                    struct progress *progress, struct error *error);
const struct source *recording_source(struct recording *recording,
                                      const struct source_choice *choice, struct progress *progress,
                                      struct error *error);
/* Computes in one pass those that are missing, but no source that is known to be empty. */
bool recording_gather(struct recording *recording, const struct needs *needs,
                      struct progress *progress, struct error *error);
/* Returns NULL until the collector has been gathered. */
const struct collected *recording_collected(const struct recording *recording,
                                            const struct collector *collector);

/*
 * A stream that is still growing is read in steps instead. Each step forgets the sources, learns
 * from the new events alone, and then publishes the calls and exceptions of all events under the
 * names known by now. With an `onlooker`, which sees each new event, nothing is kept for
 * publishing.
 */
void recording_forget_sources(struct recording *recording);
bool recording_learn(struct recording *recording, const struct event_sink *onlooker,
                     struct progress *progress, struct error *error);
bool recording_publish(struct recording *recording, struct progress *progress, struct error *error);
/* Whether calls that were held back have waited long enough, so a step is due without new events.
 */
bool recording_is_overdue(const struct recording *recording);
/* Makes the next step hold no calls back. */
void recording_stop_waiting(struct recording *recording);

/* Returns the process and thread that an event is about. */
struct owner recording_owner(struct recording *recording, const struct event *event);
/* One more pass over the events. */
bool recording_scan(struct recording *recording, struct event_sink sink, struct progress *progress,
                    struct error *error);
bool recording_has_provider(const struct recording *recording, const char *name);
/* Whether a .NET runtime started during it, so that it was not attached to a running one. */
bool recording_saw_start(const struct recording *recording);
/* Whether only the .NET runtime wrote it, so that its stacks hold nothing but managed code. */
bool recording_is_of_runtime(const struct recording *recording);

/* Works like record_read(), and finds what each type of event means only once. */
static inline void recording_decode(struct recording *recording, const struct event *event,
                                    struct record *record, uint64_t wanted)
{
    uint32_t index = event->type->index;

    ARRAY_EXTEND(recording->types, (size_t)index + 1);
    if (!recording->types.items[index])
        recording->types.items[index] = record_type_of(event->type);
    record_read(record, event, recording->types.items[index], wanted);
}

/* Whether the thread belongs to the idle process, which most sources leave out. */
static inline bool recording_is_idle(const struct recording *recording, uint32_t thread)
{
    return recording->format->has_idle_process && pid_of_thread(recording->trace, thread) == 0;
}

#endif
