/* What each type of event means to the analyses, decided once per type. */
#ifndef STACKDIVE_DECODE_KINDS_H
#define STACKDIVE_DECODE_KINDS_H

#include "events/event.h"

enum event_kind {
    KIND_OTHER,

    /* Stacks that arrive as records of their own. */
    KIND_STACK,
    KIND_KERNEL_KEY,
    KIND_USER_KEY,
    KIND_KEY_DEFINITION,
    KIND_CLR_STACK,
    KIND_USER_HALF,

    /* Processes, threads and their code. */
    KIND_PROCESS,
    KIND_PROCESS_INFO,
    KIND_THREAD_START,
    KIND_THREAD_END,
    KIND_THREAD_RUNDOWN,
    KIND_THREAD_NAME,
    KIND_IMAGE,
    KIND_IMAGE_ID,
    KIND_METHOD,
    KIND_MODULE,

    /* The Windows kernel at work. */
    KIND_INTERVAL,
    KIND_SAMPLE,
    KIND_SWITCH,
    KIND_READY,
    KIND_DISK_INIT,
    KIND_DISK_DONE,
    KIND_HARD_FAULT,
    KIND_TCP_RECEIVE,
    KIND_ACCESS_VIOLATION,

    /* The .NET runtime at work. */
    KIND_THREAD_SAMPLE,
    KIND_THROW,
    KIND_CATCH,
    KIND_CATCH_END,
    KIND_FINALLY,
    KIND_FINALLY_END,
    KIND_FILTER,
    KIND_FILTER_END,
    KIND_ALLOCATION,
    KIND_SAMPLED_ALLOCATION,
    KIND_CONTENTION,
    KIND_CONTENTION_END,
    KIND_GC_START,
    KIND_GC_MARK,
    KIND_SUSPENSION,
    KIND_TASK,
    KIND_EVENT_SOURCE,

    /* A machine-wide recording on Linux. */
    KIND_UNIVERSAL_PROCESS,
    KIND_UNIVERSAL_MAPPING,
    KIND_UNIVERSAL_SYMBOL,
    KIND_UNIVERSAL_CPU,
    KIND_UNIVERSAL_SWITCH,

    KIND_COUNT,
};

/* For sets of kinds. */
#define KIND_BIT(kind) (UINT64_C(1) << (kind))
#define ALL_KINDS (KIND_BIT(KIND_COUNT) - 1)

/* The kernel's opcodes for processes, threads and images. */
enum change { CHANGE_START = 1, CHANGE_END, CHANGE_OPENING_RUNDOWN, CHANGE_CLOSING_RUNDOWN };

struct traits {
    enum event_kind kind;
    bool is_bookkeeping; /* it describes the recording, and appears in no source */
    bool takes_no_stack;
    bool is_closing_rundown;
    const char *role; /* what logging it says about a thread, or NULL */
};

struct traits traits_of(const struct event_type *type, bool is_etl);

/* The one role that replaces an earlier one. */
#define IO_WORKER_ROLE ".NET IO ThreadPool Worker"

/* What a process, thread, image or method event reports. */
enum change change_of(const struct event_type *type);
/* Whether a thread sample found its thread running managed code. */
bool sample_is_managed(const struct event *event);
/* Whether a profile sample found the CPU with nothing to do, not even a DPC or an interrupt. */
bool sample_is_idle(const struct event *event);
bool method_is_jitted(const struct event *event);
/* The request that a disk event starts or completes. */
uint64_t disk_request_of(const struct event *event, enum event_kind kind);

#endif
