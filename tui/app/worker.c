#include "tui/app/worker.h"

#include "os/clock.h"
#include "os/thread.h"

#include <errno.h>

enum { PATIENCE_MS = 2000 };

struct document *work_open(const struct work *work, const char *path)
{
    struct session *session = work->session;
    for (size_t i = 1; i < session->files.count; i++)
        if (strcmp(session->files.items[i].path, path) == 0)
            return session->files.items[i].document;
    struct document *document =
        document_open(path, &work->options->query.selection.source, work->progress, work->error);
    if (document)
        ARRAY_PUSH(session->files, (struct open_file){ path, document });
    return document;
}

struct worker *worker_new(const char *path, struct error *error)
{
    struct worker *worker = allocate(1, sizeof *worker);
    if (!(worker->done = wakeup_new())) {
        error_set(error, ERROR_INPUT, "cannot start the viewer: %s", strerror(errno));
        free(worker);
        return NULL;
    }
    ARRAY_PUSH(worker->session.files, (struct open_file){ path, NULL });
    return worker;
}

bool worker_stop(struct worker *worker)
{
    if (!worker_is_busy(worker))
        return true;
    worker_cancel(worker);
    if (!worker_wait(worker, PATIENCE_MS)) {
        thread_abandon(worker->thread);
        return false;
    }
    struct error ignored;
    struct worker_job job = worker_collect(worker, &ignored);
    job_free(&job);
    return true;
}

void worker_free(struct worker *worker)
{
    refiner_free(worker->session.refiner);
    for (size_t i = 0; i < worker->session.files.count; i++)
        document_close(worker->session.files.items[i].document);
    ARRAY_FREE(worker->session.files);
    wakeup_free(worker->done);
    free(worker);
}

static void run_job(void *context)
{
    struct worker *worker = context;
    struct work work = {
        .session = &worker->session,
        .document = worker_document(worker),
        .options = &worker->options,
        .progress = &worker->progress,
        .error = &worker->error,
        .is_final = &worker->is_final,
    };
    worker->succeeded = worker->job.type->run(worker->job.data, &work);
    wakeup_set(worker->done);
}

void worker_start(struct worker *worker, struct worker_job job, const struct options *options)
{
    worker->job = job;
    worker->options = *options;
    worker->error = (struct error){ 0 };
    worker->started_ms = steady_clock_ms();
    worker->progress.cancelled = false;
    worker->is_final = false;
    progress_begin(&worker->progress, job.type->doing, 0);
    worker->thread = thread_start(run_job, worker);
    if (!worker->thread)
        run_job(worker);
}

void worker_cancel(struct worker *worker)
{
    worker->progress.cancelled = true;
}

bool worker_wait(struct worker *worker, int milliseconds)
{
    return wakeup_wait(worker->done, milliseconds);
}

struct worker_job worker_collect(struct worker *worker, struct error *error)
{
    wakeup_take(worker->done);
    thread_join(worker->thread);

    *error = worker->succeeded ? (struct error){ 0 } : worker->error;
    if (progress_cancelled(&worker->progress) && !worker->is_final)
        error_set(error, ERROR_CANCELLED, "cancelled");
    struct worker_job job = worker->job;
    worker->job = (struct worker_job){ 0 };
    return job;
}

double worker_elapsed_ms(const struct worker *worker)
{
    return steady_clock_ms() - worker->started_ms;
}

void job_free(struct worker_job *job)
{
    if (job->type && job->type->release)
        job->type->release(job->data);
    free(job->data);
    *job = (struct worker_job){ 0 };
}
