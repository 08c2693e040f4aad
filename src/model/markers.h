/* The frames that are not code: what each stands for, and how PerfView spells it. */
#ifndef STACKDIVE_MODEL_MARKERS_H
#define STACKDIVE_MODEL_MARKERS_H

#include <stdbool.h>

enum marker {
    MARKER_NONE,

    /* These are kinds of time. One of them ends each stack of thread time. */
    MARKER_CPU_TIME,
    MARKER_UNMANAGED_TIME, /* working or waiting; the runtime does not say which */
    /* These four have the names of the two above, so exports and PerfView do not see them. */
    MARKER_STALLED_TIME, /* last seen running, but the sampler itself was held up since */
    MARKER_STARTUP_TIME, /* unmanaged, before the program's host had started */
    MARKER_NATIVE_WORK, /* unmanaged, and the CPU time of its thread shows that it ran */
    MARKER_NATIVE_WAIT, /* or that it did not */
    MARKER_BLOCKED_TIME,
    MARKER_AWAIT_TIME,
    MARKER_UNKNOWN_ASYNC,
    MARKER_DISK_TIME,
    MARKER_NETWORK_TIME,
    MARKER_HARD_FAULT,
    MARKER_READIED_TIME,

    /* These say what a stack lacks. */
    MARKER_BROKEN, /* its outer frames */
    MARKER_UNRECORDED, /* all but its last frame; PerfView calls this BROKEN too */
    MARKER_NO_STACK, /* all of its frames; tidying also shows MARKER_UNRECORDED as this */
    MARKER_LAST_BLOCK, /* all of its frames, since the wait outlasts the trace */
    MARKER_BROKEN_EVENT, /* its start or its end */

    MARKER_ACTIVITIES,
    MARKER_NON_ACTIVITIES,
    MARKER_ACTIVITY,
    MARKER_THREADS,
    MARKER_STARTING_TASK,
    MARKER_WAKER, /* the frames below it are those of the thread that ended a wait */
    MARKER_BLOCKED_ON_CPU,
    MARKER_DISK_FILE,
    MARKER_NETWORK,
    MARKER_TYPE,
    MARKER_LARGE_OBJECT,
    MARKER_GC_GENERATION,
    MARKER_GC_TRIGGER,
    MARKER_ACCESS_VIOLATION,
    MARKER_LOCK_FLAGS,
    MARKER_LOCK_ID,
    MARKER_LOCK_OBJECT,
    MARKER_LOCK_OWNER,
    MARKER_LOCK_DURATION,
    MARKER_EVENT,
    MARKER_EVENT_DATA,
    MARKER_EVENT_NAME,
    MARKER_EVENT_FIELD,
    MARKER_ROOT,
    MARKER_LABEL, /* any other text */
    MARKER_COUNT,
};

struct arena;
struct frame;

/* Returns the marker's frame. Its name is the marker's fixed words, which details may follow. */
struct frame marker_frame(enum marker marker);
/* Gives `frame` the facts of the marker, from `first` on, that its name spells. False if none. */
bool marker_parse(struct arena *arena, struct frame *frame, enum marker first);

#endif
