/*
 * A copy of this process that does one job, and goes on when this one is suspended or killed. It
 * has no terminal, takes no signals, and inherits nothing open but one file and its channel.
 */
#ifndef STACKDIVE_OS_HELPER_H
#define STACKDIVE_OS_HELPER_H

#include "os/file.h"
#include "os/socket.h"

struct helper {
    int64_t pid;
    struct socket *channel; /* closes when the other side ends, however it does */
};

/* No other thread may be at work, or the helper could inherit a lock that is held. It ends when
 * `run` returns. `file` may be NULL. A failure leaves its errno. */
bool helper_start(struct helper *helper, void (*run)(void *context, struct socket *channel),
                  void *context, const struct file *file);
/* Closes the channel, and waits for the helper's end. */
void helper_join(struct helper *helper);
/* The same, but a helper that takes longer than this is left to end by itself. */
void helper_leave(struct helper *helper, int milliseconds);
/* In a helper, tells whether the process that started it is suspended. */
bool helper_parent_is_suspended(void);

#endif
