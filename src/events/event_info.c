/* Merged metadata: TDH's TRACE_EVENT_INFO and EVENT_MAP_INFO, whose texts lie at offsets. */
#include "events/metadata.h"

#include "base/cursor.h"
#include "base/text.h"

enum { PROPERTIES_AT = 112, PROPERTY_SIZE = 24, DECODED_BY_MOF = 1, MAP_IS_BITS = 2 };
enum { IS_STRUCT = 1, LENGTH_IN_FIELD = 2, COUNT_IN_FIELD = 4, COUNT_IS_FIXED = 0x20 };

/* Longer texts are messages, not names; and many entries may point at the same one. */
enum { TEXT_LIMIT = 512 };

struct info_reader {
    struct event_catalog *catalog;
    struct bytes payload;
    struct guid provider;
    struct schema_builder builder;
    uint32_t field_of_property[SCHEMA_FIELD_LIMIT]; /* from 1; 0 until it is read */
};

static uint32_t u32_at(struct bytes bytes, size_t offset)
{
    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, offset);
    return cursor_u32(&c);
}

/* Returns the text without the spaces that Windows puts at its end. Offset 0 gives NULL. */
static const char *text_at(struct event_catalog *catalog, struct bytes bytes, uint32_t offset)
{
    if (offset == 0)
        return NULL;
    struct cursor c = cursor_over(bytes);
    cursor_seek(&c, offset);
    c = cursor_over(cursor_take(&c, MIN(cursor_left(&c), TEXT_LIMIT)));
    struct bytes text = cursor_text16(&c);
    while (text.size >= 2 && text.data[text.size - 2] == ' ' && text.data[text.size - 1] == 0)
        text.size -= 2;
    return text.size ? catalog_text16(catalog, text) : NULL;
}

static enum wire_type type_of_in_type(unsigned in_type)
{
    switch (in_type) {
    case 300:
        return WIRE_COUNTED_TEXT16;
    case 301:
        return WIRE_COUNTED_TEXT8;
    case 306:
        return WIRE_CHAR16;
    case 307:
        return WIRE_CHAR8;
    case 308:
        return WIRE_SIZE;
    case 310:
        return WIRE_USER_SID;
    default:
        return in_type <= WIRE_COUNTED_BYTES && in_type != WIRE_STRUCT ? in_type : WIRE_UNKNOWN;
    }
}

/* Makes the field's type the one that shows it as ETW's display hint asks. */
static void apply_out_type(struct schema_field *field, unsigned out_type)
{
    enum {
        BOOLEAN = 13,
        HEX32 = 18,
        HEX64 = 19,
        PORT = 22,
        IPV4 = 23,
        IPV6 = 24,
        NTSTATUS = 31,
        HRESULT = 32
    };
    static const struct {
        unsigned out_type;
        enum wire_type from, to;
    } hints[] = {
        { BOOLEAN, WIRE_U8, WIRE_BOOL8 },   { HEX32, WIRE_U32, WIRE_HEX32 },
        { HEX64, WIRE_U64, WIRE_HEX64 },    { PORT, WIRE_U16, WIRE_PORT },
        { IPV4, WIRE_U32, WIRE_IPV4 },      { IPV6, WIRE_BYTES, WIRE_IPV6 },
        { NTSTATUS, WIRE_U32, WIRE_HEX32 }, { HRESULT, WIRE_I32, WIRE_HEX32 },
    };
    /* An address whose length comes from a field may be absent. */
    for (size_t index = 0; index < COUNT_OF(hints) && field->length.kind != EXTENT_FIELD; index++)
        if (hints[index].out_type == out_type && hints[index].from == field->type)
            field->type = hints[index].to;
}

static struct extent extent_in_property(struct info_reader *reader, unsigned property)
{
    uint32_t field = property < SCHEMA_FIELD_LIMIT ? reader->field_of_property[property] : 0;
    return schema_extent_of(&reader->builder, field ? field - 1 : NONE);
}

static void read_property(struct info_reader *reader, uint32_t property, unsigned depth)
{
    struct cursor c = cursor_over(reader->payload);
    cursor_seek(&c, PROPERTIES_AT + (size_t)property * PROPERTY_SIZE);
    uint32_t flags = cursor_u32(&c);
    const char *name = text_at(reader->catalog, reader->payload, cursor_u32(&c));
    unsigned in_type = cursor_u16(&c), out_type = cursor_u16(&c);
    uint32_t map_offset = cursor_u32(&c);
    unsigned count = cursor_u16(&c), length = cursor_u16(&c);
    if (!cursor_ok(&c) || property >= SCHEMA_FIELD_LIMIT || depth >= SCHEMA_DEPTH_LIMIT) {
        reader->builder.failed = true;
        return;
    }

    struct schema_field field = { .name = name ? name : "", .type = WIRE_STRUCT };
    if (flags & COUNT_IN_FIELD)
        field.count = extent_in_property(reader, count);
    else if (count > 1 || flags & COUNT_IS_FIXED)
        field.count = (struct extent){ EXTENT_FIXED, count };
    if (!(flags & IS_STRUCT)) {
        field.type = type_of_in_type(in_type);
        if (flags & LENGTH_IN_FIELD)
            field.length = extent_in_property(reader, length);
        else if (length)
            field.length = (struct extent){ EXTENT_FIXED, length };
        apply_out_type(&field, out_type);
        const char *map = text_at(reader->catalog, reader->payload, map_offset);
        field.map = map ? catalog_map(reader->catalog, &reader->provider, map) : NULL;
    }
    uint32_t index = schema_add(&reader->builder, field);
    reader->field_of_property[property] = index + 1;

    /* A struct has its first member's index and its member count in place of the two types. */
    if (flags & IS_STRUCT) {
        for (unsigned member = 0; member < out_type && !reader->builder.failed; member++)
            read_property(reader, in_type + member, depth + 1);
        schema_close_struct(&reader->builder, index);
    }
}

static void add_without_spaces(struct buffer *out, const char *text)
{
    for (; *text; text++)
        if (*text != ' ')
            buffer_add_char(out, *text);
}

const char *name_of_task(struct arena *arena, const char *task, const char *opcode)
{
    if (opcode && text_starts_with(opcode, "win:"))
        opcode += strlen("win:");
    if (opcode && strcmp(opcode, "Info") == 0)
        opcode = NULL;
    if (!task && !opcode)
        return NULL;

    struct buffer name = { 0 };
    add_without_spaces(&name, task ? task : "");
    buffer_add_text(&name, task && opcode ? "/" : "");
    add_without_spaces(&name, opcode ? opcode : "");
    return arena_take(arena, &name);
}

void event_info_learn(struct event_catalog *catalog, struct bytes payload)
{
    if (payload.size < PROPERTIES_AT)
        return;
    struct cursor c = cursor_over(payload);
    struct event_type identity = { .provider_guid = cursor_guid(&c) };
    struct guid event_guid = cursor_guid(&c);
    identity.id = cursor_u16(&c);
    identity.version = cursor_u8(&c);
    cursor_skip(&c, 2);
    identity.opcode = cursor_u8(&c);
    identity.has_id = u32_at(payload, 48) != DECODED_BY_MOF;
    if (!identity.has_id && !guid_is_zero(&event_guid))
        identity.provider_guid = event_guid;

    struct info_reader reader = { .catalog = catalog,
                                  .payload = payload,
                                  .provider = identity.provider_guid,
                                  .builder = { .arena = &catalog->arena } };
    uint32_t top_level = u32_at(payload, 104);
    for (uint32_t property = 0; property < top_level && !reader.builder.failed; property++)
        read_property(&reader, property, 0);

    struct description description = { .schema = schema_finish(&reader.builder) };
    const char *task = text_at(catalog, payload, u32_at(payload, 68));
    const char *opcode = identity.opcode ? text_at(catalog, payload, u32_at(payload, 72)) : NULL;
    if (!task && identity.has_id)
        task = arena_format(&catalog->arena, "EventID(%u)", identity.id);
    description.name = name_of_task(&catalog->arena, task, opcode);
    catalog_name_provider(catalog, &identity.provider_guid,
                          text_at(catalog, payload, u32_at(payload, 52)));
    catalog_describe(catalog, &identity, description);
}

void map_info_learn(struct event_catalog *catalog, struct bytes payload)
{
    struct cursor c = cursor_over(payload);
    struct guid provider = cursor_guid(&c);
    struct bytes body = cursor_take(&c, cursor_left(&c));
    c = cursor_over(body);
    const char *name = text_at(catalog, body, cursor_u32(&c));
    uint32_t flags = cursor_u32(&c), count = cursor_u32(&c);
    cursor_skip(&c, 4);
    if (!cursor_ok(&c) || !name || count > cursor_left(&c) / 8)
        return;

    struct value_map *map = catalog_map(catalog, &provider, name);
    if (map->count)
        return;
    struct value_name *entries = arena_allocate(&catalog->arena, count, sizeof *entries);
    *map = (struct value_map){ .is_bits = flags & MAP_IS_BITS, .entries = entries };
    while (count-- > 0) {
        const char *text = text_at(catalog, body, cursor_u32(&c));
        uint32_t value = cursor_u32(&c);
        if (text)
            entries[map->count++] = (struct value_name){ value, text };
    }
}
