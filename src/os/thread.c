#include "os/thread.h"

#include "base/memory.h"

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

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t before = signals_hold();
    bool started = pthread_create(thread, NULL, run, argument) == 0;
    signals_resume(&before);
    return started;
}

static void *run_side_task(void *context)
{
    const struct side_task *task = context;
    task->run(task->context);
    return NULL;
}

void side_task_start(struct side_task *task, void (*run)(void *), void *context, size_t steps)
{
    enum { STEPS_WORTH_A_THREAD = 50000 };
    *task = (struct side_task){ .run = run, .context = context };
    task->has_thread =
        steps >= STEPS_WORTH_A_THREAD && thread_start(&task->thread, run_side_task, task);
    if (!task->has_thread)
        run(context);
}

void side_task_wait(struct side_task *task)
{
    if (task->has_thread)
        pthread_join(task->thread, NULL);
    task->has_thread = false;
}
