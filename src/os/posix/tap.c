#include "os/tap.h"

#include "os/helper.h"
#include "os/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 * 1024, MOST_KEPT = 2048 };
enum { READ_END, WRITE_END };

struct tap {
    const char *path;
    struct texts markers;
    int pipe[2], original; /* the last is the standard error that we were given */
    struct helper copier;

    /* Only the helper uses these. */
    int kept;
    size_t room;
};

static void keep(struct tap *tap, struct bytes chunk)
{
    for (size_t at = 0; at < chunk.size; at++) {
        struct bytes rest = bytes_of(chunk.data + at, chunk.size - at);
        for (size_t i = 0; i < tap->markers.count; i++) {
            const char *marker = tap->markers.items[i];
            if (rest.data[0] != (uint8_t)marker[0] || !bytes_start_with(rest, marker))
                continue;
            if (tap->kept >= 0)
                close(tap->kept);
            tap->kept = open(tap->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
            tap->room = MOST_KEPT;
            chunk = rest;
            at = 0;
        }
    }
    chunk.size = MIN(chunk.size, tap->room);
    tap->room -= chunk.size;
    write_all(tap->kept, chunk);
}

/* Returns how much was copied, which is 0 once either side has closed. */
static size_t copy_chunk(struct tap *tap)
{
    uint8_t chunk[CHUNK_SIZE];
    ssize_t got = read(tap->pipe[READ_END], chunk, sizeof chunk);
    struct bytes rest = bytes_of(chunk, (size_t)MAX(got, 0));
    keep(tap, rest);
    /* Another process may have made the stream non-blocking. */
    while (rest.size > 0) {
        poll(&(struct pollfd){ .fd = tap->original, .events = POLLOUT }, 1, -1);
        ssize_t written = write(tap->original, rest.data, rest.size);
        if (written < 0 && errno != EAGAIN)
            return errno == EPIPE ? 0 : (size_t)got;
        written = MAX(written, 0);
        rest = bytes_of(rest.data + written, rest.size - (size_t)written);
    }
    return (size_t)MAX(got, 0);
}

static void run_copier(void *context, struct socket *channel)
{
    struct tap *tap = context;
    struct pollfd watched[] = { { .fd = tap->pipe[READ_END], .events = POLLIN },
                                { .fd = socket_descriptor(channel), .events = POLLIN } };
    while (poll(watched, COUNT_OF(watched), -1) > 0 && !watched[1].revents)
        if (!copy_chunk(tap))
            return;
    int pending = 0;
    ioctl(tap->pipe[READ_END], FIONREAD, &pending);
    for (size_t copied = 1; pending > 0 && copied; pending -= (int)copied)
        copied = copy_chunk(tap);
    socket_close(channel);
    while (copy_chunk(tap))
        continue;
}

struct tap *tap_open(const char *path, struct texts markers)
{
    struct tap tap = { path, markers, .kept = -1 };
    if (isatty(STDERR_FILENO) || pipe(tap.pipe) != 0)
        return NULL;
    fcntl(tap.pipe[WRITE_END], F_SETFD, FD_CLOEXEC);
    tap.original = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
    bool is_started = helper_start_with(&tap.copier, run_copier, &tap,
                                        (int[]){ tap.pipe[READ_END], tap.original });
    close(tap.pipe[READ_END]);
    close(tap.original);
    if (is_started)
        return memcpy(allocate(1, sizeof tap), &tap, sizeof tap);
    close(tap.pipe[WRITE_END]);
    return NULL;
}

int tap_descriptor(const struct tap *tap)
{
    return tap->pipe[WRITE_END];
}

void tap_close(struct tap *tap)
{
    if (!tap)
        return;
    close(tap->pipe[WRITE_END]);
    socket_send(tap->copier.channel, bytes_of("", 1));
    sockets_wait(&tap->copier.channel, 1, -1);
    socket_close(tap->copier.channel);
    free(tap);
}
