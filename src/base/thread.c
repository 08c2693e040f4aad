#include "base/thread.h"

sigset_t signals_hold(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void signals_resume(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t before = signals_hold();
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    signals_resume(&before);
    return started;
}
