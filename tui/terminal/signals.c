#include "tui/terminal/signals.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static void *forward_signals(void *context)
{
    struct signals *signals = context;
    int number;
    while (sigwait(&signals->watched, &number) == 0) {
        unsigned char byte = (unsigned char)number;
        if (write(signals->pipe[1], &byte, 1) != 1)
            break;
    }
    return NULL;
}

bool signals_start(struct signals *signals, struct error *error)
{
    static const int watched[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH, SIGPIPE };

    if (pipe(signals->pipe) != 0)
        return FAIL(error, ERROR_INPUT, "cannot start the viewer: %s", strerror(errno));
    sigemptyset(&signals->watched);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&signals->watched, watched[i]);
    pthread_sigmask(SIG_BLOCK, &signals->watched, &signals->mask_before);

    int failure = pthread_create(&signals->waiter, NULL, forward_signals, signals);
    if (failure) {
        pthread_sigmask(SIG_SETMASK, &signals->mask_before, NULL);
        close(signals->pipe[0]);
        close(signals->pipe[1]);
        return FAIL(error, ERROR_INPUT, "cannot start the viewer: %s", strerror(failure));
    }
    return true;
}

int signals_take(struct signals *signals)
{
    unsigned char byte;
    return read(signals->pipe[0], &byte, 1) == 1 ? byte : 0;
}

void signals_suspend(void)
{
    /* Curses has a handler of its own, which would restore the terminal a second time. */
    struct sigaction stop = { .sa_handler = SIG_DFL }, before;
    sigset_t only_stop;
    sigemptyset(&only_stop);
    sigaddset(&only_stop, SIGTSTP);

    sigaction(SIGTSTP, &stop, &before);
    pthread_sigmask(SIG_UNBLOCK, &only_stop, NULL);
    raise(SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &only_stop, NULL);
    sigaction(SIGTSTP, &before, NULL);
}

void signals_stop(struct signals *signals)
{
    /* The waiter ends when its next write fails. */
    close(signals->pipe[0]);
    pthread_kill(signals->waiter, SIGWINCH);
    pthread_join(signals->waiter, NULL);
    close(signals->pipe[1]);
    pthread_sigmask(SIG_SETMASK, &signals->mask_before, NULL);
}
