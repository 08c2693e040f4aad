#include "io/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CANCEL_CHECK_MS = 30 };

static bool copy_descriptor(int descriptor, struct file *file, struct progress *progress,
                            struct error *error)
{
    uint8_t chunk[64 * 1024];
    progress_begin(progress, "waiting for input", 0);
    while (progress_update(progress, file_size(file), error)) {
        struct pollfd waiting = { .fd = descriptor, .events = POLLIN };
        if (poll(&waiting, 1, CANCEL_CHECK_MS) <= 0)
            continue;
        ssize_t got = read(descriptor, chunk, sizeof chunk);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return FAIL(error, ERROR_INPUT, "%s", strerror(errno));
        if (got > 0 && !file_append(file, bytes_of(chunk, (size_t)got), error))
            return false;
    }
    return false;
}

static struct file *spool_descriptor(int descriptor, const char *name, struct progress *progress,
                                     struct error *error)
{
    struct file *file = file_temporary(error);
    if (file && copy_descriptor(descriptor, file, progress, error))
        return file;
    if (error->kind != ERROR_CANCELLED)
        error_prefix(error, name);
    file_close(file);
    return NULL;
}

static struct file *spool_standard_input(struct progress *progress, struct error *error)
{
    struct stat status;
    if (isatty(STDIN_FILENO)) {
        error_set(error, ERROR_USAGE,
                  "standard input is a terminal; pipe a trace in, or name a file");
        return NULL;
    }
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
        lseek(STDIN_FILENO, 0, SEEK_CUR) == 0)
        return file_of_descriptor(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
    return spool_descriptor(STDIN_FILENO, "standard input", progress, error);
}

struct file *spool_path(const char *path, struct progress *progress, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return spool_standard_input(progress, error);

    struct stat status;
    if (stat(path, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return file_open(path, error);

    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        error_set(error, ERROR_INPUT, "%s: %s", path, strerror(errno));
        return NULL;
    }
    struct file *file = spool_descriptor(descriptor, path, progress, error);
    close(descriptor);
    return file;
}

struct file *spool_stream(struct stream *stream, struct progress *progress, struct error *error)
{
    struct file *file = file_temporary(error);
    progress_begin(progress, "unpacking", stream_total(stream));
    for (struct bytes chunk; file && (chunk = stream_next(stream)).size;) {
        if (!file_append(file, chunk, error) ||
            !progress_update(progress, stream_consumed(stream), error)) {
            file_close(file);
            return NULL;
        }
    }
    return file;
}
