/* Threads that leave all signals to the thread that the program chose for them. */
#ifndef STACKDIVE_BASE_THREAD_H
#define STACKDIVE_BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* False when the system has no thread to give. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* Holds back every signal from this thread, until signals_resume() is given the result. */
sigset_t signals_hold(void);
void signals_resume(const sigset_t *before);

#endif
