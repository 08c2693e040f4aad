/*
 * A record is what an event means, whichever format and provider it came from. The analyses see
 * records, and read any other field of an event by name. To decode a new event, give it a row in
 * its provider's file (see decoders.h) and, if it is of a new kind, a member of the union below.
 */
#ifndef STACKDIVE_DECODE_RECORD_H
#define STACKDIVE_DECODE_RECORD_H

#include "base/buffer.h"
#include "events/event.h"
#include "model/trace.h"

/* The comments name the member of a record's union that each kind fills. */
enum record_kind {
    KIND_OTHER,
    KIND_SETTINGS, /* settings */
    KIND_INTERVAL, /* interval */
    KIND_CUT, /* cause; the recording broke off, and its recorder says why */

    /* These stacks arrive as records of their own. All but the last fill `stack`. */
    KIND_STACK,
    KIND_KERNEL_KEY,
    KIND_USER_KEY,
    KIND_KEY_DEFINITION,
    KIND_CLR_STACK,
    KIND_USER_HALF,

    KIND_PROCESS, /* process */
    KIND_PROCESS_INFO, /* process; the process itself tells its command line */
    KIND_THREAD_START, /* thread_name, as do the next three */
    KIND_THREAD_END,
    KIND_THREAD_RUNDOWN,
    KIND_THREAD_NAME,
    KIND_THREAD_CPU, /* thread_cpu; the system was asked about the thread */
    KIND_IMAGE, /* image; a whole executable file is loaded, unloaded or listed */
    KIND_IMAGE_ID, /* image; only its link time or its PDB */
    KIND_MAPPING, /* image; a part of a file is mapped, and never reported again */
    KIND_MODULE, /* image; only its module id, path and PDB */
    KIND_METHOD, /* code */
    KIND_IL_MAP, /* il_map */
    KIND_SYMBOL, /* code; a native function, which has only a name */

    KIND_SAMPLE, /* sample; a timer interrupted a CPU */
    KIND_THREAD_SAMPLE, /* sample; the runtime looked at a thread, running or not */
    KIND_SWITCH, /* context_switch */
    KIND_WAIT, /* wait_ticks; a thread leaves the CPU, and the length of its absence is known */
    KIND_READY, /* woken_tid */
    KIND_DISK_INIT, /* disk */
    KIND_DISK_DONE, /* disk */
    KIND_HARD_FAULT,
    KIND_TCP_RECEIVE, /* packet */
    KIND_ACCESS_VIOLATION, /* fault_address */

    KIND_THROW, /* thrown */
    KIND_CATCH, /* handler */
    KIND_CATCH_END,
    KIND_FINALLY,
    KIND_FINALLY_END,
    KIND_FILTER,
    KIND_FILTER_END,
    KIND_ALLOCATION, /* allocation */
    KIND_SAMPLED_ALLOCATION,
    KIND_CONTENTION, /* contention */
    KIND_CONTENTION_END, /* contention */
    KIND_HANDLE_WAIT, /* a thread starts or ends a wait on a handle */
    KIND_POOL_SIZE, /* is_for_starvation */
    KIND_COLLECTION, /* gc; a collection starts */
    KIND_GC_STEP, /* gc; also the end of a suspension, whatever that was for */
    KIND_GC_MARK, /* gc_mark */
    KIND_SUSPENSION, /* may_be_for_sampler, and the two after it */
    KIND_TASK, /* task */
    KIND_EVENT_SOURCE,

    /* These come from a profiler that traces every call. */
    KIND_CALL, /* call */
    KIND_RETURN, /* call; also a tail call, or a frame that an exception unwinds */
    KIND_TRACED_THROW, /* traced_throw */
    KIND_TRACED_OUTCOME, /* traced_throw */
    KIND_TRACED_METHOD, /* traced_method */
    KIND_TRACED_THREAD, /* traced_thread */
    KIND_TRACED_THREAD_NAME, /* traced_thread */

    KIND_COUNT,
};

/* A set of kinds is a uint64_t. */
#define KIND_BIT(kind) (UINT64_C(1) << (kind))
#define KIND_RANGE(first, last) (KIND_BIT((last) + 1) - KIND_BIT(first))
#define ALL_KINDS (KIND_BIT(KIND_COUNT) - 1)

/* What a record reports of a process, a thread, an image or a method. */
enum lifetime_change {
    CHANGE_NONE,
    CHANGE_START,
    CHANGE_END,
    CHANGE_OPENING_RUNDOWN,
    CHANGE_CLOSING_RUNDOWN
};

struct cursor;
struct record;

/* What all events of one type mean. These are constants of the decoders. */
struct record_type {
    enum record_kind kind;
    void (*read)(struct record *record, struct cursor *payload); /* NULL if it fills nothing */
    enum lifetime_change change;
    bool is_bookkeeping; /* it describes the recording, and appears in no source */
    bool takes_no_stack;
    const char *role; /* what a thread that logs it is for, or NULL */
};

/* This is the only role of a thread that replaces an earlier one. */
#define IO_WORKER_ROLE ".NET IO ThreadPool Worker"

/* A process id and a thread id. Either is NO_ID when it is not known. */
struct subject {
    int64_t pid, tid;
};

/* Text as the payload holds it, which costs nothing until record_add_text() converts it. */
struct raw_text {
    struct bytes bytes;
    enum { RAW_UTF8, RAW_UTF16, RAW_KERNEL_PATH } encoding;
};

enum { THROW_NESTED = 2, THROW_AGAIN = 4 };
/* Such a throw repeats what a dying runtime printed. It has no stack, and its thread is unknown. */
enum { THROW_PRINTED = 1 << 16 };
enum heap { HEAP_SMALL, HEAP_LARGE, HEAP_PINNED };

/* The ids of tasks are unique only within one process and one family. */
enum task_family { TASK_SCHEDULED, TASK_WAITED_FOR, TASK_POOL_WORK, TASK_IO_WORK, TASK_TIMER };
enum task_action {
    TASK_CREATE,
    TASK_CREATE_IF_NEW,
    TASK_START,
    TASK_RESUME,
    TASK_END,
    TASK_AFRESH
};
enum task_manner { TASK_OF_THREAD, TASK_EXPLICIT, TASK_AWAITED, TASK_BLOCKING, TASK_RECURRING };

/* Each is 0 unless this record states it. */
struct settings_record {
    uint64_t kernel_flags, runtime_keywords;
    unsigned runtime_version;
};

struct process_record {
    struct raw_text image, command_line;
    struct raw_text title; /* Linux's name for it, such as "kworker/0:1" */
    bool may_be_running; /* so a start need not be that of a new process */
};

struct image_record {
    uint64_t module_id, base, size;
    struct raw_text path, pdb_name;
    uint32_t link_time, pdb_age;
    struct guid pdb_guid;
    bool has_pdb;
    bool is_precompiled; /* the path is a native image's, such as mscorlib.ni.dll */
};

/* The IL offsets of one version of a method's code. */
struct il_map_record {
    uint64_t method_id;
    bool comes_first; /* the record of that code follows it; otherwise it went before */
    bool is_of_cold_code;
    uint32_t count;
    struct bytes il_offsets, native_offsets;
};

void il_map_record_read(const struct il_map_record *map, uint32_t index, int32_t *il_offset,
                        uint32_t *native_offset);

struct sample_record {
    bool is_managed; /* a thread sample found its thread running managed code */
    bool has_count; /* a profile sample has either a count or an address */
    uint64_t count; /* of the intervals that it stands for */
    uint64_t address; /* of the interrupted instruction */
};

struct call_record {
    enum call_kind kind;
    uint64_t function_id, sequence;
    struct bytes values;
    bool has_lost_values; /* the profiler could not capture them */
    bool has_cut_values; /* the payload ends within them */
};

struct task_record {
    enum task_action action;
    enum task_family family;
    enum task_manner manner;
    bool is_observation; /* its stack shows where its thread is */
    uint64_t id;
};

/* The comments name the members of a gc_record that each step fills. */
enum gc_step {
    GC_TRIGGERED, /* its stack asked for the collection, or made the allocation that needs it */
    GC_SUSPENDED,
    GC_STARTED, /* number, generation, cause, kind */
    GC_SIZE_BEFORE, /* bytes, of one of the collector's heaps */
    GC_FINISHED, /* number */
    GC_SIZE_AFTER, /* bytes, promoted_bytes */
    GC_RESUMED,
};
enum gc_cause { GC_FOR_SMALL_OBJECTS, GC_FOR_LARGE_OBJECTS, GC_INDUCED, GC_FOR_OTHER_CAUSE };
enum gc_kind { GC_BLOCKING, GC_BACKGROUND, GC_FOREGROUND };

struct gc_record {
    enum gc_step step;
    uint32_t number, generation; /* the generation is NONE if the runtime does not say */
    enum gc_cause cause; /* the field Reason says more */
    enum gc_kind kind;
    double bytes, promoted_bytes;
};

/* It borrows from its event, and is valid for as long. */
struct record {
    const struct event *event;
    const struct record_type *type;
    enum record_kind kind;
    struct subject subject; /* whom it is about */
    struct subject actor; /* the thread that it happened on, to which its stack belongs */
    bool is_bookkeeping; /* as its type says; also an idle sample, or a precompiled method */
    bool is_whole; /* if not, the payload ended early and the missing fields are zero */

    /* A pass fills in these two. Both are NONE until then. */
    uint32_t thread; /* the actor's index in the trace's threads */
    uint32_t raw_stack; /* stays NONE in a format whose stacks come late */

    union {
        struct settings_record settings;
        struct {
            double ms; /* between profile samples; 0 if the record is about another counter */
            bool is_stated; /* and not only implied by a change of the interval */
            bool is_burst; /* instead, the sampler runs for `ms` from now, and then perhaps not */
        } interval;
        struct {
            int64_t event_ticks; /* the time of the event that it belongs to */
            uint64_t key;
            struct bytes addresses;
        } stack;
        struct process_record process;
        struct raw_text thread_name, cause;
        struct {
            double cpu_ms, ready_ms; /* on a CPU, and waiting for one */
            double interval_ms; /* that holds both, and ends with the event */
            struct raw_text name;
        } thread_cpu;
        struct image_record image;
        struct {
            uint64_t id, module_id, start, size;
            struct raw_text type, name, signature;
            uint32_t token; /* 0 for a method that is in no assembly's metadata */
            bool is_stub, is_jitted;
        } code;
        struct il_map_record il_map;

        struct sample_record sample;
        struct {
            uint32_t new_tid, old_tid;
        } context_switch;
        uint64_t wait_ticks;
        uint32_t woken_tid;
        struct {
            uint64_t request, ticks;
        } disk;
        struct {
            struct bytes to, from; /* IPv4 addresses */
        } packet;
        uint64_t fault_address;

        struct {
            struct raw_text type, message;
            struct raw_text method; /* only with THROW_PRINTED */
            unsigned flags;
        } thrown;
        struct raw_text handler; /* the signature of the method that catches */
        struct {
            struct raw_text type;
            enum heap heap;
            bool is_random; /* the runtime picked one byte at random, and this object held it */
            int64_t bytes; /* since the last such record; if `is_random`, those of the object */
        } allocation;
        struct {
            bool is_native;
            uint64_t lock, object, owner_tid;
            double duration_ns; /* at its end; 0 when the runtime does not say */
        } contention;
        struct {
            uint32_t heap;
            bool marks_handles;
        } gc_mark;
        struct gc_record gc;
        struct {
            bool may_be_for_sampler;
            bool is_for_starvation;
            bool is_for_collection;
            bool is_later_pause; /* of a background collection that is under way */
        };
        struct task_record task;

        struct call_record call;
        struct {
            uint64_t number;
            struct raw_text type;
            enum exception_status status;
        } traced_throw;
        struct {
            uint64_t function_id;
            struct raw_text name, type, path;
            uint32_t token;
            bool has_token;
        } traced_method;
        struct {
            uint32_t number, tid; /* the profiler names threads by a number of its own */
            struct raw_text name;
        } traced_thread;
    };
};

/* This searches a table, so a loop over events should keep the answer for each type. */
const struct record_type *record_type_of(const struct event_type *type);

/* These two serve record_read(). A kernel record names its subject and actor in its payload. */
void kernel_read_ids(struct record *record);
void record_read_payload(struct record *record);

/*
 * Decodes an event of that type. This runs for every event, so it fills the large union only if its
 * kind is among the `wanted`.
 */
static inline void record_read(struct record *record, const struct event *event,
                               const struct record_type *type, uint64_t wanted)
{
    record->event = event;
    record->type = type;
    record->kind = type->kind;
    record->subject = record->actor = (struct subject){ event->pid, event->tid };
    record->is_bookkeeping = type->is_bookkeeping;
    record->is_whole = true;
    record->thread = record->raw_stack = NONE;
    if (event->type->provider == PROVIDER_KERNEL || event->type->provider == PROVIDER_IMAGE_ID)
        kernel_read_ids(record);
    /* Only the payload of such a record tells its thread. */
    wanted |= KIND_BIT(KIND_THREAD_CPU);
    if ((wanted & KIND_BIT(type->kind)) && type->read)
        record_read_payload(record);
}

/* Appends the text as UTF-8. */
void record_add_text(const struct record *record, struct raw_text text, struct buffer *out);
/* Returns the trace's own copy of the text. `scratch` is overwritten. */
const char *record_text(const struct record *record, struct raw_text text, struct trace *trace,
                        struct buffer *scratch);

static inline bool is_kernel_address(uint64_t address, unsigned pointer_size)
{
    return address >= (pointer_size == 8 ? UINT64_C(0xFFFF000000000000) : UINT64_C(0x80000000));
}

static inline uint32_t process_of_thread(const struct trace *trace, uint32_t thread)
{
    return thread == NONE ? NONE : trace->threads.items[thread].process;
}

static inline int64_t pid_of_thread(const struct trace *trace, uint32_t thread)
{
    uint32_t process = process_of_thread(trace, thread);

    return process == NONE ? NO_ID : trace->processes.items[process].pid;
}

#endif
