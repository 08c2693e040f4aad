/* Why a thread was off the CPU: for a disk, the network or another thread, or for a CPU itself. */
#ifndef STACKDIVE_ANALYSIS_SOURCES_WAIT_CAUSES_H
#define STACKDIVE_ANALYSIS_SOURCES_WAIT_CAUSES_H

#include "analysis/job.h"

#define WAIT_KINDS \
    (KIND_BIT(KIND_DISK_INIT) | KIND_BIT(KIND_DISK_DONE) | KIND_BIT(KIND_HARD_FAULT) | \
     KIND_BIT(KIND_TCP_RECEIVE))

struct blocked_span {
    uint32_t thread, stack;
    double start_ms, end_ms;
    uint16_t blocked_cpu, woken_cpu;
    uint32_t idle_cpus; /* just before it ended */
};

struct wait_causes;

struct wait_causes *wait_causes_new(struct job *job);
/* These take the kinds above, and KIND_READY if the job does. */
void wait_causes_take(struct wait_causes *causes, const struct record *record);
void wait_causes_replay(struct wait_causes *causes, const struct note *note);

/* Adds the samples of a span, with the frames that explain it. */
void wait_causes_explain(struct wait_causes *causes, struct blocked_span span);
void wait_causes_switch_in(struct wait_causes *causes, uint32_t thread);
void wait_causes_switch_out(struct wait_causes *causes, uint32_t thread);
void wait_causes_free(struct wait_causes *causes);

#endif
