/* Decodes the events of DebugTools' profiler, which traces every call. */
#include "decode/decoders.h"

enum { ENTER_DETAILED = 4, LEAVE_DETAILED = 5, TO_UNMANAGED = 7, METHOD_DETAILED = 14 };

static void read_call(struct record *record, struct cursor *c)
{
    uint32_t id = record->event->type->id;
    bool has_values = id == ENTER_DETAILED || id == LEAVE_DETAILED;

    record->call = (struct call_record){ .kind = has_values ? CALL_DETAILED : CALL_PLAIN };
    record->call.function_id = cursor_u64(c);
    record->call.sequence = cursor_u64(c);
    uint32_t failure = cursor_u32(c);
    record->call.has_lost_values = has_values && failure != 0;
    if (has_values && failure == 0) {
        /* The call counts even if its values are cut short. */
        struct cursor rest = *c;
        record->call.values = cursor_take(&rest, cursor_u32(&rest));
        record->call.has_cut_values = !cursor_ok(&rest);
    }
}

/* The same event marks the call into other code and the return from it. */
static void read_transition(struct record *record, struct cursor *c)
{
    enum { REASON_CALL = 0 };
    bool leaves_managed = record->event->type->id == TO_UNMANAGED;

    record->call = (struct call_record){ .kind = leaves_managed ? CALL_MANAGED_TO_UNMANAGED
                                                                : CALL_UNMANAGED_TO_MANAGED };
    record->call.function_id = cursor_u64(c);
    record->call.sequence = cursor_u64(c);
    if (cursor_u32(c) != REASON_CALL)
        record->kind = KIND_RETURN;
}

static void read_throw(struct record *record, struct cursor *c)
{
    record->traced_throw.number = cursor_u64(c);
    record->traced_throw.type = read_utf16(c);
}

static void read_outcome(struct record *record, struct cursor *c)
{
    record->traced_throw.number = cursor_u64(c);
    uint32_t status = cursor_u32(c);
    record->traced_throw.status = MIN(status, EXCEPTION_STATUS_UNKNOWN);
}

static void read_method(struct record *record, struct cursor *c)
{
    record->traced_method.function_id = cursor_u64(c);
    record->traced_method.name = read_utf16(c);
    record->traced_method.type = read_utf16(c);
    record->traced_method.path = read_utf16(c);
    record->traced_method.has_token = record->event->type->id == METHOD_DETAILED;
    record->traced_method.token = record->traced_method.has_token ? cursor_u32(c) : 0;
}

static void read_thread(struct record *record, struct cursor *c)
{
    record->traced_thread.number = cursor_u32(c);
    if (record->kind == KIND_TRACED_THREAD)
        record->traced_thread.tid = cursor_u32(c);
    else
        record->traced_thread.name = read_utf16(c);
}

static const struct decoding_rule rules[] = {
    EVENT(DEBUGTOOLS, 1, KIND_CALL, read_call),
    EVENTS(DEBUGTOOLS, 2, 3, KIND_RETURN, read_call),
    EVENT(DEBUGTOOLS, 4, KIND_CALL, read_call),
    EVENTS(DEBUGTOOLS, 5, 6, KIND_RETURN, read_call),
    EVENTS(DEBUGTOOLS, 7, 8, KIND_CALL, read_transition),
    EVENT(DEBUGTOOLS, 9, KIND_TRACED_THROW, read_throw),
    EVENT(DEBUGTOOLS, 10, KIND_RETURN, read_call),
    EVENT(DEBUGTOOLS, 11, KIND_TRACED_OUTCOME, read_outcome),
    EVENTS(DEBUGTOOLS, 13, 14, KIND_TRACED_METHOD, read_method),
    EVENT(DEBUGTOOLS, 16, KIND_TRACED_THREAD, read_thread, CHANGE_START),
    EVENT(DEBUGTOOLS, 17, KIND_TRACED_THREAD, read_thread, CHANGE_END),
    EVENT(DEBUGTOOLS, 18, KIND_TRACED_THREAD_NAME, read_thread),
};

const struct decoder debugtools_decoder = { rules, COUNT_OF(rules) };
