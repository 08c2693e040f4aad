#include "os/thread.h"

void side_task_start(struct side_task *task, void (*run)(void *), void *context, size_t steps)
{
    enum { STEPS_WORTH_A_THREAD = 50000 };
    task->thread = steps >= STEPS_WORTH_A_THREAD ? thread_start(run, context) : NULL;
    if (!task->thread)
        run(context);
}

void side_task_wait(struct side_task *task)
{
    thread_join(task->thread);
    task->thread = NULL;
}
