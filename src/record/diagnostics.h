/*
 * Tracing a .NET process that is already running, through the socket that its runtime listens on.
 *
 * A runtime cannot exit while nobody reads its stream, and keeps a stream that nobody stopped. So a
 * helper process runs each session. It stops the stream when this process ends or is suspended, and
 * the caller only ever sees a file that grows.
 */
#ifndef STACKDIVE_RECORD_DIAGNOSTICS_H
#define STACKDIVE_RECORD_DIAGNOSTICS_H

#include "base/progress.h"
#include "formats/diagnostics/messages.h"
#include "io/targets.h"
#include "os/file.h"

struct session_request {
    struct provider_list providers; /* none, with a rundown, gives only the names of methods */
    bool wants_rundown;
    bool survives_death; /* rundowns are taken on the way, for a target that ends without one */
    bool reads_threads; /* the trace gets each thread's name and CPU time, as events of our own */
    double duration_ms; /* 0 is until session_stop() */
    const char *last_words; /* a file that may get what the target prints as it dies; or NULL */
};

enum session_end {
    SESSION_STOPPED, /* as was asked */
    SESSION_EXITED, /* the target did, in good order */
    SESSION_SUSPENDED, /* this process was */
    /* After these, the trace lacks its end. */
    SESSION_DIED,
    SESSION_FAILED, /* the target stopped answering, or the file cannot be written */
};

struct session;

/*
 * Once the runtime has agreed, `file`, which must be empty, grows by whole blocks of a nettrace;
 * file_refresh() shows them. A refusal shows as SESSION_FAILED. Sessions may overlap.
 */
struct session *session_begin(const struct target *target, const struct session_request *request,
                              struct file *file, struct error *error);
/* Returns the session once the runtime has agreed, or else releases it. Accepts NULL. */
struct session *session_await_start(struct session *session, struct progress *progress,
                                    struct error *error);
/* Asks for the end, and does not wait for it. */
void session_stop(struct session *session);
/* Waits for at most so long, and tells whether the session has ended and its file is complete. */
bool session_wait(struct session *session, int milliseconds);
/*
 * Stops the session, waits for its end, and releases it. For any end but SESSION_STOPPED, `why`
 * gets a line for the user.
 */
enum session_end session_finish(struct session *session, struct error *why);

#endif
