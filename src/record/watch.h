/* Traces a running process from start to end, for a command that has nothing else to do meanwhile.
 */
#ifndef STACKDIVE_RECORD_WATCH_H
#define STACKDIVE_RECORD_WATCH_H

#include "io/input.h"
#include "record/diagnostics.h"

struct watch {
    struct target target;
    double duration_ms; /* 0 is until the user interrupts it */
    void (*on_start)(const struct watch *watch); /* may be NULL */
};

/*
 * Runs a session until its duration is over, the target ends, or the user interrupts it. Fails only
 * if nothing was recorded. `why` is set as by session_finish().
 */
bool watch_into(const struct watch *watch, struct provider_list providers, struct file *file,
                enum session_end *end, struct error *why);
/* Records what the report needs, by default for as long as it needs, as an input. */
struct input *watch_for_report(struct watch watch, const char *report, struct warnings *warnings,
                               struct error *error);

#endif
