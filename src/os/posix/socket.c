#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "os/socket.h"

#include "os/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 * 1024, SOCKET_KIND = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK };

struct socket {
    int descriptor;
};

struct socket *socket_of_descriptor(int descriptor)
{
    if (descriptor < 0)
        return NULL;
    struct socket *made = allocate(1, sizeof *made);
    made->descriptor = descriptor;
    return made;
}

int socket_descriptor(const struct socket *socket)
{
    return socket->descriptor;
}

static void close_keeping_errno(int descriptor)
{
    int cause = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = cause;
}

bool socket_is_at(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISSOCK(status.st_mode);
}

struct socket *socket_connect(const char *path)
{
    /* Going through a descriptor lifts the limit on the path, and follows no link. */
    int place = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (place < 0)
        return NULL;
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", place);
    int descriptor = socket(AF_UNIX, SOCKET_KIND, 0);
    bool ok = descriptor >= 0 && connect(descriptor, (void *)&address, sizeof address) == 0;
    close_keeping_errno(place);
    if (!ok)
        close_keeping_errno(descriptor);
    return ok ? socket_of_descriptor(descriptor) : NULL;
}

struct socket *socket_listen(const char *path)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s", path) > SOCKET_PATH_LIMIT) {
        errno = ENAMETOOLONG;
        return NULL;
    }
    int descriptor = socket(AF_UNIX, SOCKET_KIND, 0);
    if (descriptor >= 0 && bind(descriptor, (void *)&address, sizeof address) == 0 &&
        listen(descriptor, SOMAXCONN) == 0)
        return socket_of_descriptor(descriptor);
    close_keeping_errno(descriptor);
    return NULL;
}

struct socket *socket_accept(struct socket *listener)
{
    return socket_of_descriptor(
        accept4(listener->descriptor, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

struct socket *socket_pipe(struct file **writer)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NULL;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *writer = file_of_descriptor(ends[1]);
    return socket_of_descriptor(ends[0]);
}

int64_t socket_peer(const struct socket *socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket->descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) ? 0 : peer.pid;
}

bool socket_send(struct socket *socket, struct bytes message)
{
    return send(socket->descriptor, message.data, message.size, MSG_NOSIGNAL) ==
           (ssize_t)message.size;
}

bool socket_send_all(struct socket *socket, struct bytes message)
{
    for (size_t done = 0; done < message.size;) {
        poll(&(struct pollfd){ .fd = socket->descriptor, .events = POLLOUT }, 1, -1);
        ssize_t sent =
            send(socket->descriptor, message.data + done, message.size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

bool socket_receive(struct socket *socket, struct buffer *into, size_t most)
{
    char chunk[CHUNK_SIZE];
    while (most > 0) {
        ssize_t got = recv(socket->descriptor, chunk, MIN(most, sizeof chunk), 0);
        if (got <= 0)
            return got < 0 && (errno == EAGAIN || errno == EINTR);
        buffer_add(into, chunk, (size_t)got);
        most -= (size_t)got;
    }
    return true;
}

bool sockets_wait(struct socket *const *sockets, size_t count, int milliseconds)
{
    struct pollfd *watched = allocate(count, sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){ sockets[i] ? sockets[i]->descriptor : -1, POLLIN, 0 };
    bool is_ready = poll(watched, count, milliseconds) > 0;
    free(watched);
    return is_ready;
}

void socket_close(struct socket *socket)
{
    if (socket)
        close_keeping_errno(socket->descriptor);
    free(socket);
}
