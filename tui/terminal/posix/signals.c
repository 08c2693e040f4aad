#include "tui/terminal/posix/signals.h"

#include "os/posix.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

struct signals {
    sigset_t watched, mask_before;
    int pipe[2];
    struct thread *waiter;
};

static void forward_signals(void *context)
{
    struct signals *signals = context;
    int number;
    while (sigwait(&signals->watched, &number) == 0) {
        unsigned char byte = (unsigned char)number;
        if (write(signals->pipe[1], &byte, 1) != 1)
            break;
    }
}

/* Systems differ in the signals that end a program, but agree on those that do not. */
static sigset_t signals_to_watch(void)
{
    static const int harmless[] = { SIGCHLD, SIGCONT, SIGURG, SIGTTIN, SIGTTOU };
    static const int always[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH, SIGPIPE };
    sigset_t set;
    sigemptyset(&set);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (signal_has_default_action(number))
            sigaddset(&set, number);
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        sigdelset(&set, harmless[i]);
    for (size_t i = 0; fault_signal_at(i); i++)
        sigdelset(&set, fault_signal_at(i));
    for (size_t i = 0; i < COUNT_OF(always); i++)
        sigaddset(&set, always[i]);
    return set;
}

struct signals *signals_start(struct error *error)
{
    struct signals *signals = allocate(1, sizeof *signals);
    signals->watched = signals_to_watch();
    if (pipe(signals->pipe) != 0) {
        error_set(error, ERROR_INPUT, "cannot start the viewer: %s", strerror(errno));
    } else if ((signals->waiter = thread_start(forward_signals, signals))) {
        pthread_sigmask(SIG_BLOCK, &signals->watched, &signals->mask_before);
        return signals;
    } else {
        error_set(error, ERROR_INPUT, "cannot start the viewer: %s", strerror(EAGAIN));
        close(signals->pipe[0]);
        close(signals->pipe[1]);
    }
    free(signals);
    return NULL;
}

int signals_descriptor(const struct signals *signals)
{
    return signals->pipe[0];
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
    thread_signal(signals->waiter, SIGWINCH);
    thread_join(signals->waiter);
    close(signals->pipe[1]);
    pthread_sigmask(SIG_SETMASK, &signals->mask_before, NULL);
    free(signals);
}
