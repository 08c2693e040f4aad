#include "os/thread.h"

#include "base/memory.h"
#include "os/posix.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

int fault_signal_at(size_t index)
{
    static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS };
    return index < COUNT_OF(faults) ? faults[index] : 0;
}

bool signal_has_default_action(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

sigset_t signals_hold(void)
{
    sigset_t all, before;
    sigfillset(&all);
    /* A fault that is blocked ends the program without its handler. */
    for (size_t i = 0; fault_signal_at(i); i++)
        sigdelset(&all, fault_signal_at(i));
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void signals_resume(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

struct thread {
    pthread_t id;
    void (*run)(void *);
    void *argument;
};

static void *run_thread(void *context)
{
    const struct thread *thread = context;
    thread->run(thread->argument);
    return NULL;
}

struct thread *thread_start(void (*run)(void *), void *argument)
{
    enum { STACK_SIZE = 8 << 20 }; /* musl would give 128 KB */
    struct thread *thread = allocate(1, sizeof *thread);
    *thread = (struct thread){ .run = run, .argument = argument };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t before = signals_hold();
    int failure = pthread_create(&thread->id, &attributes, run_thread, thread);
    signals_resume(&before);
    pthread_attr_destroy(&attributes);
    if (!failure)
        return thread;
    free(thread);
    return NULL;
}

void thread_join(struct thread *thread)
{
    if (thread)
        pthread_join(thread->id, NULL);
    free(thread);
}

void thread_abandon(struct thread *thread)
{
    pthread_detach(thread->id);
}

void thread_signal(struct thread *thread, int number)
{
    pthread_kill(thread->id, number);
}

struct wakeup {
    int pipe[2];
};

struct wakeup *wakeup_new(void)
{
    struct wakeup wakeup;
    if (pipe(wakeup.pipe) != 0)
        return NULL;
    return memcpy(allocate(1, sizeof wakeup), &wakeup, sizeof wakeup);
}

void wakeup_set(struct wakeup *wakeup)
{
    write_all(wakeup->pipe[1], bytes_of("", 1));
}

bool wakeup_wait(const struct wakeup *wakeup, int milliseconds)
{
    return poll(&(struct pollfd){ .fd = wakeup->pipe[0], .events = POLLIN }, 1, milliseconds) > 0;
}

void wakeup_take(struct wakeup *wakeup)
{
    char byte;
    while (read(wakeup->pipe[0], &byte, 1) < 0 && errno == EINTR)
        continue;
}

int wakeup_descriptor(const struct wakeup *wakeup)
{
    return wakeup->pipe[0];
}

void wakeup_free(struct wakeup *wakeup)
{
    close(wakeup->pipe[0]);
    close(wakeup->pipe[1]);
    free(wakeup);
}
