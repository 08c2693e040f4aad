#include "formats/etl/event_header.h"

#include "base/cursor.h"
#include "events/known_events.h"
#include "events/metadata.h"
#include "events/providers.h"

enum { MARK_HEADER = 0xC0, MARK_MESSAGE = 0x90 };
enum { HOOK_IMAGE_LOAD = 0x030A, HOOK_IMAGE_LOAD_BY_GUID = 0x140A, HOOK_STACK_WALK = 0x1820 };
enum { HAS_EXTENDED_DATA = 1, IS_STRING_ONLY = 4 };

enum message_option {
    MESSAGE_SEQUENCE = 1,
    MESSAGE_GUID = 2,
    MESSAGE_COMPONENT = 4,
    MESSAGE_TIME = 8 | 0x10,
    MESSAGE_THREAD = 0x20,
    MESSAGE_64_BIT = 0x80,
};

enum item_type {
    ITEM_RELATED_ACTIVITY = 1,
    ITEM_STACK32 = 5,
    ITEM_STACK64 = 6,
    ITEM_SCHEMA = 11,
    ITEM_TRAITS = 12,
    ITEM_STACK_KEY32 = 17,
    ITEM_STACK_KEY64 = 18,
};

static const struct {
    enum header_kind kind;
    uint8_t pointer_size, size;
} header_types[] = {
    [1] = { HEADER_SYSTEM, 4, 32 },    [2] = { HEADER_SYSTEM, 8, 32 },
    [3] = { HEADER_COMPACT, 4, 24 },   [4] = { HEADER_COMPACT, 8, 24 },
    [10] = { HEADER_CLASSIC, 4, 48 },  [20] = { HEADER_CLASSIC, 8, 48 },
    [11] = { HEADER_INSTANCE, 4, 72 }, [21] = { HEADER_INSTANCE, 8, 72 },
    [16] = { HEADER_PERFINFO, 4, 16 }, [17] = { HEADER_PERFINFO, 8, 16 },
    [18] = { HEADER_EVENT, 4, 80 },    [19] = { HEADER_EVENT, 8, 80 },
};

/* What tells types apart; a TraceLogging schema follows it. It has no padding. */
struct type_key {
    struct guid guid;
    uint64_t keywords;
    uint32_t id;
    uint8_t opcode, version, level;
    uint8_t form;
};

enum type_form { FORM_KERNEL, FORM_CLASSIC, FORM_EVENT, FORM_STRING, FORM_MESSAGE };

struct self_description {
    struct bytes schema, traits;
};

static void skip_message_identity(struct cursor *c, unsigned options)
{
    cursor_skip(c, options & MESSAGE_SEQUENCE ? 4 : 0);
    cursor_skip(c, options & MESSAGE_COMPONENT ? 4 : options & MESSAGE_GUID ? 16 : 0);
}

static bool read_message_header(struct bytes bytes, struct event_header *record)
{
    struct cursor c = cursor_over(bytes);
    *record =
        (struct event_header){ .kind = HEADER_MESSAGE, .hook = NOT_A_HOOK, .size = cursor_u16(&c) };
    cursor_seek(&c, 6);
    unsigned options = cursor_u16(&c);
    skip_message_identity(&c, options);
    record->pointer_size = options & MESSAGE_64_BIT ? 8 : 4;
    record->has_time = options & MESSAGE_TIME;
    record->ticks = record->has_time ? (int64_t)cursor_u64(&c) : 0;
    cursor_skip(&c, options & MESSAGE_THREAD ? 8 : 0);
    record->header_size = (uint16_t)c.position;
    return cursor_ok(&c) && record->size >= record->header_size;
}

bool event_header_read(struct bytes bytes, struct event_header *record)
{
    struct cursor c = cursor_over(bytes);
    unsigned first = cursor_u16(&c), type = cursor_u8(&c), mark = cursor_u8(&c);
    if (mark == MARK_MESSAGE)
        return read_message_header(bytes, record);
    if (mark != MARK_HEADER || type >= COUNT_OF(header_types))
        return false;

    record->kind = header_types[type].kind;
    record->pointer_size = header_types[type].pointer_size;
    record->header_size = header_types[type].size;
    record->size = (uint16_t)first;
    record->hook = NOT_A_HOOK;
    if (record->kind <= HEADER_PERFINFO) {
        record->size = cursor_u16(&c);
        record->hook = cursor_u16(&c);
        /* Above the version are flags for a PEBS index and CPU counters, which end the header. */
        record->header_size += (uint16_t)(8 * ((first >> 15) + (first >> 8 & 7)));
    }
    cursor_seek(&c, record->kind == HEADER_PERFINFO ? 8 : 16);
    record->ticks = (int64_t)cursor_u64(&c);
    record->has_time = true;
    return cursor_ok(&c) && record->kind != HEADER_INVALID && record->size >= record->header_size;
}

static bool hook_gives_names(uint32_t hook)
{
    static const uint32_t ranges[][2] = {
        { 0x0000, 0x00FF }, /* the header */
        { 0x0301, 0x030A }, /* processes */
        { 0x0501, 0x0504 }, /* threads */
        { 0x0548, 0x0548 }, /* their names */
        { 0x0F48, 0x0F49 }, /* the interval of samples */
        { 0x1402, 0x140A }, /* images */
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (hook >= ranges[i][0] && hook <= ranges[i][1])
            return true;
    return false;
}

bool record_gives_names(const struct event_header *record, struct bytes bytes)
{
    enum { GUID_AT = 24, METHOD_LOAD = 143, METHOD_END = 144, MODULE_LOAD = 152, MODULE_END = 154 };
    /* The classic records are few, and hold the identities of images. */
    if (record->kind != HEADER_EVENT)
        return record->kind == HEADER_CLASSIC || hook_gives_names(record->hook);

    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, GUID_AT);
    struct guid guid = cursor_guid(&c);
    unsigned id = cursor_u16(&c);
    if (id != METHOD_LOAD && id != METHOD_END && (id < MODULE_LOAD || id > MODULE_END))
        return false;
    enum provider provider = provider_of_guid(&guid);
    return provider == PROVIDER_CLR || provider == PROVIDER_CLR_RUNDOWN;
}

static const struct event_type *add_type(struct record_decoder *decoder, const struct type_key *key,
                                         struct self_description self)
{
    struct event_catalog *catalog = decoder->catalog;
    struct event_type identity = { .provider_guid = key->guid,
                                   .has_id = key->form >= FORM_EVENT,
                                   .id = key->id,
                                   .opcode = key->opcode,
                                   .version = key->version,
                                   .level = key->level,
                                   .keywords = key->keywords };
    struct description own = { 0 };
    if (key->form == FORM_KERNEL) {
        identity.provider = PROVIDER_KERNEL;
        identity.provider_guid = kernel_group_guid(
            (uint8_t)((key->id == HOOK_IMAGE_LOAD ? HOOK_IMAGE_LOAD_BY_GUID : key->id) >> 8));
        own.provider_name = "Windows Kernel";
    } else if (key->form == FORM_MESSAGE) {
        own.name = arena_format(&catalog->arena, "Message(%u)", key->id);
    } else if (key->form == FORM_STRING) {
        own.name = "EventWriteString";
        own.schema = schema_of_layout(&catalog->arena, "Message:wstr");
    } else if (self.schema.size) {
        own = tracelogging_describe(catalog, self.schema, self.traits, key->opcode);
        catalog_name_provider(catalog, &key->guid, own.provider_name);
    } else if (self.traits.size) {
        own = tracelogging_describe(catalog, self.schema, self.traits, key->opcode);
    }
    return catalog_add(catalog, buffer_bytes(&decoder->key), identity, own);
}

static const struct event_type *find_type(struct record_decoder *decoder,
                                          const struct type_key *key, struct self_description self)
{
    buffer_truncate(&decoder->key, 0);
    buffer_add(&decoder->key, key, sizeof *key);
    if (self.schema.size)
        buffer_add(&decoder->key, self.schema.data, self.schema.size);
    const struct event_type *type = catalog_find(decoder->catalog, buffer_bytes(&decoder->key));
    return type ? type : add_type(decoder, key, self);
}

static inline const struct event_type *record_kernel_type(struct record_decoder *decoder,
                                                          uint32_t hook, uint8_t version)
{
    uint32_t tag = 1U << 24 | (uint32_t)version << 16 | hook;
    size_t slot = (tag * 0x9E3779B1U) >> 24;
    if (decoder->recent_kernel[slot].tag != tag) {
        struct type_key key = { .id = hook == HOOK_IMAGE_LOAD_BY_GUID ? HOOK_IMAGE_LOAD : hook,
                                .opcode = (uint8_t)hook,
                                .version = version,
                                .form = FORM_KERNEL };
        decoder->recent_kernel[slot].tag = tag;
        decoder->recent_kernel[slot].type =
            find_type(decoder, &key, (struct self_description){ 0 });
    }
    return decoder->recent_kernel[slot].type;
}

static inline void read_thread(struct cursor *c, struct event *event)
{
    uint32_t tid = cursor_u32(c), pid = cursor_u32(c);
    event->tid = tid == UINT32_MAX ? NO_ID : (int64_t)tid;
    event->pid = pid == UINT32_MAX ? NO_ID : (int64_t)pid;
}

static void decode_classic(struct record_decoder *decoder, struct bytes bytes, struct event *event)
{
    struct cursor c = cursor_over(bytes);
    struct type_key key = { .form = FORM_CLASSIC };
    cursor_seek(&c, 4);
    key.id = key.opcode = cursor_u8(&c);
    key.level = cursor_u8(&c);
    key.version = (uint8_t)cursor_u16(&c);
    read_thread(&c, event);
    cursor_seek(&c, 24);
    key.guid = cursor_guid(&c);

    uint8_t group;
    if (kernel_group_of_guid(&key.guid, &group))
        event->type = record_kernel_type(decoder, (uint32_t)group << 8 | key.opcode, key.version);
    else
        event->type = find_type(decoder, &key, (struct self_description){ 0 });
}

static void decode_message(struct record_decoder *decoder, struct bytes bytes, struct event *event)
{
    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, 4);
    struct type_key key = { .form = FORM_MESSAGE, .id = cursor_u16(&c) };
    unsigned options = cursor_u16(&c);
    skip_message_identity(&c, options);
    if (options & MESSAGE_GUID && !(options & MESSAGE_COMPONENT)) {
        cursor_seek(&c, c.position - sizeof key.guid);
        key.guid = cursor_guid(&c);
    }
    cursor_skip(&c, options & MESSAGE_TIME ? 8 : 0);
    if (options & MESSAGE_THREAD)
        read_thread(&c, event);
    event->type = find_type(decoder, &key, (struct self_description){ 0 });
}

static void use_item(unsigned type, struct bytes data, struct event *event,
                     struct self_description *self)
{
    enum { MATCH_ID_SIZE = 8 };
    struct cursor c = cursor_over(data);
    if (type == ITEM_RELATED_ACTIVITY) {
        event->related_activity = cursor_guid(&c);
    } else if (type == ITEM_STACK32 || type == ITEM_STACK64) {
        cursor_skip(&c, MATCH_ID_SIZE);
        event->stack_width = type == ITEM_STACK64 ? 8 : 4;
        event->stack = cursor_take(&c, cursor_left(&c) - cursor_left(&c) % event->stack_width);
    } else if (type == ITEM_STACK_KEY32 || type == ITEM_STACK_KEY64) {
        cursor_skip(&c, MATCH_ID_SIZE);
        event->cached_stack = cursor_pointer(&c, type == ITEM_STACK_KEY64 ? 8 : 4);
    } else if (type == ITEM_SCHEMA) {
        self->schema = data;
    } else if (type == ITEM_TRAITS) {
        self->traits = data;
    }
}

/* Leaves the cursor at the payload. */
static void read_extended_data(struct cursor *c, struct event *event, struct self_description *self)
{
    cursor_seek(c, 4);
    bool more = cursor_u16(c) & HAS_EXTENDED_DATA;
    cursor_seek(c, RECORD_HEAD_SIZE);
    while (more && cursor_ok(c)) {
        cursor_skip(c, 2);
        unsigned type = cursor_u16(c);
        more = cursor_u16(c) & 1;
        use_item(type, cursor_take(c, cursor_u16(c)), event, self);
        cursor_skip(c, MIN(-c->position & 7, cursor_left(c)));
    }
}

bool record_is_whole(const struct event_header *record, struct bytes bytes)
{
    struct cursor c = cursor_over(bytes);
    struct event unused;
    struct self_description self;
    if (record->kind == HEADER_EVENT)
        read_extended_data(&c, &unused, &self);
    return cursor_ok(&c);
}

uint64_t record_stack_hash(const struct event_header *record, const uint8_t *bytes)
{
    enum { OWNER_SIZE = 16 }; /* the time, process and thread of its event */
    size_t start = (size_t)record->header_size + OWNER_SIZE;
    if (record->hook != HOOK_STACK_WALK || record->size <= start ||
        (record->size - start) & (record->pointer_size - 1U))
        return 0;
    return bytes_hash(bytes_of(bytes + start, record->size - start));
}

static void decode_event(struct record_decoder *decoder, struct bytes bytes, struct event *event)
{
    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, 4);
    unsigned flags = cursor_u16(&c);
    cursor_seek(&c, 8);
    read_thread(&c, event);
    cursor_seek(&c, 24);
    struct type_key key = { .form = flags & IS_STRING_ONLY ? FORM_STRING : FORM_EVENT };
    key.guid = cursor_guid(&c);
    key.id = cursor_u16(&c);
    key.version = cursor_u8(&c);
    cursor_skip(&c, 1);
    key.level = cursor_u8(&c);
    key.opcode = cursor_u8(&c);
    cursor_skip(&c, 2);
    key.keywords = cursor_u64(&c);
    cursor_seek(&c, 64);
    event->activity = cursor_guid(&c);

    struct self_description self = { 0 };
    read_extended_data(&c, event, &self);
    event->payload = cursor_take(&c, cursor_left(&c));
    event->type = find_type(decoder, &key, self);
}

void record_decode(struct record_decoder *decoder, const struct event_header *record,
                   struct bytes bytes, struct event *event)
{
    struct cursor c = cursor_over(bytes);
    uint8_t version = cursor_u8(&c);
    cursor_seek(&c, record->header_size);
    event->payload = cursor_take(&c, cursor_left(&c));
    event->pointer_size = event->stack_width = record->pointer_size;
    event->pid = event->tid = NO_ID;
    event->activity = event->related_activity = (struct guid){ 0 };
    event->stack = (struct bytes){ 0 };
    event->cached_stack = 0;

    switch (record->kind) {
    case HEADER_EVENT:
        decode_event(decoder, bytes, event);
        break;
    case HEADER_CLASSIC:
    case HEADER_INSTANCE:
        decode_classic(decoder, bytes, event);
        break;
    case HEADER_MESSAGE:
        decode_message(decoder, bytes, event);
        break;
    default:
        c = cursor_over(bytes);
        cursor_seek(&c, 8);
        if (record->kind != HEADER_PERFINFO)
            read_thread(&c, event);
        event->type = record_kernel_type(decoder, record->hook, version);
    }
}
