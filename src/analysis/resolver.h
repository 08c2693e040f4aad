/*
 * Turns raw stacks into stacks of frames under their process and thread. Questions come in time
 * order, and each answer is kept for as long as the code at its addresses stays the same.
 */
#ifndef STACKDIVE_ANALYSIS_RESOLVER_H
#define STACKDIVE_ANALYSIS_RESOLVER_H

#include "analysis/recording.h"
#include "decode/raw_stacks.h"

#define CPU_MASK 0x7FFFU

/*
 * What the analyses keep of the events that matter to them. A stack may arrive long after its
 * event, and its names at the end of the file, so an analysis takes notes during a pass and turns
 * them into samples afterwards, in the same order.
 */
struct note {
    double time_ms;
    uint32_t thread; /* or NONE */
    uint32_t raw_stack; /* its event's stack, or NONE */
    unsigned cpu : 15;
    bool needs_stack : 1; /* it is dropped if no stack comes */
    uint8_t job;

    /* The analysis may use these as it likes. */
    uint8_t kind; /* starts as the record's kind */
    uint32_t detail; /* starts as NONE */
    union {
        double number;
        uint64_t id;
    };
};

struct notes {
    ARRAY(struct note) list;
};

/* A stack for each pair of a stack to build on and a raw stack. A zeroed memo is empty. */
struct memo {
    struct map index;
    ARRAY(struct memo_entry) entries;
};

struct memo_entry {
    double valid_until_ms;
    uint32_t stack;
};

/* The entry, for the caller to fill if it has expired. It moves at the next call. */
struct memo_entry *memo_entry(struct memo *memo, uint32_t base, uint32_t raw_stack);
void memo_free(struct memo *memo);

struct resolved_frame {
    uint32_t address; /* its id among the raw stacks */
    uint32_t frame;
};

/* A raw stack's frames, root first. Valid until the resolver's next call. */
struct resolved_path {
    const struct resolved_frame *steps;
    size_t count;
    double valid_until_ms;
};

struct resolver {
    struct recording *recording;
    struct raw_stacks *raw_stacks;
    struct stacks *stacks; /* where the answers go */
    bool met_unknown_code;

    ARRAY(struct known_address) addresses;
    ARRAY(struct known_raw_stack) known_raw_stacks;
    ARRAY(uint32_t) process_stacks, thread_stacks; /* 1 + the stack, or 0 */
    ARRAY(struct resolved_frame) steps;
    struct memo memo;
};

/* The process may be NONE; so may the thread, which gives the stack of an unknown process. */
uint32_t resolver_process(struct resolver *resolver, uint32_t process);
uint32_t resolver_thread(struct resolver *resolver, uint32_t thread);
uint32_t resolver_marker(struct resolver *resolver, uint32_t stack, enum marker marker);

struct resolved_path resolver_path(struct resolver *resolver, const struct note *note);
/* Whether the path does not reach a thread's entry point; `strictly`, one of the system's. */
bool resolver_is_broken(const struct resolver *resolver, uint32_t thread, struct resolved_path path,
                        bool strictly);
/* Process, thread, perhaps BROKEN, and the frames of the note's raw stack. */
uint32_t resolver_stack(struct resolver *resolver, const struct note *note);
/* Starts to fetch from memory what that will need for a note that comes soon. */
void resolver_prefetch(const struct resolver *resolver, const struct note *note);

/* Forgets all answers, as it must when names were learnt since. It may be used again. */
void resolver_free(struct resolver *resolver);

#endif
