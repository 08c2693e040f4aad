/* A thread beside a report, which draws its progress or waits for the signal that ends --follow. */
#ifndef STACKDIVE_CLI_WATCHER_H
#define STACKDIVE_CLI_WATCHER_H

#include "base/progress.h"

struct watcher;

/* Draws on standard error once the work has lasted a moment. NULL if there is no thread for it. */
struct watcher *watcher_show_progress(struct progress *progress);
/* Turns SIGINT, SIGTERM and SIGHUP into a cancellation. */
struct watcher *watcher_cancel_on_signal(struct progress *progress);
/* Erases the progress line. Accepts NULL. */
void watcher_stop(struct watcher *watcher);

#endif
