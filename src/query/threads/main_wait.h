/*
 * Main may well wait on a task for as long as the program lives, and no frame shows which task that
 * is. So its wait is judged by what the rest of the program does. Only waits.c needs this.
 */
#ifndef STACKDIVE_QUERY_THREADS_MAIN_WAIT_H
#define STACKDIVE_QUERY_THREADS_MAIN_WAIT_H

#include "query/threads/waits.h"

enum main_wait {
    MAIN_RESTS, /* while tasks get done, or until a client or the end comes */
    MAIN_MAY_HANG, /* nothing happens, but there may be a reason for that */
    MAIN_HANGS,
};

/* The wait is one of Main's for a task, and lasts to the end. It takes a pass over the stretches.
 */
enum main_wait main_wait_judge(const struct tracks *tracks, const struct wait *wait);

#endif
