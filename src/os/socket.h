/*
 * Connections between processes of this machine. No call blocks but for the time that it is given,
 * and a failure leaves its errno.
 */
#ifndef STACKDIVE_OS_SOCKET_H
#define STACKDIVE_OS_SOCKET_H

#include "base/buffer.h"

/* The bytes that the path of a socket may have. */
enum { SOCKET_PATH_LIMIT = 107 };

struct file;
struct socket;

/* Whether there is a socket at `path`, and no link to one. */
bool socket_is_at(const char *path);
/* The path may be of any length. ECONNREFUSED means that nobody listens. */
struct socket *socket_connect(const char *path);
struct socket *socket_listen(const char *path);
/* Returns NULL if nobody is waiting. */
struct socket *socket_accept(struct socket *listener);
/* Returns the end that receives what is appended to `*writer`, which waits while it is not read. */
struct socket *socket_pipe(struct file **writer);
/* Returns the process at the other end as the system knows it, or 0. */
int64_t socket_peer(const struct socket *socket);

/* Sends a message that is small enough not to wait for its reader. */
bool socket_send(struct socket *socket, struct bytes message);
/* This one waits for as long as the reader takes. */
bool socket_send_all(struct socket *socket, struct bytes message);
/* Appends what has arrived, up to `most` bytes. Returns false once the other end has closed. */
bool socket_receive(struct socket *socket, struct buffer *into, size_t most);
/* Waits until one of them has something to read or has closed. NULLs are passed over. */
bool sockets_wait(struct socket *const *sockets, size_t count, int milliseconds);
/* Accepts NULL. */
void socket_close(struct socket *socket);

#endif
