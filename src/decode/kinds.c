#include "decode/kinds.h"

#include "base/cursor.h"

enum { HIDDEN = 1, STACKLESS = 2, CLOSING = 4, RECORD = HIDDEN | STACKLESS };
enum { MANIFEST_ID = 0xFFFE, HOOK_IMAGE_LOAD = 0x030A };

struct rule {
    enum provider provider;
    uint32_t first_id, last_id;
    enum event_kind kind;
    unsigned flags;
    const char *role;
};

#define POOL_WORKER_ROLE ".NET ThreadPool Worker"
#define BACKGROUND_GC_ROLE ".NET Background GC Thread"

/* The first rule that fits decides. */
static const struct rule rules[] = {
    { PROVIDER_KERNEL, 0x010A, 0x010B, KIND_DISK_DONE, STACKLESS, NULL },
    { PROVIDER_KERNEL, 0x010C, 0x010D, KIND_DISK_INIT, 0, NULL },
    { PROVIDER_KERNEL, 0x010E, 0x010E, KIND_OTHER, STACKLESS, NULL },
    { PROVIDER_KERNEL, 0x020F, 0x020F, KIND_ACCESS_VIOLATION, 0, NULL },
    { PROVIDER_KERNEL, 0x0220, 0x0220, KIND_HARD_FAULT, 0, NULL },
    { PROVIDER_KERNEL, 0x0301, 0x0303, KIND_PROCESS, 0, NULL },
    { PROVIDER_KERNEL, 0x0304, 0x0304, KIND_PROCESS, CLOSING, NULL },
    { PROVIDER_KERNEL, HOOK_IMAGE_LOAD, HOOK_IMAGE_LOAD, KIND_IMAGE, 0, NULL },
    { PROVIDER_KERNEL, 0x0400, 0x0400, KIND_OTHER, RECORD, NULL },
    { PROVIDER_KERNEL, 0x0420, 0x0420, KIND_OTHER, RECORD, NULL },
    { PROVIDER_KERNEL, 0x0423, 0x0424, KIND_OTHER, RECORD, NULL },
    { PROVIDER_KERNEL, 0x0501, 0x0501, KIND_THREAD_START, 0, NULL },
    { PROVIDER_KERNEL, 0x0502, 0x0502, KIND_THREAD_END, 0, NULL },
    { PROVIDER_KERNEL, 0x0503, 0x0503, KIND_THREAD_RUNDOWN, RECORD, NULL },
    { PROVIDER_KERNEL, 0x0504, 0x0504, KIND_THREAD_RUNDOWN, RECORD | CLOSING, NULL },
    { PROVIDER_KERNEL, 0x0524, 0x0524, KIND_SWITCH, 0, NULL },
    { PROVIDER_KERNEL, 0x0532, 0x0532, KIND_READY, 0, NULL },
    { PROVIDER_KERNEL, 0x0548, 0x0548, KIND_THREAD_NAME, 0, NULL },
    { PROVIDER_KERNEL, 0x060B, 0x060B, KIND_TCP_RECEIVE, 0, NULL },
    { PROVIDER_KERNEL, 0x0F2E, 0x0F2E, KIND_SAMPLE, 0, NULL },
    { PROVIDER_KERNEL, 0x0F48, 0x0F49, KIND_INTERVAL, 0, NULL },
    { PROVIDER_KERNEL, 0x1402, 0x1403, KIND_IMAGE, 0, NULL },
    { PROVIDER_KERNEL, 0x1404, 0x1404, KIND_IMAGE, CLOSING, NULL },
    { PROVIDER_KERNEL, 0x140A, 0x140A, KIND_IMAGE, 0, NULL },
    { PROVIDER_KERNEL, 0x1820, 0x1820, KIND_STACK, RECORD, NULL },
    { PROVIDER_KERNEL, 0x1823, 0x1824, KIND_KEY_DEFINITION, RECORD, NULL },
    { PROVIDER_KERNEL, 0x1825, 0x1825, KIND_KERNEL_KEY, RECORD, NULL },
    { PROVIDER_KERNEL, 0x1826, 0x1826, KIND_USER_KEY, RECORD, NULL },
    { PROVIDER_IMAGE_ID, 0, UINT32_MAX, KIND_IMAGE_ID, RECORD, NULL },

    { PROVIDER_CLR, 1, 1, KIND_GC_START, 0, NULL },
    { PROVIDER_CLR, 9, 9, KIND_SUSPENSION, 0, NULL },
    { PROVIDER_CLR, 10, 10, KIND_ALLOCATION, 0, NULL },
    { PROVIDER_CLR, 13, 14, KIND_OTHER, 0, ".NET Finalizer Thread" },
    { PROVIDER_CLR, 20, 20, KIND_SAMPLED_ALLOCATION, 0, NULL },
    { PROVIDER_CLR, 32, 32, KIND_SAMPLED_ALLOCATION, 0, NULL },
    { PROVIDER_CLR, 54, 54, KIND_OTHER, 0, ".NET ThreadPool" },
    { PROVIDER_CLR, 57, 57, KIND_TASK, 0, NULL },
    { PROVIDER_CLR, 64, 64, KIND_TASK, 0, IO_WORKER_ROLE },
    { PROVIDER_CLR, 61, 65, KIND_TASK, 0, NULL },
    { PROVIDER_CLR, 80, 80, KIND_THROW, 0, NULL },
    { PROVIDER_CLR, 81, 81, KIND_CONTENTION, 0, NULL },
    { PROVIDER_CLR, 82, 82, KIND_CLR_STACK, RECORD, NULL },
    { PROVIDER_CLR, 91, 91, KIND_CONTENTION_END, 0, NULL },
    { PROVIDER_CLR, 143, 144, KIND_METHOD, 0, NULL },
    { PROVIDER_CLR, 152, 153, KIND_MODULE, 0, NULL },
    { PROVIDER_CLR, 190, 190, KIND_OTHER, RECORD, NULL },
    { PROVIDER_CLR, 202, 202, KIND_GC_MARK, 0, NULL },
    { PROVIDER_CLR, 250, 250, KIND_CATCH, 0, NULL },
    { PROVIDER_CLR, 251, 251, KIND_CATCH_END, 0, NULL },
    { PROVIDER_CLR, 252, 252, KIND_FINALLY, 0, NULL },
    { PROVIDER_CLR, 253, 253, KIND_FINALLY_END, 0, NULL },
    { PROVIDER_CLR, 254, 254, KIND_FILTER, 0, NULL },
    { PROVIDER_CLR, 255, 255, KIND_FILTER_END, 0, NULL },
    { PROVIDER_CLR, 303, 303, KIND_ALLOCATION, 0, NULL },

    { PROVIDER_CLR_RUNDOWN, 0, 0, KIND_OTHER, RECORD, NULL },
    { PROVIDER_CLR_RUNDOWN, 143, 143, KIND_METHOD, STACKLESS, NULL },
    { PROVIDER_CLR_RUNDOWN, 144, 144, KIND_METHOD, RECORD | CLOSING, NULL },
    { PROVIDER_CLR_RUNDOWN, 148, 148, KIND_OTHER, STACKLESS | CLOSING, NULL },
    { PROVIDER_CLR_RUNDOWN, 149, 150, KIND_OTHER, RECORD, NULL },
    { PROVIDER_CLR_RUNDOWN, 153, 153, KIND_MODULE, STACKLESS, NULL },
    { PROVIDER_CLR_RUNDOWN, 154, 154, KIND_MODULE, STACKLESS | CLOSING, NULL },
    { PROVIDER_CLR_RUNDOWN, 0, UINT32_MAX, KIND_OTHER, STACKLESS, NULL },

    { PROVIDER_CLR_PRIVATE, 9, 9, KIND_GC_MARK, 0, NULL },
    { PROVIDER_CLR_PRIVATE, 11, 11, KIND_OTHER, 0, BACKGROUND_GC_ROLE },
    { PROVIDER_CLR_PRIVATE, 13, 13, KIND_OTHER, 0, BACKGROUND_GC_ROLE },
    { PROVIDER_CLR_PRIVATE, 20, 21, KIND_OTHER, 0, BACKGROUND_GC_ROLE },

    { PROVIDER_SAMPLE_PROFILER, 0, 0, KIND_THREAD_SAMPLE, 0, NULL },
    { PROVIDER_EVENTPIPE, 1, 1, KIND_PROCESS_INFO, 0, NULL },
    { PROVIDER_TPL, 7, 12, KIND_TASK, 0, NULL },
    { PROVIDER_FRAMEWORK, 30, 30, KIND_TASK, 0, NULL },
    { PROVIDER_FRAMEWORK, 31, 31, KIND_TASK, 0, POOL_WORKER_ROLE },
    { PROVIDER_FRAMEWORK, 140, 143, KIND_EVENT_SOURCE, 0, NULL },
    { PROVIDER_FRAMEWORK, 150, 150, KIND_TASK, 0, NULL },
    { PROVIDER_FRAMEWORK, 151, 151, KIND_TASK, 0, POOL_WORKER_ROLE },

    { PROVIDER_UNIVERSAL_SYSTEM, 0, 2, KIND_UNIVERSAL_PROCESS, 0, NULL },
    { PROVIDER_UNIVERSAL_SYSTEM, 3, 3, KIND_UNIVERSAL_MAPPING, 0, NULL },
    { PROVIDER_UNIVERSAL_SYSTEM, 4, 4, KIND_UNIVERSAL_SYMBOL, RECORD, NULL },
};

static bool is_provider(const struct event_type *type, struct guid guid)
{
    return guid_equal(&type->provider_guid, &guid);
}

/* These are known by name or by GUID, since they have no number or no fixed id. */
static struct traits traits_without_rule(const struct event_type *type)
{
    const struct guid kernel_tracing = GUID(0xb675ec37, 0xbdb6, 0x4648, 0xbc92, 0xf3fdc74d3ca2);
    const struct guid metadata = GUID(0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff, 0x839482e37671);
    const struct guid asp_net = GUID(0xaff081fe, 0x0247, 0x4275, 0x9c4e, 0x021f3dc1da35);
    bool has_hashed_guid = type->provider_guid.bytes[7] >> 4 == 5;
    struct traits traits = { .kind = KIND_OTHER };

    if (type->provider == PROVIDER_UNIVERSAL_EVENTS && strcmp(type->name, "cpu") == 0)
        traits.kind = KIND_UNIVERSAL_CPU;
    else if (type->provider == PROVIDER_UNIVERSAL_EVENTS && strcmp(type->name, "cswitch") == 0)
        traits.kind = KIND_UNIVERSAL_SWITCH;
    else if (is_provider(type, kernel_tracing) && type->id == 18)
        traits = (struct traits){ KIND_USER_HALF, true, true, false, NULL };
    else if (is_provider(type, metadata))
        traits.is_bookkeeping = traits.takes_no_stack = true;
    else if (is_provider(type, asp_net) && type->opcode == 1)
        traits.role = "Incoming Request Thread";
    else if (type->provider == PROVIDER_OTHER && has_hashed_guid && type->id != MANIFEST_ID)
        traits.kind = KIND_EVENT_SOURCE;
    return traits;
}

struct traits traits_of(const struct event_type *type, bool is_etl)
{
    bool is_method_event = type->provider == PROVIDER_CLR && type->id >= 140 && type->id <= 144;

    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const struct rule *rule = &rules[i];
        if (rule->provider == type->provider && type->id >= rule->first_id &&
            type->id <= rule->last_id)
            return (struct traits){ rule->kind, rule->flags & HIDDEN,
                                    (rule->flags & STACKLESS) || (is_method_event && !is_etl),
                                    rule->flags & CLOSING, rule->role };
    }
    return traits_without_rule(type);
}

enum change change_of(const struct event_type *type)
{
    if (type->provider == PROVIDER_CLR)
        return type->id == 143 ? CHANGE_START : CHANGE_END;
    if (type->provider == PROVIDER_CLR_RUNDOWN)
        return type->id == 143 ? CHANGE_OPENING_RUNDOWN : CHANGE_CLOSING_RUNDOWN;
    return (type->id & 0xFF) == (HOOK_IMAGE_LOAD & 0xFF) ? CHANGE_START
                                                         : (enum change)(type->id & 0xFF);
}

bool sample_is_managed(const struct event *event)
{
    struct cursor c = cursor_over(event->payload);

    return cursor_u32(&c) == 2;
}

bool sample_is_idle(const struct event *event)
{
    enum { IN_DPC_OR_INTERRUPT = 3 };
    struct cursor c = cursor_over(event->payload);

    cursor_skip(&c, event->pointer_size);
    uint32_t tid = cursor_u32(&c);
    cursor_skip(&c, 2);
    return tid == 0 && !(cursor_u8(&c) & IN_DPC_OR_INTERRUPT);
}

bool method_is_jitted(const struct event *event)
{
    enum { FLAGS_OFFSET = 32, JITTED = 8 };
    struct cursor c = cursor_over(event->payload);

    cursor_skip(&c, FLAGS_OFFSET);
    return cursor_u32(&c) & JITTED;
}

uint64_t disk_request_of(const struct event *event, enum event_kind kind)
{
    struct cursor c = cursor_over(event->payload);

    if (kind == KIND_DISK_DONE)
        cursor_skip(&c, 24U + event->pointer_size);
    return cursor_pointer(&c, event->pointer_size);
}
