/* Decodes the events of the Windows kernel, and those that ETW and merging add to a trace. */
#include "decode/decoders.h"

#include "events/fields.h"

static int64_t id_at(const struct event *event, size_t offset, int64_t otherwise)
{
    struct cursor c = cursor_over(event->payload);

    cursor_skip(&c, offset);
    uint32_t id = cursor_u32(&c);
    return cursor_ok(&c) ? id : otherwise;
}

static struct subject thread_at(const struct event *event, size_t offset)
{
    int64_t tid = id_at(event, offset, event->tid);

    return (struct subject){ tid == 0 ? 0 : tid == event->tid ? event->pid : NO_ID, tid };
}

static struct subject ids_at(const struct event *event, size_t offset)
{
    return (struct subject){ id_at(event, offset, NO_ID), id_at(event, offset + 4, NO_ID) };
}

/* Where only the subject is set, one thread logs the event about another or about a process. */
void kernel_read_ids(struct record *record)
{
    const struct event *event = record->event;
    const struct subject nobody = { NO_ID, NO_ID };
    size_t pointer = event->pointer_size;

    switch (record->kind) {
    case KIND_SWITCH:
        record->subject = record->actor = thread_at(event, 0);
        break;
    case KIND_SAMPLE:
        record->subject = record->actor = thread_at(event, pointer);
        break;
    case KIND_DISK_DONE:
        record->subject = record->actor = thread_at(event, 32 + 2 * pointer);
        break;
    case KIND_HARD_FAULT:
        record->subject = record->actor = thread_at(event, 16 + 2 * pointer);
        break;
    case KIND_STACK:
    case KIND_KERNEL_KEY:
    case KIND_USER_KEY:
        record->subject = record->actor = ids_at(event, 8);
        break;
    case KIND_DISK_INIT:
        record->subject = thread_at(event, pointer);
        break;
    case KIND_THREAD_START:
    case KIND_THREAD_END:
    case KIND_THREAD_NAME:
        record->subject = ids_at(event, 0);
        break;
    case KIND_THREAD_RUNDOWN:
        record->subject = ids_at(event, 0);
        record->actor = nobody;
        break;

    case KIND_PROCESS:
        record->subject = (struct subject){ id_at(event, pointer, NO_ID), NO_ID };
        break;
    case KIND_IMAGE:
        record->subject.pid = id_at(event, 2 * pointer, NO_ID);
        record->subject.tid = record->subject.pid == event->pid ? event->tid : NO_ID;
        break;
    case KIND_TCP_RECEIVE:
        record->subject = (struct subject){ id_at(event, 0, NO_ID), NO_ID };
        break;
    default:
        /* Merging adds its events afterwards, on no thread. */
        if (event->type->provider == PROVIDER_IMAGE_ID)
            record->actor = nobody;
    }
}

static void read_group_masks(struct record *record, struct cursor *c)
{
    record->settings = (struct settings_record){ .kernel_flags = cursor_u64(c) };
}

/* A recorder sets the interval as it starts and restores it as it ends, so the old one held. */
static void read_interval(struct record *record, struct cursor *c)
{
    enum { COLLECTION_START = 0x0F49, TIMER = 0, UNITS_PER_MS = 10000 };
    uint32_t source = cursor_u32(c), new_interval = cursor_u32(c), old_interval = cursor_u32(c);

    record->interval.is_burst = false;
    record->interval.is_stated = record->event->type->id == COLLECTION_START;
    uint32_t interval = record->interval.is_stated ? new_interval : old_interval;
    record->interval.ms = source == TIMER ? (double)interval / UNITS_PER_MS : 0;
}

static void read_stack(struct record *record, struct cursor *c)
{
    if (record->kind != KIND_KEY_DEFINITION) {
        record->stack.event_ticks = (int64_t)cursor_u64(c);
        cursor_skip(c, 8);
    }
    if (record->kind != KIND_STACK)
        record->stack.key = read_pointer(record, c);
    record->stack.addresses = cursor_take(c, cursor_left(c));
}

static void skip_user(struct cursor *c, size_t pointer_size)
{
    size_t start = c->position;

    if (cursor_u32(c) == 0)
        return;
    cursor_seek(c, start + 2 * pointer_size + 1);
    cursor_skip(c, 6 + 4 * (size_t)cursor_u8(c));
}

static void read_process(struct record *record, struct cursor *c)
{
    size_t pointer = record->event->pointer_size;
    uint8_t version = record->event->type->version;

    cursor_skip(c, pointer + 16 + (version >= 3 ? pointer : 0) + (version >= 4 ? 4 : 0));
    skip_user(c, pointer);
    record->process = (struct process_record){ .image = { cursor_text8(c), RAW_UTF8 } };
    record->process.command_line = read_utf16(c);
}

static void read_thread(struct record *record, struct cursor *c)
{
    size_t pointer = record->event->pointer_size;

    cursor_skip(c, record->kind == KIND_THREAD_NAME ? 8 : 16 + 7 * pointer);
    record->thread_name = read_utf16(c);
}

/* The layout differs between versions, which the event's schema knows. */
static void read_image(struct record *record, struct cursor *c)
{
    const struct event *event = record->event;
    struct image_record image = { 0 };
    struct field path;
    uint64_t link_time = 0;

    event_field_integer(event, "TimeDateStamp", &link_time);
    image.link_time = (uint32_t)link_time;
    if (event_field_integer(event, "ImageBase", &image.base) &&
        event_field_integer(event, "ImageSize", &image.size) &&
        event_field(event, "FileName", &path))
        image.path = (struct raw_text){ path.value, RAW_KERNEL_PATH };
    else
        cursor_fail(c);
    record->image = image;
}

static void read_link_time(struct record *record, struct cursor *c)
{
    record->image = (struct image_record){ .base = read_pointer(record, c) };
    cursor_skip(c, record->event->pointer_size);
    record->subject = (struct subject){ cursor_u32(c), NO_ID };
    record->image.link_time = cursor_u32(c);
}

static void read_pdb(struct record *record, struct cursor *c)
{
    record->image = (struct image_record){ .base = read_pointer(record, c), .has_pdb = true };
    record->subject = (struct subject){ cursor_u32(c), NO_ID };
    record->image.pdb_guid = cursor_guid(c);
    record->image.pdb_age = cursor_u32(c);
    record->image.pdb_name = (struct raw_text){ cursor_text8(c), RAW_UTF8 };
}

static void read_sample(struct record *record, struct cursor *c)
{
    enum { IN_DPC_OR_INTERRUPT = 3 };

    record->sample = (struct sample_record){ .address = read_pointer(record, c) };
    uint32_t tid = cursor_u32(c);
    cursor_skip(c, 2);
    record->is_bookkeeping = tid == 0 && !(cursor_u8(c) & IN_DPC_OR_INTERRUPT);
}

static void read_switch(struct record *record, struct cursor *c)
{
    record->context_switch.new_tid = cursor_u32(c);
    record->context_switch.old_tid = cursor_u32(c);
}

static void read_ready(struct record *record, struct cursor *c)
{
    record->woken_tid = cursor_u32(c);
}

static void read_disk(struct record *record, struct cursor *c)
{
    bool is_done = record->kind == KIND_DISK_DONE;

    cursor_skip(c, is_done ? 24U + record->event->pointer_size : 0);
    record->disk.request = read_pointer(record, c);
    record->disk.ticks = is_done ? cursor_u64(c) : 0;
}

static void read_packet(struct record *record, struct cursor *c)
{
    cursor_skip(c, 8);
    record->packet.to = cursor_take(c, 4);
    record->packet.from = cursor_take(c, 4);
}

static void read_fault(struct record *record, struct cursor *c)
{
    record->fault_address = read_pointer(record, c);
}

static bool is_event_tracing(const struct event_type *type)
{
    return is_of_provider(type,
                          (struct guid)GUID(0xb675ec37, 0xbdb6, 0x4648, 0xbc92, 0xf3fdc74d3ca2));
}

static bool is_metadata(const struct event_type *type)
{
    return is_of_provider(type,
                          (struct guid)GUID(0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff, 0x839482e37671));
}

static const struct decoding_rule rules[] = {
    EVENT(KERNEL, 0x0005, KIND_SETTINGS, read_group_masks),
    EVENT(KERNEL, 0x0020, KIND_SETTINGS, read_group_masks),
    EVENTS(KERNEL, 0x010A, 0x010B, KIND_DISK_DONE, read_disk, STACKLESS),
    EVENTS(KERNEL, 0x010C, 0x010D, KIND_DISK_INIT, read_disk),
    EVENT(KERNEL, 0x010E, KIND_OTHER, STACKLESS),
    EVENT(KERNEL, 0x020F, KIND_ACCESS_VIOLATION, read_fault),
    EVENT(KERNEL, 0x0220, KIND_HARD_FAULT),
    EVENT(KERNEL, 0x0301, KIND_PROCESS, read_process, CHANGE_START),
    EVENT(KERNEL, 0x0302, KIND_PROCESS, read_process, CHANGE_END),
    EVENT(KERNEL, 0x0303, KIND_PROCESS, read_process, CHANGE_OPENING_RUNDOWN),
    EVENT(KERNEL, 0x0304, KIND_PROCESS, read_process, CHANGE_CLOSING_RUNDOWN),
    EVENT(KERNEL, 0x030A, KIND_IMAGE, read_image, CHANGE_START),
    EVENT(KERNEL, 0x0400, KIND_OTHER, BOOKKEEPING),
    EVENT(KERNEL, 0x0420, KIND_OTHER, BOOKKEEPING),
    EVENTS(KERNEL, 0x0423, 0x0424, KIND_OTHER, BOOKKEEPING),
    EVENT(KERNEL, 0x0501, KIND_THREAD_START, read_thread, CHANGE_START),
    EVENT(KERNEL, 0x0502, KIND_THREAD_END, read_thread, CHANGE_END),
    EVENT(KERNEL, 0x0503, KIND_THREAD_RUNDOWN, read_thread, CHANGE_OPENING_RUNDOWN, BOOKKEEPING),
    EVENT(KERNEL, 0x0504, KIND_THREAD_RUNDOWN, read_thread, CHANGE_CLOSING_RUNDOWN, BOOKKEEPING),
    EVENT(KERNEL, 0x0524, KIND_SWITCH, read_switch),
    EVENT(KERNEL, 0x0532, KIND_READY, read_ready),
    EVENT(KERNEL, 0x0548, KIND_THREAD_NAME, read_thread),
    EVENT(KERNEL, 0x060B, KIND_TCP_RECEIVE, read_packet),
    EVENT(KERNEL, 0x0F2E, KIND_SAMPLE, read_sample),
    EVENTS(KERNEL, 0x0F48, 0x0F49, KIND_INTERVAL, read_interval),
    EVENT(KERNEL, 0x1402, KIND_IMAGE, read_image, CHANGE_END),
    EVENT(KERNEL, 0x1403, KIND_IMAGE, read_image, CHANGE_OPENING_RUNDOWN),
    EVENT(KERNEL, 0x1404, KIND_IMAGE, read_image, CHANGE_CLOSING_RUNDOWN),
    EVENT(KERNEL, 0x140A, KIND_IMAGE, read_image, CHANGE_START),
    EVENT(KERNEL, 0x1820, KIND_STACK, read_stack, BOOKKEEPING),
    EVENTS(KERNEL, 0x1823, 0x1824, KIND_KEY_DEFINITION, read_stack, BOOKKEEPING),
    EVENT(KERNEL, 0x1825, KIND_KERNEL_KEY, read_stack, BOOKKEEPING),
    EVENT(KERNEL, 0x1826, KIND_USER_KEY, read_stack, BOOKKEEPING),

    EVENT(IMAGE_ID, 0, KIND_IMAGE_ID, read_link_time, BOOKKEEPING),
    EVENT(IMAGE_ID, 36, KIND_IMAGE_ID, read_pdb, BOOKKEEPING),
    EVENTS(IMAGE_ID, 0, UINT32_MAX, KIND_OTHER, BOOKKEEPING),
    EVENT_IF(OTHER, 18, is_event_tracing, KIND_USER_HALF, BOOKKEEPING),
    EVENTS_IF(OTHER, is_metadata, KIND_OTHER, BOOKKEEPING),
};

const struct decoder kernel_decoder = { rules, COUNT_OF(rules) };
