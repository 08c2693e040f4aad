/*
 * Main or a consumer may well wait on a task for as long as the program lives, and no frame shows
 * which task that is. So such a wait is judged by what the rest of the program does.
 */
#ifndef STACKDIVE_QUERY_THREADS_TASK_WAITS_H
#define STACKDIVE_QUERY_THREADS_TASK_WAITS_H

#include "query/threads/waits.h"

enum main_wait {
    MAIN_RESTS, /* while tasks get done, or until a client or the end comes */
    MAIN_MAY_HANG, /* nothing happens, but there may be a reason for that */
    MAIN_HANGS,
};

/* The wait is one of Main's for a task, and lasts to the end. It takes a pass over the stretches.
 */
enum main_wait main_wait_judge(const struct tracks *tracks, const struct wait *wait);

/* Whether the program has read a channel in the way that lets a thread block on it. */
bool blocks_on_channels(const struct trace *trace);
/* In such a program, whether the wait could be a consumer's for its next item. */
bool may_await_item(const struct tracks *tracks, const struct wait *wait);

#endif
