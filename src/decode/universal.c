/* Decodes the universal events, with which a nettrace describes a whole Linux machine. */
#include "decode/decoders.h"

static struct raw_text read_counted(struct cursor *c)
{
    return (struct raw_text){ cursor_take(c, cursor_u16(c)), RAW_UTF8 };
}

static void read_process(struct record *record, struct cursor *c)
{
    record->process = (struct process_record){ .may_be_running = true };
    if (record->type->change == CHANGE_END)
        return;
    (void)cursor_varint(c);
    record->process.title = read_counted(c);
}

static void read_mapping(struct record *record, struct cursor *c)
{
    uint64_t id = cursor_varint(c), start = cursor_varint(c), end = cursor_varint(c);

    (void)cursor_varint(c);
    record->image = (struct image_record){
        .module_id = id, .base = start, .size = end - start, .path = read_counted(c)
    };
    if (end < start)
        cursor_fail(c);
}

static void read_symbol(struct record *record, struct cursor *c)
{
    record->code.id = cursor_varint(c);
    record->code.module_id = cursor_varint(c);
    record->code.start = cursor_varint(c);
    uint64_t last = cursor_varint(c);
    record->code.size = last - record->code.start + 1;
    record->code.name = read_counted(c);
    if (last < record->code.start)
        cursor_fail(c);
}

static void read_sample(struct record *record, struct cursor *c)
{
    record->sample = (struct sample_record){ .has_count = true, .count = cursor_varint(c) };
}

static void read_wait(struct record *record, struct cursor *c)
{
    record->wait_ticks = cursor_varint(c);
}

/* These two events have a name but no fixed id. */
static bool is_cpu(const struct event_type *type)
{
    return strcmp(type->name, "cpu") == 0;
}

static bool is_cswitch(const struct event_type *type)
{
    return strcmp(type->name, "cswitch") == 0;
}

static const struct decoding_rule rules[] = {
    EVENT(UNIVERSAL_SYSTEM, 0, KIND_PROCESS, read_process, CHANGE_OPENING_RUNDOWN),
    EVENT(UNIVERSAL_SYSTEM, 1, KIND_PROCESS, read_process, CHANGE_START),
    EVENT(UNIVERSAL_SYSTEM, 2, KIND_PROCESS, read_process, CHANGE_END),
    EVENT(UNIVERSAL_SYSTEM, 3, KIND_MAPPING, read_mapping),
    EVENT(UNIVERSAL_SYSTEM, 4, KIND_SYMBOL, read_symbol, BOOKKEEPING),
    EVENTS_IF(UNIVERSAL_EVENTS, is_cpu, KIND_SAMPLE, read_sample),
    EVENTS_IF(UNIVERSAL_EVENTS, is_cswitch, KIND_WAIT, read_wait),
};

const struct decoder universal_decoder = { rules, COUNT_OF(rules) };
