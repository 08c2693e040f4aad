/*
 * A diagnostic port: every runtime that inherits its variable waits there before it runs any code,
 * is given a session, and goes on. A runtime would wait for ever at a port where nobody listens. So
 * a helper process serves it, and stays for as long as any process has the variable.
 */
#ifndef STACKDIVE_RECORD_PORT_H
#define STACKDIVE_RECORD_PORT_H

#include "record/diagnostics.h"

/* What became of one process. */
struct port_trace {
    int64_t pid;
    char name[256];
    char file_name[32]; /* in the folder; empty if the process could not be traced */
    enum session_end end;
    struct error why;
};

struct port_traces {
    const struct port_trace *items;
    size_t count;
    bool has_survivors; /* the helper stays for processes that are still running */
};

/* The traces go into `folder`. The request's duration counts from now. The port is in `arena`. */
struct port *port_open(struct arena *arena, const char *folder,
                       const struct session_request *request, struct error *error);
/* Returns the NAME=VALUE that sends a runtime there. */
const char *port_setting(const struct port *port);
/* Ends the sessions that are still open. */
struct port_traces port_close(struct port *port);

#endif
