#include "cli/watcher.h"

#include "os/thread.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { FIRST_DRAW_MS = 300, REDRAW_MS = 100, LINE_WIDTH = 48 };

struct watcher {
    struct progress *progress;
    pthread_t thread;
    int wake[2]; /* a pipe that closes to stop the drawing */
    sigset_t signals;
    bool waits_for_signal;
};

static void draw(const struct progress *progress)
{
    const char *stage = progress->stage;
    uint64_t done = progress->done, total = progress->total;
    char line[LINE_WIDTH + 1];
    if (total)
        snprintf(line, sizeof line, "stackdive: %s %.0f%%", stage ? stage : "working",
                 100 * (double)MIN(done, total) / (double)total);
    else
        snprintf(line, sizeof line, "stackdive: %s...", stage ? stage : "working");
    fprintf(stderr, "\r%-*s", LINE_WIDTH, line);
}

static void *keep_drawing(void *state)
{
    struct watcher *watcher = state;
    struct pollfd stop = { .fd = watcher->wake[0], .events = POLLIN };
    bool drawn = false;
    while (poll(&stop, 1, drawn ? REDRAW_MS : FIRST_DRAW_MS) == 0) {
        draw(watcher->progress);
        drawn = true;
    }
    if (drawn)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    return NULL;
}

struct watcher *watcher_show_progress(struct progress *progress)
{
    struct watcher *watcher = allocate(1, sizeof *watcher);
    watcher->progress = progress;
    if (pipe(watcher->wake) == 0) {
        if (thread_start(&watcher->thread, keep_drawing, watcher))
            return watcher;
        close(watcher->wake[0]);
        close(watcher->wake[1]);
    }
    free(watcher);
    return NULL;
}

static void *wait_for_signal(void *state)
{
    struct watcher *watcher = state;
    int number;
    sigwait(&watcher->signals, &number);
    watcher->progress->cancelled = true;
    return NULL;
}

struct watcher *watcher_cancel_on_signal(struct progress *progress)
{
    struct watcher *watcher = allocate(1, sizeof *watcher);
    *watcher = (struct watcher){ .progress = progress, .waits_for_signal = true };
    sigemptyset(&watcher->signals);
    sigaddset(&watcher->signals, SIGINT);
    sigaddset(&watcher->signals, SIGTERM);
    /* A signal that is waited for arrives even if it is ignored, as under nohup. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&watcher->signals, SIGHUP);
    if (!thread_start(&watcher->thread, wait_for_signal, watcher)) {
        free(watcher);
        return NULL;
    }
    pthread_sigmask(SIG_BLOCK, &watcher->signals, NULL);
    return watcher;
}

void watcher_stop(struct watcher *watcher)
{
    if (!watcher)
        return;
    if (watcher->waits_for_signal)
        pthread_kill(watcher->thread, SIGINT);
    else
        close(watcher->wake[1]);
    pthread_join(watcher->thread, NULL);
    if (!watcher->waits_for_signal)
        close(watcher->wake[0]);
    free(watcher);
}
