/*
 * Slow work, off the key loop. One job runs at a time, and only a running job touches a document;
 * it leaves what the screen needs in data of its own, which the key loop takes over afterwards.
 */
#ifndef STACKDIVE_TUI_APP_WORKER_H
#define STACKDIVE_TUI_APP_WORKER_H

#include "options/options.h"
#include "tui/app/refiner.h"

struct app;

struct open_file {
    const char *path;
    struct document *document;
};

/* The open files. The first is the one that is viewed, and any other has been a baseline. */
struct session {
    ARRAY(struct open_file) files;
    bool is_of_process; /* then each generation replaces the first document */
    struct refiner_setup refiner_setup;
    struct refiner *refiner; /* NULL unless the first document began as an excerpt */
};

struct work {
    struct session *session;
    struct document *document; /* the first of the session */
    const struct options *options; /* with its presets resolved */
    struct progress *progress;
    struct error *error;
    bool *is_final; /* a job sets it once a cancellation can no longer undo what it did */
};

struct job_type {
    const char *doing; /* shown until the work names a stage of its own */
    bool (*run)(void *data, const struct work *work);
    /* On the key loop, after a run that succeeded and was not cancelled in time. */
    void (*finish)(void *data, struct app *app);
    /* Frees what `data` still holds, however the job ended. May be NULL. */
    void (*release)(void *data);
};

/* `data` comes from allocate(). Without a type there is no job. */
struct worker_job {
    const struct job_type *type;
    void *data;
};

struct worker {
    struct session session;
    struct wakeup *done; /* is set once the job has run */

    struct worker_job job;
    struct thread *thread; /* NULL when the job ran on the spot */
    bool succeeded, is_final;
    struct options options;
    struct progress progress;
    struct error error;
    double started_ms;
};

/* Returns the document of a file besides the first, and opens it if need be. NULL on failure. */
struct document *work_open(const struct work *work, const char *path);

struct worker *worker_new(const char *path, struct error *error);
/* Cancels the job and waits for it. False if it is stuck, as on a pipe that never ends. */
bool worker_stop(struct worker *worker);
/* Only after worker_stop() has succeeded. */
void worker_free(struct worker *worker);

static inline bool worker_is_busy(const struct worker *worker)
{
    return worker->job.type != NULL;
}

/* Returns the viewed document, or NULL until it is open. It is not for use while a job runs. */
static inline struct document *worker_document(const struct worker *worker)
{
    return worker->session.files.items[0].document;
}

void worker_start(struct worker *worker, struct worker_job job, const struct options *options);
void worker_cancel(struct worker *worker);
/* Waits for at most so long; true if the job has run. */
bool worker_wait(struct worker *worker, int milliseconds);
/* Takes the job that has run. If it failed or was cancelled, `error` says so. */
struct worker_job worker_collect(struct worker *worker, struct error *error);
/* How long the job has been running. */
double worker_elapsed_ms(const struct worker *worker);

void job_free(struct worker_job *job);

#endif
