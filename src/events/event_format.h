/* What a format of events states about its recordings, so that nobody asks which format it is. */
#ifndef STACKDIVE_EVENTS_EVENT_FORMAT_H
#define STACKDIVE_EVENTS_EVENT_FORMAT_H

#include <stdbool.h>

/* Each format has a text for each of these, which says what is lacking or how to record it. */
enum advice {
    ADVICE_NO_SAMPLES, /* why the source cpu is empty */
    ADVICE_NO_THREAD_TIME, /* why waits cannot be seen */
    ADVICE_NO_STACKS, /* why the source any is empty */
    ADVICE_RECORD_STACKS, /* which commands record stacks */
    ADVICE_EVENT_STACKS, /* how to get the stacks of some chosen events */
    ADVICE_RUNTIME_STACKS, /* what follows the advice to record a keyword of the runtime; or "" */
    ADVICE_MISSING_STACKS, /* how to get the native stacks that some samples lack */
    ADVICE_LOST_EVENTS,
    ADVICE_NO_SYMBOLS, /* why no image names its PDB */
    ADVICE_COUNT,
};

struct event_format {
    const char *sample_unit; /* of the source cpu: "ms" or "samples" */
    /* Paths ignore case, PDBs name native code, and the kernel's keywords can be recorded. */
    bool is_of_windows;
    /* Process 0 is the idle process, and the kernel's images are listed under it. */
    bool has_idle_process;
    /* A recording covers the whole machine, so it has many providers and outlives processes. */
    bool is_system_wide;
    /* Stacks always include native code. If not, they do only in a recording that maps files. */
    bool has_native_stacks;
    /* A stack may come in later records, and not with its event. */
    bool has_late_stacks;
    /* The runtime's own sampler, which stops all threads in rounds, replaces context switches. */
    bool has_runtime_sampler;
    /* An event's header has no opcode, so the built-in one is taken. */
    bool omits_opcodes;
    const char *advice[ADVICE_COUNT];
};

#endif
