/* Decodes the events of the .NET runtime and its libraries, which ETL and nettrace files share. */
#include "decode/decoders.h"

#include <math.h>

static void read_runtime_version(struct record *record, struct cursor *c)
{
    enum { CORECLR = 2 };

    cursor_skip(c, 2);
    bool is_coreclr = cursor_u16(c) == CORECLR;
    cursor_skip(c, 8);
    record->settings =
        (struct settings_record){ .runtime_version = is_coreclr ? cursor_u16(c) : 0 };
}

static void read_keywords(struct record *record, struct cursor *c)
{
    record->settings = (struct settings_record){ .runtime_keywords = cursor_u64(c) };
}

static void read_stack(struct record *record, struct cursor *c)
{
    cursor_skip(c, 4);
    size_t size = (size_t)cursor_u32(c) * record->event->pointer_size;
    record->stack.addresses = cursor_take(c, MIN(size, cursor_left(c)));
}

static void read_process_info(struct record *record, struct cursor *c)
{
    record->process = (struct process_record){ .command_line = read_utf16(c) };
}

static void read_module(struct record *record, struct cursor *c)
{
    record->image = (struct image_record){ .module_id = cursor_u64(c) };
    cursor_skip(c, 16);
    record->image.path = read_utf16(c);
    record->image.is_precompiled = bytes_equal(record->image.path.bytes, cursor_text16(c));
    /* Only from version 2 on does the event name the PDB, after the id of the runtime. */
    if (cursor_left(c) <= 2)
        return;
    cursor_skip(c, 2);
    record->image.pdb_guid = cursor_guid(c);
    record->image.pdb_age = cursor_u32(c);
    record->image.pdb_name = read_utf16(c);
    record->image.has_pdb = record->image.pdb_name.bytes.size > 0;
}

static void read_method(struct record *record, struct cursor *c)
{
    enum { JITTED = 8, STUB = 0x10 };

    record->code.id = cursor_u64(c);
    record->code.module_id = cursor_u64(c);
    record->code.start = cursor_u64(c);
    record->code.size = cursor_u32(c);
    record->code.token = cursor_u32(c);
    uint32_t flags = cursor_u32(c);
    record->code.is_jitted = flags & JITTED;
    record->code.is_stub = flags & STUB;
    record->code.type = read_utf16(c);
    record->code.name = read_utf16(c);
    record->code.signature = read_utf16(c);
    if (record->event->type->provider == PROVIDER_CLR)
        record->is_bookkeeping = !record->code.is_jitted;
}

static void read_il_map(struct record *record, struct cursor *c)
{
    enum { CLOSING_RUNDOWN_ID = 150 };
    struct il_map_record *map = &record->il_map;

    map->comes_first = record->event->type->id == CLOSING_RUNDOWN_ID;
    map->method_id = cursor_u64(c);
    cursor_skip(c, 8);
    map->is_of_cold_code = cursor_u8(c) != 0;
    map->count = cursor_u16(c);
    map->il_offsets = cursor_take(c, map->count * sizeof(int32_t));
    map->native_offsets = cursor_take(c, map->count * sizeof(uint32_t));
}

void il_map_record_read(const struct il_map_record *map, uint32_t index, int32_t *il_offset,
                        uint32_t *native_offset)
{
    struct cursor il = cursor_over(map->il_offsets), native = cursor_over(map->native_offsets);

    cursor_skip(&il, index * sizeof *il_offset);
    cursor_skip(&native, index * sizeof *native_offset);
    *il_offset = (int32_t)cursor_u32(&il);
    *native_offset = cursor_u32(&native);
}

static void read_thread_sample(struct record *record, struct cursor *c)
{
    enum { MANAGED = 2 };

    record->sample = (struct sample_record){ .is_managed = cursor_u32(c) == MANAGED };
}

static void read_throw(struct record *record, struct cursor *c)
{
    record->thrown.type = read_utf16(c);
    record->thrown.message = read_utf16(c);
    cursor_skip(c, record->event->pointer_size + 4U);
    record->thrown.flags = cursor_u16(c);
}

static void read_catch(struct record *record, struct cursor *c)
{
    cursor_skip(c, 16);
    record->handler = read_utf16(c);
}

static void read_allocation_tick(struct record *record, struct cursor *c)
{
    int64_t amount = (int32_t)cursor_u32(c);

    record->allocation.is_random = false;
    record->allocation.heap = (enum heap)cursor_u32(c);
    cursor_skip(c, 2);
    int64_t wide_amount = (int64_t)cursor_u64(c);
    record->allocation.bytes = wide_amount ? wide_amount : amount;
    cursor_skip(c, record->event->pointer_size);
    record->allocation.type = read_utf16(c);
}

static void read_allocation_sampled(struct record *record, struct cursor *c)
{
    record->allocation.is_random = true;
    record->allocation.heap = (enum heap)cursor_u32(c);
    cursor_skip(c, 2U + record->event->pointer_size);
    record->allocation.type = read_utf16(c);
    cursor_skip(c, record->event->pointer_size);
    uint64_t size = cursor_u64(c);
    record->allocation.bytes = (int64_t)MIN(size, INT64_MAX);
}

static void read_contention(struct record *record, struct cursor *c)
{
    record->contention.is_native = cursor_u8(c);
    cursor_skip(c, 2);
    record->contention.lock = read_pointer(record, c);
    record->contention.object = read_pointer(record, c);
    record->contention.owner_tid = cursor_u64(c);
}

static void read_contention_end(struct record *record, struct cursor *c)
{
    cursor_skip(c, 3);
    double ns = cursor_f64(c);
    record->contention.duration_ns = isfinite(ns) && ns > 0 ? ns : 0;
}

static void read_pool_throughput(struct record *record, struct cursor *c)
{
    (void)c;
    record->is_for_starvation = false;
}

static void read_pool_size(struct record *record, struct cursor *c)
{
    enum { STARVATION = 6, COOPERATIVE_BLOCKING = 8 };

    cursor_skip(c, 12);
    uint32_t reason = cursor_u32(c);
    record->is_for_starvation = reason == STARVATION || reason == COOPERATIVE_BLOCKING;
}

static void read_tpl_task(struct record *record, struct cursor *c)
{
    enum { FIRST_ID = 7, SYNCHRONOUS = 1 };
    static const struct task_record by_id[] = {
        { TASK_CREATE_IF_NEW, TASK_SCHEDULED, TASK_EXPLICIT, true, 0 },
        { TASK_START, TASK_SCHEDULED, TASK_EXPLICIT, true, 0 },
        { TASK_END, TASK_SCHEDULED, TASK_EXPLICIT, false, 0 },
        { TASK_CREATE, TASK_WAITED_FOR, TASK_AWAITED, true, 0 },
        { TASK_RESUME, TASK_WAITED_FOR, TASK_AWAITED, true, 0 },
        { TASK_CREATE, TASK_SCHEDULED, TASK_EXPLICIT, true, 0 },
    };

    record->task = by_id[record->event->type->id - FIRST_ID];
    cursor_skip(c, 8);
    record->task.id = cursor_u32(c);
    if (record->task.manner == TASK_AWAITED && cursor_u32(c) == SYNCHRONOUS)
        record->task.manner = TASK_BLOCKING;
}

static void read_pool_task(struct record *record, struct cursor *c)
{
    enum { WORKER_WAIT = 57, DEQUEUE = 62, IO_DEQUEUE = 64 };
    uint32_t id = record->event->type->id;
    enum task_action action = id == DEQUEUE || id == IO_DEQUEUE ? TASK_START : TASK_CREATE;

    record->task = (struct task_record){ id == WORKER_WAIT ? TASK_AFRESH : action,
                                         id > DEQUEUE ? TASK_IO_WORK : TASK_POOL_WORK,
                                         TASK_EXPLICIT, false, read_pointer(record, c) };
}

static void read_framework_task(struct record *record, struct cursor *c)
{
    enum { ENQUEUE = 30, TIMER_SEND = 150 };
    uint32_t id = record->event->type->id;
    bool is_timer = id >= TIMER_SEND;

    record->task =
        (struct task_record){ id == ENQUEUE || id == TIMER_SEND ? TASK_CREATE : TASK_START,
                              is_timer ? TASK_TIMER : TASK_POOL_WORK,
                              is_timer ? TASK_RECURRING : TASK_EXPLICIT, false, cursor_u64(c) };
}

/* PerfView logs the keywords with which it enabled the runtime's provider. */
static bool is_perfview(const struct event_type *type)
{
    return is_of_provider(type,
                          (struct guid)GUID(0xa8a71ac1, 0x040f, 0x54a2, 0x07ca, 0x00a89b5ab761));
}

static bool is_asp_net_request(const struct event_type *type)
{
    return type->opcode == 1 && is_of_provider(type, (struct guid)GUID(0xaff081fe, 0x0247, 0x4275,
                                                                       0x9c4e, 0x021f3dc1da35));
}

/* An EventSource's GUID is a hash of its name, which makes it one of version 5. */
static bool is_of_event_source(const struct event_type *type)
{
    enum { MANIFEST_ID = 0xFFFE };

    return type->provider_guid.bytes[7] >> 4 == 5 && type->id != MANIFEST_ID;
}

#define POOL_WORKER .role = ".NET ThreadPool Worker"

static const struct decoding_rule rules[] = {
    EVENT(CLR, 10, KIND_ALLOCATION, read_allocation_tick),
    EVENTS(CLR, 13, 14, KIND_OTHER, .role = ".NET Finalizer Thread"),
    EVENT(CLR, 20, KIND_SAMPLED_ALLOCATION),
    EVENT(CLR, 32, KIND_SAMPLED_ALLOCATION),
    EVENT(CLR, 54, KIND_POOL_SIZE, read_pool_throughput, .role = ".NET ThreadPool"),
    EVENT(CLR, 55, KIND_POOL_SIZE, read_pool_size),
    EVENT(CLR, 57, KIND_TASK, read_pool_task),
    EVENT(CLR, 64, KIND_TASK, read_pool_task, .role = IO_WORKER_ROLE),
    EVENTS(CLR, 61, 65, KIND_TASK, read_pool_task),
    EVENT(CLR, 80, KIND_THROW, read_throw),
    EVENT(CLR, 81, KIND_CONTENTION, read_contention),
    EVENT(CLR, 82, KIND_CLR_STACK, read_stack, BOOKKEEPING),
    EVENT(CLR, 91, KIND_CONTENTION_END, read_contention_end),
    EVENT(CLR, 143, KIND_METHOD, read_method, CHANGE_START),
    EVENT(CLR, 144, KIND_METHOD, read_method, CHANGE_END),
    EVENTS(CLR, 152, 153, KIND_MODULE, read_module),
    EVENT(CLR, 190, KIND_IL_MAP, read_il_map, BOOKKEEPING),
    EVENT(CLR, 250, KIND_CATCH, read_catch),
    EVENT(CLR, 251, KIND_CATCH_END),
    EVENT(CLR, 252, KIND_FINALLY),
    EVENT(CLR, 253, KIND_FINALLY_END),
    EVENT(CLR, 254, KIND_FILTER),
    EVENT(CLR, 255, KIND_FILTER_END),
    EVENT(CLR, 301, KIND_HANDLE_WAIT, .change = CHANGE_START),
    EVENT(CLR, 302, KIND_HANDLE_WAIT, .change = CHANGE_END),
    EVENT(CLR, 303, KIND_ALLOCATION, read_allocation_sampled),

    EVENT(CLR_RUNDOWN, 0, KIND_OTHER, BOOKKEEPING),
    EVENT(CLR_RUNDOWN, 143, KIND_METHOD, read_method, CHANGE_OPENING_RUNDOWN, STACKLESS),
    EVENT(CLR_RUNDOWN, 144, KIND_METHOD, read_method, CHANGE_CLOSING_RUNDOWN, BOOKKEEPING),
    EVENT(CLR_RUNDOWN, 148, KIND_OTHER, NULL, CHANGE_CLOSING_RUNDOWN, STACKLESS),
    EVENTS(CLR_RUNDOWN, 149, 150, KIND_IL_MAP, read_il_map, BOOKKEEPING),
    EVENT(CLR_RUNDOWN, 153, KIND_MODULE, read_module, CHANGE_OPENING_RUNDOWN, STACKLESS),
    EVENT(CLR_RUNDOWN, 154, KIND_MODULE, read_module, CHANGE_CLOSING_RUNDOWN, STACKLESS),
    EVENT(CLR_RUNDOWN, 187, KIND_SETTINGS, read_runtime_version, STACKLESS),
    EVENTS(CLR_RUNDOWN, 0, UINT32_MAX, KIND_OTHER, STACKLESS),

    EVENT(SAMPLE_PROFILER, 0, KIND_THREAD_SAMPLE, read_thread_sample),
    EVENT(EVENTPIPE, 1, KIND_PROCESS_INFO, read_process_info),
    EVENTS(TPL, 7, 12, KIND_TASK, read_tpl_task),
    EVENT(FRAMEWORK, 30, KIND_TASK, read_framework_task),
    EVENT(FRAMEWORK, 31, KIND_TASK, read_framework_task, POOL_WORKER),
    EVENTS(FRAMEWORK, 140, 143, KIND_EVENT_SOURCE),
    EVENT(FRAMEWORK, 150, KIND_TASK, read_framework_task),
    EVENT(FRAMEWORK, 151, KIND_TASK, read_framework_task, POOL_WORKER),

    EVENT_IF(OTHER, 13, is_perfview, KIND_SETTINGS, read_keywords),
    EVENTS_IF(OTHER, is_asp_net_request, KIND_OTHER, .role = "Incoming Request Thread"),
    EVENTS_IF(OTHER, is_of_event_source, KIND_EVENT_SOURCE),
};

const struct decoder clr_decoder = { rules, COUNT_OF(rules) };
