/* The caller's side of a session, which only talks to its keeper. */
#include "record/keeper.h"

#include "os/helper.h"

#include <errno.h>

enum { CANCEL_CHECK_MS = 20 };

struct session {
    struct helper keeper;
    struct buffer arrived;
    bool has_started;
    struct keeper_report report; /* the latest */
};

struct session *session_begin(const struct target *target, const struct session_request *request,
                              struct file *file, struct error *error)
{
    struct helper keeper;
    if (!helper_start(&keeper, keeper_run, &(struct keeper_job){ target, request, file }, file)) {
        error_set(error, ERROR_INPUT, "%s: cannot start a process to read its events: %s",
                  target->label, strerror(errno));
        return NULL;
    }
    struct session *session = allocate(1, sizeof *session);
    session->keeper = keeper;
    return session;
}

static void take_report(struct session *session, int milliseconds)
{
    struct buffer *arrived = &session->arrived;
    if (!sockets_wait(&session->keeper.channel, 1, milliseconds))
        return;
    bool is_open =
        socket_receive(session->keeper.channel, arrived, sizeof session->report - arrived->size);
    if (arrived->size == sizeof session->report) {
        memcpy(&session->report, arrived->data, arrived->size);
        buffer_truncate(arrived, 0);
        session->has_started |= !session->report.is_last;
    } else if (!is_open) {
        session->report = (struct keeper_report){ .is_last = true, .end = SESSION_FAILED };
        error_set(&session->report.why, ERROR_INPUT, "the process that read the events was killed");
    }
}

bool session_wait(struct session *session, int milliseconds)
{
    if (!session->has_started && !session->report.is_last)
        take_report(session, milliseconds);
    if (session->has_started && !session->report.is_last)
        take_report(session, milliseconds);
    return session->report.is_last;
}

struct session *session_await_start(struct session *session, struct progress *progress,
                                    struct error *error)
{
    if (!session)
        return NULL;
    while (!session->has_started && !session->report.is_last && !progress_cancelled(progress))
        take_report(session, CANCEL_CHECK_MS);
    if (session->has_started)
        return session;
    session_finish(session, error);
    progress_update(progress, 0, error);
    return NULL;
}

void session_stop(struct session *session)
{
    socket_send(session->keeper.channel, bytes_of("", 1));
}

enum session_end session_finish(struct session *session, struct error *why)
{
    session_stop(session);
    while (!session_wait(session, -1))
        continue;
    enum session_end end = session->report.end;
    if (end != SESSION_STOPPED)
        *why = session->report.why;
    helper_join(&session->keeper);
    buffer_free(&session->arrived);
    free(session);
    return end;
}
