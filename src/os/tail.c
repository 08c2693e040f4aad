#include "os/tail.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/intake.h"
#include "os/path.h"
#include "os/process.h"
#include "os/thread.h"

#include <errno.h>

enum { NAP_MS = 10, CHUNK_SIZE = 64 * 1024 };

struct tail {
    struct file *file;
    char *label;
    atomic_bool has_ended; /* the copier sets it after it has written all else */

    /* Unless `source` is NULL, a thread copies it to `file` through a handle of its own. */
    struct intake *source;
    struct file *copy;
    struct thread *copier;
    struct progress copying;
    struct error failure;
};

static bool copy_source(struct tail *tail, struct file *file, struct progress *progress,
                        struct error *error)
{
    uint8_t chunk[CHUNK_SIZE];
    while (progress_update(progress, file_size(file), error)) {
        size_t size = sizeof chunk;
        if (!intake_read(tail->source, chunk, &size, TAIL_POLL_MS))
            return errno == 0 || FAIL(error, ERROR_INPUT, "%s: %s", tail->label, strerror(errno));
        if (size > 0 && !file_append(file, bytes_of(chunk, size), error)) {
            error_prefix(error, tail->label);
            return false;
        }
    }
    return false;
}

static void run_copier(void *context)
{
    struct tail *tail = context;
    copy_source(tail, tail->copy, &tail->copying, &tail->failure);
    tail->has_ended = true;
}

static bool open_path(struct tail *tail, const char *path, struct error *error)
{
    bool is_standard = strcmp(path, "-") == 0;
    if (is_standard && goes_to_terminal(stdin))
        return FAIL(error, ERROR_USAGE,
                    "standard input is a terminal; pipe a trace in, or name a file");
    if (!intake_open(path, &tail->file, &tail->source, error))
        return false;
    tail->has_ended = !tail->source && is_standard;
    if (tail->source && !(tail->file = file_temporary(error)))
        error_prefix(error, tail->label);
    return tail->file != NULL;
}

static struct tail *tail_new(const char *path)
{
    struct tail *tail = allocate(1, sizeof *tail);
    tail->label = copy_text(path_label(path));
    return tail;
}

static bool start_copier(struct tail *tail, struct error *error)
{
    tail->copy = file_duplicate(tail->file);
    tail->copier = thread_start(run_copier, tail);
    return tail->copier ||
           FAIL(error, ERROR_INPUT, "%s: cannot start a thread to read it", tail->label);
}

struct tail *tail_open(const char *path, struct progress *progress, struct error *error)
{
    struct tail *tail = tail_new(path);
    bool ok = true;
    while (ok && strcmp(path, "-") != 0 && !path_exists(path) && errno == ENOENT)
        ok = tail_wait(tail, TAIL_POLL_MS, progress, error);
    if (ok && open_path(tail, path, error) && (!tail->source || start_copier(tail, error)))
        return tail;
    tail_close(tail);
    return NULL;
}

struct file *tail_file(const struct tail *tail)
{
    return tail->file;
}

enum tail_state tail_refresh(struct tail *tail, struct error *error)
{
    /* The end is looked at first, so that the size includes all that came before it. */
    bool has_ended = tail->has_ended;
    uint64_t known = file_size(tail->file);
    if (file_refresh(tail->file) < known)
        return TAIL_SHRUNK;
    if (has_ended && tail->failure.kind != ERROR_NONE) {
        *error = tail->failure;
        return TAIL_FAILED;
    }
    return has_ended ? TAIL_ENDED : TAIL_OPEN;
}

bool tail_wait(const struct tail *tail, double milliseconds, struct progress *progress,
               struct error *error)
{
    double until_ms = steady_clock_ms() + milliseconds;
    while (!tail->has_ended && !progress_cancelled(progress) && steady_clock_ms() < until_ms)
        sleep_ms(NAP_MS);
    return progress_update(progress, 0, error);
}

void tail_close(struct tail *tail)
{
    if (!tail)
        return;
    tail->copying.cancelled = true;
    thread_join(tail->copier);
    intake_close(tail->source);
    file_close(tail->copy);
    file_close(tail->file);
    free(tail->label);
    free(tail);
}

struct file *tail_read_whole(const char *path, struct progress *progress, struct error *error)
{
    struct tail *tail = tail_new(path);
    bool ok = open_path(tail, path, error);
    if (ok && tail->source) {
        progress_begin(progress, "waiting for input", 0);
        ok = copy_source(tail, tail->file, progress, error);
    }
    struct file *file = ok ? file_share(tail->file) : NULL;
    tail_close(tail);
    return file;
}
