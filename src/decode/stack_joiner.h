/*
 * Finds the stacks of events in a format where they come as later records: in a kernel half and a
 * user half, as keys that are defined later still, or from the CLR. An event is held back while
 * such a record may name it. A user half or a key's definition may come even after that, so a
 * released stack can hold promises.
 */
#ifndef STACKDIVE_DECODE_STACK_JOINER_H
#define STACKDIVE_DECODE_STACK_JOINER_H

#include "decode/raw_stacks.h"
#include "decode/record.h"

/* The joiner needs the records of these kinds to be decoded. */
#define STACK_KINDS KIND_RANGE(KIND_STACK, KIND_USER_HALF)

struct joiner_links {
    const struct trace *trace;
    struct raw_stacks *raw_stacks;
    void *context;
    /* Unless it is NULL, this hears of each stack that finds its event, by the event's type. */
    void (*found)(void *context, uint32_t type, bool is_visible);
    /* This gets each event that has notes, in order. Its stack may have told its thread. */
    void (*release)(void *context, size_t note_count, uint32_t thread, uint32_t raw_stack);
};

struct joiner;

struct joiner *joiner_new(struct joiner_links links);
/* Takes every record. A stack is kept only for one of which the caller has taken notes. */
void joiner_add(struct joiner *joiner, const struct record *record, size_t note_count);
/* Releases all events so far. */
void joiner_release(struct joiner *joiner);
void joiner_free(struct joiner *joiner);

#endif
