/*
 * Watches a running process without end, and gives the recent past as a nettrace whenever it is
 * asked. A helper process does the work, so events are read and bursts are timed whatever the
 * caller does meanwhile. While the caller is suspended, and once it has ended, no session is open.
 */
#ifndef STACKDIVE_RECORD_MONITOR_H
#define STACKDIVE_RECORD_MONITOR_H

#include "formats/nettrace/splice.h"
#include "record/diagnostics.h"

enum { DEFAULT_WINDOW_MS = 30 * 1000, DEFAULT_DUTY_PERCENT = 5 };
/* So many windows are kept, or all while they are shown; but never more bytes of events than this.
 */
enum { KEPT_WINDOWS = 10, MOST_KEPT_BYTES = 24 << 20 };
/* Each update reads the window anew, in several times its size, so a storm of events shortens it.
 */
enum { MOST_WINDOW_BYTES = 4 << 20 };

struct monitor_settings {
    double window_ms;
    bool shows_all; /* that is kept, and not only the window */
    double duty_percent; /* of the time in which the sampler runs */
};

struct monitor_state {
    struct splice_extent extent;
    struct error trouble; /* a line for the user, or of kind ERROR_NONE while all is well */
    bool has_ended; /* the trouble is for good, and the past is all there will be */
};

struct monitor;

/* Call it before any other thread starts. It does not wait for the target. */
struct monitor *monitor_start(const struct target *target, struct monitor_settings settings,
                              struct error *error);
/* Applies the settings. It may be called while another thread takes a trace. */
void monitor_tune(struct monitor *monitor, struct monitor_settings settings);
/*
 * Applies the settings, and returns a temporary file with the nettrace. The first call waits for
 * the names of methods. After a failure, which includes being cancelled, it can only be stopped.
 */
struct file *monitor_take(struct monitor *monitor, struct monitor_settings settings,
                          struct monitor_state *state, struct progress *progress,
                          struct error *error);
/* Ends the sessions, and waits for that only as long as a healthy target takes. Accepts NULL. */
void monitor_stop(struct monitor *monitor);

#endif
