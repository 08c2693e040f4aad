/* The helper's side of a session, and what the two sides tell each other. */
#ifndef STACKDIVE_RECORD_KEEPER_H
#define STACKDIVE_RECORD_KEEPER_H

#include "os/socket.h"
#include "record/diagnostics.h"

struct keeper_job {
    const struct target *target;
    const struct session_request *request;
    struct file *file;
};

/* The keeper sends one when the stream has started, and one when it is over. */
struct keeper_report {
    bool is_last;
    enum session_end end;
    struct error why;
};

/* Runs the session of a `struct keeper_job`. A byte on the channel, or its closing, stops it. */
void keeper_run(void *job, struct socket *channel);

#endif
