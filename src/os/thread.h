/* Threads that leave all signals to the thread that the program chose for them. */
#ifndef STACKDIVE_OS_THREAD_H
#define STACKDIVE_OS_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* False when the system has no thread to give. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Work that is done on another core while the caller does other things. */
struct side_task {
    void (*run)(void *context);
    void *context;
    pthread_t thread;
    bool has_thread;
};

/* Does the work on the spot when its `steps` are too few to pay for a thread, or there is none. */
void side_task_start(struct side_task *task, void (*run)(void *), void *context, size_t steps);
/* Accepts a zeroed task. */
void side_task_wait(struct side_task *task);

/* The signals of a crash or of abort(), which go to the thread at fault. 0 past the last. */
int fault_signal_at(size_t index);
/* Whether it is neither ignored, as under nohup, nor handled, as by a profiler or a sanitizer. */
bool signal_has_default_action(int number);

/* Holds back all other signals from this thread, until signals_resume() is given the result. */
sigset_t signals_hold(void);
void signals_resume(const sigset_t *before);

#endif
