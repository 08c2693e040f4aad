/* Runs a .NET program under the runtime's own EventPipe, and puts its traces in place. */
#ifndef STACKDIVE_RECORD_RECORD_H
#define STACKDIVE_RECORD_RECORD_H

#include "options/options.h"

/* The caller sets the first two fields, zeroes the rest, and frees the arena in the end. */
struct record_job {
    const struct options *options;
    struct texts program; /* the command and its arguments */
    struct arena arena;

    const char *providers; /* as the runtime takes them */
    struct texts event_sources; /* that were asked for by name */

    int status; /* of the program, as a shell gives it */
    bool is_saved; /* there was a trace, and each is in its place */
    struct texts messages; /* what the user should be told, in order */
};

/* Chooses the providers. The `notes` are worth showing before the program starts. */
bool record_job_prepare(struct record_job *job, struct warnings *notes, struct error *error);
/* Fails only if the trace may not be written where it should. Signals stay blocked afterwards. */
bool record_job_run(struct record_job *job, struct error *error);

#endif
