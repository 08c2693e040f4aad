/* One event of a recording, and the stream that delivers them in time order. */
#ifndef STACKDIVE_EVENTS_EVENT_H
#define STACKDIVE_EVENTS_EVENT_H

#include "base/bytes.h"
#include "base/guid.h"
#include "base/progress.h"
#include "events/event_format.h"

/* These providers have built-in layouts or decoders, so they are known by a number. */
enum provider {
    PROVIDER_OTHER,
    PROVIDER_KERNEL, /* `id` is the hook id, group << 8 | opcode, whatever the header kind */
    PROVIDER_IMAGE_ID, /* what merging adds; `id` is the opcode */
    PROVIDER_CLR,
    PROVIDER_CLR_RUNDOWN,
    PROVIDER_CLR_PRIVATE,
    PROVIDER_SAMPLE_PROFILER,
    PROVIDER_EVENTPIPE,
    PROVIDER_TPL,
    PROVIDER_FRAMEWORK,
    PROVIDER_UNIVERSAL_SYSTEM,
    PROVIDER_UNIVERSAL_EVENTS,
    PROVIDER_DEBUGTOOLS,
};

/* What all events of one kind and version share. It lives, unmoved, as long as the stream. */
struct event_type {
    uint32_t index; /* dense, and the same on every pass: decide once per type, not per event */
    enum provider provider;
    struct guid provider_guid;
    const char *provider_name; /* "Windows Kernel" */
    const char *name; /* "PerfInfo/Sample" */
    bool has_id; /* false for kernel and classic events, which go by GUID and opcode */
    uint32_t id;
    uint8_t opcode, version, level;
    uint64_t keywords;
    const struct schema *schema; /* NULL while the fields are unknown */
    /* If a payload picked this type out, this is the type of all events with its id; else NULL. */
    const struct event_type *general;

    /* Only the catalog uses these. */
    struct event_catalog *catalog;
    uint64_t count;
    uint8_t role;
};

enum { NO_ID = -1 };

/* An event is valid only during the callback that delivers it. */
struct event {
    const struct event_type *type;
    uint64_t number; /* its place in time order, from 0; the same on every pass */
    int64_t ticks; /* raw time, as stack records quote it */
    double time_ms; /* from the start of the trace */
    int64_t pid, tid; /* the header's; NO_ID when it has none */
    uint32_t cpu;
    uint8_t pointer_size;
    struct bytes payload;
    struct guid activity, related_activity;

    /* A stack carried by the record itself: addresses of `stack_width` bytes, leaf first. */
    struct bytes stack;
    uint8_t stack_width;
    /* Unless it is 0, this key stands for the same `stack` bytes throughout the pass. */
    uint64_t stack_key;
    /* Unless it is 0, this key replaces `stack`, and a later record defines it. */
    uint64_t cached_stack;
    /*
     * A reader on a second core may save the first some work. Unless they are 0, these are the
     * bytes_hash() of the addresses in a stack record's payload, and that of one that comes soon.
     */
    uint64_t stack_hash, coming_stack_hash;
    /* A format with a table of threads gives the thread's name here; others leave it NULL. */
    const char *thread_name;
};

/* One consumer of a pass. Returning false ends the pass early, without an error. */
struct event_sink {
    bool (*event)(void *context, const struct event *event);
    void *context;
};

struct event_stream;

struct event_stream_ops {
    /*
     * One pass in time order. Damage is skipped and warned of; false only when cancelled or
     * unreadable.
     */
    bool (*scan)(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
                 struct progress *progress, struct error *error);
    /*
     * A quiet pass from event `first` on. After one whole pass it resumes at a checkpoint, so it
     * costs a few milliseconds anywhere in the file.
     */
    void (*scan_from)(struct event_stream *stream, uint64_t first, struct event_sink sink);
    /*
     * Lists the whole blocks that the file has gained. With `is_last`, whatever is unfinished is
     * damage. Returns false only when it is cancelled.
     */
    bool (*grow)(struct event_stream *stream, bool is_last, struct progress *progress,
                 struct error *error);
    /*
     * Works like `scan`, but on the blocks of the last `grow`, whose events it numbers after all
     * others. It must be the first pass after a `grow`, since the catalog learns from it.
     */
    bool (*scan_new)(struct event_stream *stream, struct event_sink sink, struct warnings *warnings,
                     struct progress *progress, struct error *error);
    void (*close)(struct event_stream *stream);
};

struct event_stream {
    const struct event_stream_ops *ops;
    void *reader;
    const struct event_format *format;
    uint8_t pointer_size; /* of the recording machine */
    uint32_t cpu_count;
    int64_t start_ticks;
    double ticks_per_ms;
    struct event_catalog *catalog; /* its event types */

    /*
     * The last pass delivered events before it met their manifest, which gives them their name and
     * fields; or disk and file events before their FileName. The next pass has these from its
     * start.
     */
    bool learnt_schemas_late, learnt_files_late;

    bool has_ended; /* no block can be added */
    bool has_grown; /* the last `grow` found blocks with events */

    /* These cover the events that some pass has delivered. */
    double duration_ms, last_event_ms;
    uint64_t event_count, events_lost;
    bool lost_uncounted; /* more events were lost than `events_lost` says */
    bool is_cut; /* the file ends early, so a closing rundown may be missing */
};

/* Returns one of the types met so far, by its `index`; or NULL past the last. */
const struct event_type *event_type_at(const struct event_stream *stream, uint32_t index);
/* Returns how many events of this type the first whole pass delivered. */
uint64_t event_type_count(const struct event_type *type);

#endif
