/* Threads that leave all signals to the thread that the program chose for them. */
#ifndef STACKDIVE_OS_THREAD_H
#define STACKDIVE_OS_THREAD_H

#include <stdbool.h>
#include <stddef.h>

/* Returns NULL when the system has no thread to give. */
struct thread *thread_start(void (*run)(void *), void *argument);
/* Waits for the thread's end, and releases it. Accepts NULL. */
void thread_join(struct thread *thread);
/* Lets a thread that is stuck run on until the process ends. */
void thread_abandon(struct thread *thread);

/* A flag that one thread sets and another waits for. Returns NULL, with errno, on failure. */
struct wakeup *wakeup_new(void);
void wakeup_set(struct wakeup *wakeup);
/* Waits for at most so long, and tells whether the flag is set. */
bool wakeup_wait(const struct wakeup *wakeup, int milliseconds);
/* Waits until the flag is set, and clears it. */
void wakeup_take(struct wakeup *wakeup);
void wakeup_free(struct wakeup *wakeup);

/* Work that is done on another core while the caller does other things. */
struct side_task {
    struct thread *thread;
};

/* Does the work on the spot when its `steps` are too few to pay for a thread, or there is none. */
void side_task_start(struct side_task *task, void (*run)(void *), void *context, size_t steps);
/* Accepts a zeroed task. */
void side_task_wait(struct side_task *task);

#endif
