/* Traces a command with all that it starts, or a running process, and puts the traces in place. */
#ifndef STACKDIVE_RECORD_RECORD_H
#define STACKDIVE_RECORD_RECORD_H

#include "options/options.h"
#include "record/watch.h"

/* The caller sets the first three fields, zeroes the rest, and frees the arena in the end. */
struct record_job {
    const struct options *options;
    struct texts program; /* the command and its arguments; none with --pid */
    void (*on_start)(const struct watch *watch);
    struct arena arena;

    struct provider_list providers;

    int status; /* of the program, as a shell gives it */
    bool is_saved; /* there was a trace, each is in its place, and a running process's is whole */
    struct texts messages; /* what the user should be told, in order */
};

/* Chooses the providers. The `notes` are worth showing before the program starts. */
bool record_job_prepare(struct record_job *job, struct warnings *notes, struct error *error);
/* Fails only if the trace may not be written where it should. Signals stay blocked afterwards. */
bool record_job_run(struct record_job *job, struct error *error);

#endif
