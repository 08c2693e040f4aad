/*
 * The viewer on a running process. Each generation is a document of its own, read from the nettrace
 * that a monitor makes of the recent past. The documents that the screen has left behind are
 * closed, so memory does not grow with the time.
 */
#ifndef STACKDIVE_TUI_APP_ATTACHMENT_H
#define STACKDIVE_TUI_APP_ATTACHMENT_H

#include "record/monitor.h"
#include "tui/app/worker.h"

struct attachment {
    struct target target;
    const char *title; /* for the top line */
    struct monitor_settings settings; /* for the next generation */
    struct monitor *monitor;
    struct monitor_state shown; /* with the newest generation */
    bool shows_all;
    double ordered_ms; /* by the clock: when the newest generation was asked for */

    /* Only jobs use these. */
    struct file *trace; /* of the newest document */
    ARRAY(struct document *) earlier;
};

/* Finds the process of --pid, and starts to watch it. Call it before any other thread starts. */
struct attachment *attachment_open(struct arena *arena, const struct options *options,
                                   struct error *error);
/* Call it once no view is left. Accepts NULL. */
void attachment_close(struct attachment *attachment);

/* Returns the job that reads the next generation, or the first. */
struct worker_job attachment_order_advance(struct app *app);
/* Returns how long to wait for the next, once the newest is on the screen. */
double attachment_pause_ms(const struct attachment *attachment);
/* Whether a key has asked for another stretch of time than is shown. Accepts NULL. */
bool attachment_is_outdated(const struct attachment *attachment);
/* Adds, for the top line, how much time is shown and how much of it was sampled. */
void attachment_describe(const struct attachment *attachment, struct buffer *out);

/* These are keys, and say so if the viewer is not on a process. */
void attachment_toggle_window(struct app *app);
void attachment_next_duty(struct app *app);

#endif
