/*
 * Copies the stream of a runtime block by block, and puts events of our own between the blocks.
 * What has been copied is a nettrace at any moment, which lacks only its end.
 */
#ifndef STACKDIVE_FORMATS_NETTRACE_COPIER_H
#define STACKDIVE_FORMATS_NETTRACE_COPIER_H

#include "formats/nettrace/write.h"

struct thread_reading {
    double time_ms, interval_ms; /* by steady_clock_ms() */
    int64_t tid;
    uint64_t cpu_ns, ready_ns; /* within the interval that ends at that time */
    char name[64];
};

/* A zeroed copier is ready. */
struct copier {
    struct buffer arrived; /* the caller appends the stream here */
    struct nettrace_output output; /* and takes the copy from here */
    /* The caller adds these in time order. They wait until the stream has passed their time. */
    ARRAY(struct thread_reading) readings;
    bool has_header, has_ended; /* the end is held back until copier_finish() */

    uint64_t arrived_offset;
    uint64_t last_ticks; /* of the latest event that was copied */
    int64_t clock_shift; /* from our clock to that of the stream */
    uint32_t pid, sequence;
};

/* Copies the whole blocks that have arrived. Returns false if the stream is no nettrace. */
bool copier_advance(struct copier *copier, double now_ms);
/* Adds the events of another session of the same process, which took nothing but a rundown. */
void copier_add_rundown(struct copier *copier, const struct file *rundown);
/* Adds an exception that ended the process. Like a rundown, it needs the header. */
void copier_add_fatal(struct copier *copier, const char *type, const char *message,
                      const char *method);
/* Ends the copy. If the stream did not end, an event says so, with the `cause`. */
void copier_finish(struct copier *copier, const char *cause);
void copier_free(struct copier *copier);

#endif
